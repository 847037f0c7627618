package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	minLinkLife = 15 * time.Minute
	// PageSessionLife is how long a session on an action's page lasts, unless its conversation ends sooner.
	PageSessionLife = 24 * time.Hour
	maxSuccessors   = 100
)

// ErrConversationOver means that the action's conversation expired or was revoked, so that its user cannot answer.
var ErrConversationOver = errors.New("the action's conversation has expired or was revoked")

// A Link lets whoever opens it first answer an action as its user.
type Link struct {
	URL       string    `json:"url" doc:"For the visitor alone. It must never reach the model."`
	ExpiresAt time.Time `json:"expires_at"`
}

// Link returns a one-time link to an action's page, for an app or an operator to deliver to the user. It lasts as
// long as the action waits for its answer: at least 15 minutes, and at most a day.
func (g *Gate) Link(ctx context.Context, c *auth.Caller, id string) (*Link, error) {
	if c.Party != auth.App && c.Party != auth.Operator {
		return nil, ErrForbidden
	}
	secret, digest := auth.NewSecret(auth.LinkPrefix)
	// Browsers do not send what follows the #, so the secret reaches no proxy's log and no messenger's preview.
	link := &Link{URL: g.publicURL + "/actions/" + id + "/open#" + secret}
	err := g.store.Write(func(tx *store.Tx) error {
		a, err := find(tx.Reader, c, id)
		if err != nil {
			return err
		}
		conv, err := liveConversation(tx, a)
		if err != nil {
			return err
		}
		life := min(max(a.ExpiresAt.Sub(tx.Now), minLinkLife), PageSessionLife)
		link.ExpiresAt = earliest(tx.Now.Add(life), conv.ExpiresAt)
		if err := tx.AddPass(digest, store.Pass{Action: id, ExpiresAt: link.ExpiresAt}); err != nil {
			return err
		}
		return tx.Append(event(ctx, c, audit.LinkIssued, a))
	})
	if err != nil {
		return nil, err
	}
	return link, nil
}

// RedeemLink uses up the secret of a one-time link, and returns the token of a session on the action's page. A secret
// that is wrong, used or expired is ErrNotFound.
func (g *Gate) RedeemLink(ctx context.Context, id, secret string) (token string, err error) {
	digest := auth.Digest(secret)
	check := func(r store.Reader) error {
		opens, err := r.PassAction(digest, g.now())
		if err == nil && (opens != id || !auth.IsLink(secret)) {
			return ErrNotFound
		}
		return err
	}
	if err := check(g.store.Read(ctx)); err != nil { // so that strangers cannot keep the writer busy
		return "", err
	}
	return g.openPage(ctx, id, func(tx *store.Tx, _ *store.Conversation) error {
		if err := check(tx.Reader); err != nil {
			return err
		}
		return tx.DeletePass(digest)
	})
}

// AdmitUser returns the token of a session on the action's page to a person whose login the caller has verified. If
// the action is not theirs, it is ErrNotFound.
func (g *Gate) AdmitUser(ctx context.Context, id, userID string, tenants []string) (token string, err error) {
	if len(tenants) == 0 { // the same id in another tenant is someone else
		tenants = []string{DefaultTenant}
	}
	return g.openPage(ctx, id, func(_ *store.Tx, conv *store.Conversation) error {
		if who := conv.Subject; !who.Verified || !slices.Contains(tenants, who.Tenant) || who.UserID != userID {
			return ErrNotFound
		}
		return nil
	})
}

func (g *Gate) openPage(ctx context.Context, id string, admit func(*store.Tx, *store.Conversation) error) (string, error) {
	token, digest := auth.NewSecret(auth.PagePrefix)
	err := g.store.Write(func(tx *store.Tx) error {
		a, err := tx.Action(id)
		if err != nil {
			return err
		}
		conv, over := liveConversation(tx, a)
		if conv == nil {
			return over
		}
		if err := admit(tx, conv); err != nil { // first, so that a stranger learns nothing of the conversation
			return err
		}
		if over != nil {
			return over
		}
		if err := tx.AddPass(digest, store.Pass{Action: id, ExpiresAt: tx.Now.Add(PageSessionLife)}); err != nil {
			return err
		}
		return tx.Append(event(ctx, &auth.Caller{Party: auth.User}, audit.PageOpened, a))
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// liveConversation returns a's conversation. With ErrConversationOver it returns it too.
func liveConversation(tx *store.Tx, a *action.Action) (*store.Conversation, error) {
	conv, err := tx.Conversation(a.Conversation)
	if err != nil {
		return nil, err
	}
	if !conv.Live(tx.Now) {
		return conv, ErrConversationOver
	}
	return conv, nil
}

// lineage returns an action and those that replaced it in turn.
func lineage(r store.Reader, id string) (line []*action.Action, err error) {
	for id != "" && len(line) <= maxSuccessors {
		a, err := r.Action(id)
		if err != nil {
			return nil, err
		}
		line, id = append(line, a), a.ReplacedBy
	}
	return line, nil
}

// findOnPage returns an action to a session on a page, which reaches its own action and its successors only.
func findOnPage(r store.Reader, c *auth.Caller, id string) (*action.Action, error) {
	line, err := lineage(r, c.Page)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(line, func(a *action.Action) bool { return a.ID == id }); i >= 0 && isParty(c, line[i]) {
		return line[i], nil
	}
	return nil, ErrNotFound
}
