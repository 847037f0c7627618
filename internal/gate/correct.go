package gate

import (
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// Correct proposes other arguments in place of an action that waits for staff. The correction is a new action, judged
// like any proposal, and no consent carries over to it. If the rules refuse it the original goes on waiting.
func (g *Gate) Correct(ctx context.Context, c *auth.Caller, ans Answer, arguments any) (*View, error) {
	r := g.store.Read(ctx)
	old, correctable, err := g.findToCorrect(r, c, ans)
	if err != nil {
		return nil, err
	}
	if !correctable {
		return g.Get(ctx, c, old.ID)
	}
	who, err := currentSubject(r, old)
	if err != nil {
		return nil, err
	}
	addNote(old, c, action.Superseded, ans.Comment, g.now())
	a := g.newAction(old.Tenant, old.User, old.Conversation, old.ConversationRef)
	view, err := g.submit(ctx, &submission{
		Proposal: Proposal{Tool: old.Tool, Arguments: arguments}, by: c, users: []string{old.User},
		action: a, evaluation: g.evaluate(ctx, g.edition.Load(), a, who, old.Tool), corrects: old,
	})
	if errors.Is(err, store.ErrChanged) { // a colleague answered meanwhile
		return g.Get(ctx, c, old.ID)
	}
	return view, err
}

// findToCorrect returns the action that a reviewer saw, and whether it still waits for staff.
func (g *Gate) findToCorrect(r store.Reader, c *auth.Caller, ans Answer) (a *action.Action, waits bool, err error) {
	if c.Party != auth.Staff {
		return nil, false, ErrForbidden
	}
	if err := checkComment("comment", ans.Comment); err != nil {
		return nil, false, err
	}
	if a, err = find(r, c, ans.Action); err != nil {
		return nil, false, err
	}
	if err := g.checkHash(a, ans.Hash); err != nil {
		return nil, false, err
	}
	return a, a.Status.WithStaff() && !a.Lapsed(g.now()), checkReviewer(r, c, a)
}
