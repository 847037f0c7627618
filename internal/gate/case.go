package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// A CaseView is where the case of an action stands. What was written in it is in the View's Messages.
type CaseView struct {
	ID        string           `json:"id" doc:"The action that holds the case: this one, or an earlier one that this one joined."`
	State     action.CaseState `json:"state,omitempty" enum:"open,claimed,closed" doc:"Absent if an earlier action holds the case."`
	Reason    action.Code      `json:"reason,omitempty"`
	Queue     string           `json:"queue,omitempty" doc:"The staff group that it was passed to."`
	About     string           `json:"about,omitempty" doc:"An earlier action that explains it."`
	TakenOver bool             `json:"taken_over,omitzero" doc:"The agent's writes in this conversation are paused."`
	ClaimedBy string           `json:"claimed_by,omitempty" doc:"For staff."`
	OpenedAt  time.Time        `json:"opened_at,omitzero"`
	ClosedAt  time.Time        `json:"closed_at,omitzero"`
}

// addCase gives v what people wrote on a, and its case. Only staff learn the names of staff.
func addCase(v *View, a *action.Action, p *action.Payload, staff bool) {
	if v.Messages = p.Messages; !staff {
		v.Messages = slices.Clone(p.Messages)
		for i := range v.Messages {
			v.Messages[i].Name = ""
		}
	}
	if a.Status == action.NeedsInfo {
		v.Question = lastFromStaff(p)
	}
	if k := a.Case; k.State != "" || k.In != "" {
		v.Case = &CaseView{
			ID: cmp.Or(k.In, a.ID), State: k.State, Reason: k.Reason, Queue: a.Queue, About: k.About,
			TakenOver: k.TakenOver, OpenedAt: k.OpenedAt, ClosedAt: k.ClosedAt,
		}
		if staff {
			v.Case.ClaimedBy = k.ClaimedBy
		}
	}
}

// Dispute opens a case at once on an effect that the user objects to, with their words if they give any. An action
// that still waits is handed off, and never runs. Any other keeps its status: a dispute undoes nothing.
func (g *Gate) Dispute(ctx context.Context, c *auth.Caller, id, text string) (*View, error) {
	if c.Party != auth.User {
		return nil, ErrForbidden
	}
	return g.changeAndView(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		switch {
		case a.Case.Open() && a.Case.Reason == action.Disputed: // a double click
			return nil
		case !disputable(a):
			return ErrMovedOn
		case strings.TrimSpace(text) != "":
			if _, err := addMessage(a, c, "text", text, tx.Now); err != nil {
				return err
			}
		}
		a.Queue = cmp.Or(a.Queue, g.Catalog().Handoff.To)
		if a.Status.Waiting() {
			a.End(action.HandedOff, action.Disputed)
			return tx.Save(a, event(ctx, c, audit.Disputed, a))
		}
		a.Case = action.Case{State: action.CaseOpen, Reason: action.Disputed}
		return annotate(ctx, tx, c, audit.Disputed, a)
	})
}

// disputable holds for an effect that may yet happen, that was attempted, or that staff refused. Each has one dispute.
func disputable(a *action.Action) bool {
	eligible := a.Status.Open() || a.Status == action.Succeeded || a.Status == action.Failed || a.Status == action.Rejected
	return eligible && a.Effect == action.Execute && a.Payload != nil && !a.Case.Open() && a.Case.Reason != action.Disputed
}

// Claim tells colleagues, and the user, that c is dealing with a case. It fails with ErrClaimed if a colleague is.
func (g *Gate) Claim(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	return g.workOn(ctx, c, id, func(*store.Tx, *action.Action) error { return nil })
}

// Release puts a claimed case back in its queue, and hands its conversation back. Any colleague can do so, so that no
// case waits for someone who has gone home.
func (g *Gate) Release(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	return g.handle(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if a.Case.State != action.CaseClaimed {
			return nil
		}
		if err := setTakenOver(ctx, tx, c, a, false); err != nil {
			return err
		}
		a.Case.State, a.Case.ClaimedBy = action.CaseOpen, ""
		return annotate(ctx, tx, c, audit.CaseReleased, a)
	})
}

