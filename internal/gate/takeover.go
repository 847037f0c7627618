package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// TakeOver claims a case, and pauses the agent's writes in its conversation until it is handed back or closed. An
// action that waits for staff or is held first becomes a case, and Aval will never run it. ErrMovedOn means that it is
// too late: the action may have run, and must not be done by hand.
func (g *Gate) TakeOver(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	return g.handle(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if canBeWithdrawn(a) {
			if err := end(ctx, tx, c, a, action.HandedOff, action.TakenOver); err != nil {
				return err
			}
		}
		if err := claim(ctx, tx, c, a); err != nil {
			return err
		}
		return setTakenOver(ctx, tx, c, a, true)
	})
}

func canBeWithdrawn(a *action.Action) bool {
	return a.Status.WithStaff() || a.Status == action.Approved
}

// HandBack lets the agent write again. The case stays open.
func (g *Gate) HandBack(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	return g.workOn(ctx, c, id, func(tx *store.Tx, a *action.Action) error { return setTakenOver(ctx, tx, c, a, false) })
}

// MarkDone records that staff did by hand an action that is held, or that they took over. It becomes succeeded, with
// the code done_by_hand, and Aval never sends it. The comment is a note for staff. Taking over first is the safe order:
// until then the stop switch can be lifted, and MarkDone then fails with ErrMovedOn.
func (g *Gate) MarkDone(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	if err := checkComment("comment", ans.Comment); err != nil {
		return nil, err
	}
	if a, err := g.store.Read(ctx).Action(ans.Action); err == nil && a.AwaitsHand() {
		return g.markSent(ctx, c, ans)
	}
	return g.handle(ctx, c, ans.Action, func(tx *store.Tx, a *action.Action) error {
		switch err := g.checkHash(a, ans.Hash); {
		case err != nil || a.Code == action.DoneByHand:
			return err
		case a.Code == action.TakenOver, a.Code == action.TakenThenStale:
			if err := claim(ctx, tx, c, a); err != nil {
				return err
			}
			if err := closeCase(ctx, tx, c, a, ""); err != nil {
				return err
			}
		case !a.Held(), a.Manual:
			return ErrMovedOn
		}
		return doneByHand(ctx, tx, c, a, ans.Comment)
	})
}

func doneByHand(ctx context.Context, tx *store.Tx, c *auth.Caller, a *action.Action, note string) error {
	addNote(a, c, action.Succeeded, note, tx.Now)
	if err := noteSent(tx, a.ID, a.Payload.Content.Request.Letter); err != nil {
		return err
	}
	a.End(action.Succeeded, action.DoneByHand)
	return tx.Save(a, event(ctx, c, audit.DoneByHand, a))
}

// setTakenOver pauses a's conversation for the sake of a's case, or ends that. Other cases can keep it paused.
func setTakenOver(ctx context.Context, tx *store.Tx, c *auth.Caller, a *action.Action, taken bool) error {
	if a.Case.TakenOver == taken {
		return nil
	}
	conv, err := tx.Conversation(a.Conversation)
	if errors.Is(err, store.ErrNotFound) { // retention has deleted it, so there is no agent to pause
		return nil
	} else if err != nil {
		return err
	}
	kind, convKind := audit.TakenOver, audit.ConversationPaused
	if a.Case.TakenOver = taken; taken {
		conv.PausedBy = append(conv.PausedBy, a.ID)
	} else {
		kind, convKind = audit.HandedBack, audit.ConversationResumed
		conv.PausedBy = slices.DeleteFunc(conv.PausedBy, func(id string) bool { return id == a.ID })
		if err := tx.WakeApproved(); err != nil {
			return err
		}
	}
	if err := tx.SaveConversation(conv, conversationEvent(ctx, c, convKind, conv)); err != nil {
		return err
	}
	return annotate(ctx, tx, c, kind, a)
}

// paused reports whether a must wait for staff to hand its conversation back. What staff approved goes ahead.
func paused(conv *store.Conversation, a *action.Action) bool {
	return len(conv.PausedBy) > 0 && len(a.Approvers()) == 0
}
