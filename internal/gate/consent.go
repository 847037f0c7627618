package gate

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// An Answer is what a person says to an action that they were shown.
type Answer struct {
	Action  string
	Hash    string // of what they saw
	Comment string
}

// MaxComment is the most characters in what a person writes on an action.
const MaxComment = 4000

// Confirm gives the user's consent. If that is the last one needed it runs the action, and returns the outcome.
func (g *Gate) Confirm(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	return g.answer(ctx, c, auth.User, ans, func(tx *store.Tx, a *action.Action) error {
		if a.Status != action.AwaitingConfirmation {
			return nil
		}
		a.Consents = append(a.Consents, action.Consent{Conversation: c.Conversation.ID, At: tx.Now})
		a.Code = ""
		advance(a, tx.Now)
		ev := event(ctx, c, audit.Confirmed, a)
		ev.Conversation = c.Conversation.Ref
		return tx.Save(a, ev)
	})
}

// Decline is the user's no. It outweighs their earlier yes, until the action is dispatched.
func (g *Gate) Decline(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	return g.answer(ctx, c, auth.User, ans, func(tx *store.Tx, a *action.Action) error {
		if !a.Status.Waiting() {
			return nil
		}
		addNote(a, c, action.Declined, ans.Comment, tx.Now)
		return end(ctx, tx, c, a, action.Declined, action.ByUser)
	})
}

// Cancel lets the user take back an action that has not been dispatched. It needs no hash, as it permits nothing.
func (g *Gate) Cancel(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	if c.Party != auth.User {
		return nil, ErrForbidden
	}
	a, err := g.change(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if !a.Status.Waiting() {
			return nil
		}
		return end(ctx, tx, c, a, action.Cancelled, action.ByUser)
	})
	if err != nil {
		return nil, err
	}
	return g.view(c, a), nil
}

// Approve gives the consent of a member of staff. If that is the last one needed it runs the action, and returns the
// outcome.
func (g *Gate) Approve(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	return g.answer(ctx, c, auth.Staff, ans, func(tx *store.Tx, a *action.Action) error {
		if err := checkReviewer(tx.Reader, c, a); err != nil {
			return err
		}
		p := c.Principal
		consent := action.Consent{Staff: p.ID, Name: p.Name, Groups: p.Groups, At: tx.Now}
		if !a.Status.WithStaff() || hasApproved(p, a) || !a.Helps(consent) {
			return nil
		}
		asked := a.Status == action.NeedsInfo
		a.Consents, a.Status, a.Code = append(a.Consents, consent), action.AwaitingApproval, ""
		addNote(a, c, action.Approved, ans.Comment, tx.Now)
		if advance(a, tx.Now); asked && a.Status == action.AwaitingApproval {
			a.Status = action.NeedsInfo // the colleague's question stands
		}
		ev := event(ctx, c, audit.Approved, a)
		ev.By.Groups = sharedGroups(p, a.Groups())
		return tx.Save(a, ev)
	})
}

// Reject is the no of a member of staff. The user and the agent are told the comment.
func (g *Gate) Reject(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	return g.answer(ctx, c, auth.Staff, ans, func(tx *store.Tx, a *action.Action) error {
		if err := checkReviewer(tx.Reader, c, a); err != nil || !a.Status.WithStaff() {
			return err
		}
		addNote(a, c, action.Rejected, ans.Comment, tx.Now)
		return end(ctx, tx, c, a, action.Rejected, action.ByStaff)
	})
}

// checkReviewer says why c may not answer for the staff on a.
func checkReviewer(r store.Reader, c *auth.Caller, a *action.Action) error {
	if !c.Can(a.Tenant, store.Approver) || len(sharedGroups(c.Principal, a.Groups())) == 0 {
		return ErrForbidden
	}
	if err := checkNotOwn(r, c.Principal, a); err != nil {
		return err
	}
	if a.Status == action.AwaitingConfirmation {
		return ErrNotYet
	}
	return nil
}

// answer applies a person's answer to the action that they saw, and runs it if that answer let it run.
func (g *Gate) answer(
	ctx context.Context, c *auth.Caller, from auth.Party, ans Answer, apply func(*store.Tx, *action.Action) error,
) (*View, error) {
	if c.Party != from {
		return nil, ErrForbidden
	}
	if err := checkComment("comment", ans.Comment); err != nil {
		return nil, err
	}
	letRun := false
	a, err := g.change(ctx, c, ans.Action, func(tx *store.Tx, a *action.Action) error {
		if err := g.checkHash(a, ans.Hash); err != nil {
			return err
		}
		before := a.Status
		err := apply(tx, a)
		letRun = a.Status == action.Approved && before != action.Approved
		return err
	})
	if err != nil {
		return nil, err
	}
	if letRun {
		a = g.runNow(ctx, a)
	}
	return g.view(c, a), nil
}

func (g *Gate) checkHash(a *action.Action, hash string) error {
	// An action that was refused outright has no hash, and no answer changes it.
	if (a.HashKey != "" || a.Status.Open()) && a.HashKey != g.hashKey(hash) {
		return ErrStaleHash
	}
	return nil
}

func checkComment(field, text string) error {
	if utf8.RuneCountInString(text) > MaxComment {
		return &InputError{field, "have at most 4,000 characters"}
	}
	return nil
}

func addNote(a *action.Action, by *auth.Caller, status action.Status, text string, now time.Time) {
	if text = strings.TrimSpace(text); text != "" {
		p := a.Edit()
		p.Notes = append(slices.Clip(p.Notes), action.Note{Status: status, By: by.Actor().Name, Text: text, At: now})
	}
}

// advance moves a on after a change of its needs or consents. If it can now run, the caller has a lease in which to
// run it before Step does.
func advance(a *action.Action, now time.Time) {
	if a.Advance(now); a.Status == action.Approved {
		a.DueAt = earliest(now.Add(lease), a.ExpiresAt)
	}
}
