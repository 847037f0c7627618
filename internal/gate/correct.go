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
	old, correctable, err := g.findToCorrect(g.store.Read(ctx), c, ans)
	if err != nil {
		return nil, err
	}
	if !correctable {
		return g.Get(ctx, c, old.ID)
	}
	s, err := g.submissionByStaff(ctx, c, old, Proposal{Tool: old.Tool, Arguments: arguments})
	if err != nil {
		return nil, err
	}
	addNote(old, c, action.Superseded, ans.Comment, g.now())
	s.corrects = old
	view, err := g.submit(ctx, s)
	if errors.Is(err, store.ErrChanged) { // a colleague answered meanwhile
		return g.Get(ctx, c, old.ID)
	}
	return view, err
}

// submissionByStaff prepares a proposal that staff make for the user of an action, in its conversation.
func (g *Gate) submissionByStaff(ctx context.Context, c *auth.Caller, old *action.Action, p Proposal) (*submission, error) {
	who, err := currentSubject(g.store.Read(ctx), old)
	if err != nil {
		return nil, err
	}
	a := g.newAction(old.Tenant, old.User, old.Conversation, old.ConversationRef)
	e := g.evaluate(ctx, g.edition.Load(), a, who, p.Tool)
	return &submission{Proposal: p, by: c, users: []string{old.User}, action: a, evaluation: e}, nil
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
