package gate

import (
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend/mailer"
	"github.com/aval-gateway/aval/internal/store"
)

// VerbTake takes the text of a letter that staff are to send.
const VerbTake Verb = "take"

// Take checks an approved manual action again and, if it still stands, gives its message as an .eml file. Otherwise eml
// is nil, and the view says what became of the action: do not send it.
func (g *Gate) Take(ctx context.Context, c *auth.Caller, ans Answer) (v *View, eml []byte, err error) {
	v, err = g.byHand(ctx, c, ans, func(tx *store.Tx, a *action.Action, e *evaluation) (err error) {
		message := mailer.Message(e.tool.Call.Backend.Mail, e.letter, tx.Now)
		message.Unsent = true
		if eml, err = message.Bytes(); err != nil {
			return err
		}
		a.TakenBy = c.Principal.Name
		return annotate(ctx, tx, c, audit.LetterTaken, a)
	})
	if err != nil {
		return nil, nil, err
	}
	return v, eml, nil
}

// markSent is MarkDone for a manual action, which is checked once more.
func (g *Gate) markSent(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	return g.byHand(ctx, c, ans, func(tx *store.Tx, a *action.Action, _ *evaluation) error {
		return doneByHand(ctx, tx, c, a, ans.Comment)
	})
}

// byHand puts an approved manual action through all the checks of a dispatch, and calls apply if it passes them.
func (g *Gate) byHand(
	ctx context.Context, c *auth.Caller, ans Answer, apply func(*store.Tx, *action.Action, *evaluation) error,
) (*View, error) {
	for range 3 {
		seen, err := find(g.store.Read(ctx), c, ans.Action)
		if err != nil {
			return nil, err
		}
		var e *evaluation
		if c.Party == auth.Staff && seen.AwaitsHand() {
			if e, err = g.recheck(ctx, seen); err != nil {
				return nil, err
			}
		}
		var obstacle action.Code
		v, err := g.handle(ctx, c, ans.Action, func(tx *store.Tx, a *action.Action) (err error) {
			if err := g.checkHash(a, ans.Hash); err != nil {
				return err
			}
			if e == nil || !a.AwaitsHand() {
				return ErrMovedOn
			}
			if obstacle, err = g.findManualObstacle(tx, a, e); err != nil || obstacle == staleFacts {
				return err
			}
			if obstacle != action.ToSend {
				return g.turnBack(ctx, tx, a, e, obstacle)
			}
			a.Code, a.DueAt = action.ToSend, time.Time{}
			return apply(tx, a, e)
		})
		if err != nil || obstacle != staleFacts {
			return v, err
		}
	}
	return nil, store.ErrChanged
}

// findManualObstacle is findObstacle for the moment when a letter leaves Aval's hands.
func (g *Gate) findManualObstacle(tx *store.Tx, a *action.Action, e *evaluation) (action.Code, error) {
	obstacle, err := g.findObstacle(tx, a, e)
	if err != nil || obstacle != action.ToSend || a.Taken {
		return obstacle, err
	}
	if obstacle, err = e.depart(tx); obstacle != "" || err != nil {
		return obstacle, err
	}
	a.Taken = true
	return action.ToSend, nil
}

// turnBackManual deals with the obstacles that mean something else when staff do the sending.
func turnBackManual(ctx context.Context, tx *store.Tx, a *action.Action, obstacle action.Code) (done bool, err error) {
	switch obstacle {
	case action.ToSend:
		if a.Code == obstacle {
			return true, tx.Postpone(a, time.Time{})
		}
		a.Code, a.DueAt = obstacle, time.Time{} // nothing is due: staff come when they come
		return true, tx.Save(a, event(ctx, nil, audit.Rechecked, a))
	case action.Stopped, action.Paused, action.TargetBusy, action.CheckFailed:
		return false, nil
	default:
		if !a.Taken {
			return false, nil
		}
		return true, end(ctx, tx, nil, a, action.HandedOff, action.TakenThenStale)
	}
}