// AnswerCase writes to the user and the agent. It claims the case, and leaves it open.
func (g *Gate) AnswerCase(ctx context.Context, c *auth.Caller, id, text string) (*View, error) {
	return g.workOn(ctx, c, id, func(tx *store.Tx, a *action.Action) error { return answerCase(ctx, tx, c, a, text) })
}

func answerCase(ctx context.Context, tx *store.Tx, c *auth.Caller, a *action.Action, text string) error {
	if added, err := addMessage(a, c, "text", text, tx.Now); !added {
		return err
	}
	return annotate(ctx, tx, c, audit.CaseAnswered, a)
}

// CloseCase ends a case, with a last answer if text is not empty, and hands its conversation back.
func (g *Gate) CloseCase(ctx context.Context, c *auth.Caller, id, text string) (*View, error) {
	return g.workOn(ctx, c, id, func(tx *store.Tx, a *action.Action) error { return closeCase(ctx, tx, c, a, text) })
}

func closeCase(ctx context.Context, tx *store.Tx, c *auth.Caller, a *action.Action, text string) error {
	if strings.TrimSpace(text) != "" {
		if err := answerCase(ctx, tx, c, a, text); err != nil {
			return err
		}
	}
	if err := setTakenOver(ctx, tx, c, a, false); err != nil {
		return err
	}
	a.Case.State, a.Case.ClosedAt = action.CaseClosed, tx.Now
	return annotate(ctx, tx, c, audit.CaseClosed, a)
}

// workOn claims an open case for c, and applies a change to it.
func (g *Gate) workOn(ctx context.Context, c *auth.Caller, id string, apply func(*store.Tx, *action.Action) error) (*View, error) {
	return g.handle(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if err := claim(ctx, tx, c, a); err != nil {
			return err
		}
		return apply(tx, a)
	})
}

func claim(ctx context.Context, tx *store.Tx, c *auth.Caller, a *action.Action) error {
	switch {
	case !a.Case.Open() || a.Payload == nil:
		return ErrMovedOn
	case a.Case.State == action.CaseClaimed:
		return checkNotClaimed(c, a)
	}
	a.Case.State, a.Case.ClaimedBy = action.CaseClaimed, c.Principal.Name
	return annotate(ctx, tx, c, audit.CaseClaimed, a)
}

func checkNotClaimed(c *auth.Caller, a *action.Action) error {
	if a.Case.State == action.CaseClaimed && !samePerson(a.Case.ClaimedBy, c.Principal.Name) {
		return ErrClaimed
	}
	return nil
}

// handle applies a change by one of the staff whom an action concerns, unless it is their own.
func (g *Gate) handle(ctx context.Context, c *auth.Caller, id string, apply func(*store.Tx, *action.Action) error) (*View, error) {
	if c.Party != auth.Staff {
		return nil, ErrForbidden
	}
	return g.changeAndView(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if !handles(c, a) {
			return ErrForbidden
		}
		if err := checkNotOwn(tx.Reader, c.Principal, a); err != nil {
			return err
		}
		return apply(tx, a)
	})
}

func (g *Gate) changeAndView(ctx context.Context, c *auth.Caller, id string, apply func(*store.Tx, *action.Action) error) (*View, error) {
	a, err := g.change(ctx, c, id, apply)
	if err != nil {
		return nil, err
	}
	return g.show(ctx, c, a, g.view(c, a))
}

// annotate stores a change that leaves a's status as it was.
func annotate(ctx context.Context, tx *store.Tx, by *auth.Caller, kind audit.Kind, a *action.Action) error {
	ev := event(ctx, by, kind, a)
	ev.Status, ev.Code, ev.Attempt = "", "", 0
	return tx.Annotate(a, ev)
}
