package gate

import (
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
)

// UserAtClient returns the user who sits at an agent's MCP client, if the app trusts that client to show questions to
// the person and to keep them from the model. Use it only for such a question and its answer.
func UserAtClient(agent *auth.Caller) (*auth.Caller, error) {
	if agent.Party != auth.Agent || !agent.Conversation.TrustedClient {
		return nil, ErrForbidden
	}
	user := *agent
	user.Party = auth.User
	return &user, nil
}

// WaitForUser is Get once the user has answered and all that their answer set off is over, or patience is.
func (g *Gate) WaitForUser(ctx context.Context, c *auth.Caller, id string, patience time.Duration) (*View, error) {
	if _, err := find(g.store.Read(context.WithoutCancel(ctx)), c, id); err != nil {
		return nil, err
	}
	_, err := g.await(ctx, id, patience, func(a *action.Action) bool {
		held := a.Status == action.Approved && a.Code != ""
		return a.Status.Settled() || a.Status.WithStaff() || held
	})
	if err != nil {
		return nil, err
	}
	return g.Get(context.WithoutCancel(ctx), c, id)
}
