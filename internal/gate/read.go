package gate

import (
	"cmp"
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/policy"
	"github.com/aval-gateway/aval/internal/store"
)

// read takes a read through its whole life. Its result is released only once its event is on disk.
func (g *Gate) read(ctx context.Context, c *auth.Caller, a *action.Action, e *evaluation, arguments any) (*View, error) {
	var outcome backend.Outcome
	var remembered exact.Object
	var err error
	called := e.admit(arguments) && e.notStopped(c.Stops) && e.mayCall()
	if called {
		if called, err = e.chargeRead(); err != nil {
			return nil, err
		}
	}
	if called {
		outcome = e.send(ctx, time.Time{})
		if e.judgeOutcome(outcome); e.verdict.Decision.Permits() {
			remembered, err = e.remember()
			e.passed(err)
		}
	}
	e.describe(a)
	switch {
	case called && outcome.Kind == backend.Failed:
		a.Decision, a.Payload.Say = "", outcome.Say // the rules never saw a result
		a.End(action.Failed, outcome.Code)
	case e.verdict.Decision.Permits():
		a.Payload.Result, a.Payload.Content.Warnings = e.release(outcome.Result), e.verdict.Warnings
		a.Payload.Blocks = e.releaseBlocks(outcome)
		a.Payload.Remembered, a.Exposure = remembered, a.Exposure|e.exposureOf(outcome)
		a.End(action.Succeeded, "")
	}
	if called {
		a.Attempts = 1
	}

	ev := event(ctx, c, audit.Proposed, a)
	warned := len(e.verdict.Warnings) > 0 // the user's card finds warnings in the row, not in what the model says
	kept := a.Status == action.Succeeded && (e.tool.Remembered || warned)
	err = g.store.Write(func(tx *store.Tx) error {
		if !c.Conversation.KnownExposure().Includes(a.Exposure) {
			if err := tx.Expose(a.Conversation, a.Exposure); err != nil {
				return err
			}
		}
		if a.Status != action.Succeeded {
			return e.recordRefusedRead(ctx, tx, c, a)
		}
		if kept {
			// Its user may have been erased while the backend answered.
			if conv, err := tx.Conversation(a.Conversation); err != nil || conv.Revoked {
				return cmp.Or(err, auth.ErrCredential)
			}
			return tx.Save(a, ev)
		}
		return tx.Append(ev)
	})
	if err != nil {
		return nil, err
	}
	c.Conversation.NoteExposure(a.Exposure)
	if e.verdict.Concealed && a.Status != action.HandedOff {
		e.conceal(a)
	}
	return g.view(c, a), nil
}

// recordRefusedRead keeps a read that gave no result only if staff are to see it.
func (e *evaluation) recordRefusedRead(ctx context.Context, tx *store.Tx, c *auth.Caller, a *action.Action) error {
	if err := e.countRefusal(tx, a); err != nil {
		return err
	}
	if a.Status == action.HandedOff {
		return tx.Save(a, event(ctx, c, audit.Proposed, a))
	}
	return tx.Append(event(ctx, c, audit.Proposed, a))
}

func (e *evaluation) notStopped(stops store.Stops) bool {
	return !stops.Hold(e.scope.Subject.Tenant, e.tool.Name) || e.refuse(action.Suspend, action.Stopped, "")
}

// mayCall applies the rules that need no result, and resolves the request.
func (e *evaluation) mayCall() bool {
	verdict, final := policy.BeforeCall(e.tool, &e.scope)
	if final {
		e.verdict = verdict
		return false
	}
	return e.passed(e.resolve())
}

func (e *evaluation) judgeOutcome(outcome backend.Outcome) {
	switch outcome.Kind {
	case backend.Succeeded:
		e.scope.Result = outcome.Result
		e.verdict = policy.Judge(e.tool, &e.scope)
	case backend.NotFound:
		e.verdict = policy.Verdict{Decision: action.Block, Code: action.NotFound, Concealed: true}
	default:
		e.refuse(action.Suspend, outcome.Code, "")
	}
}

// conceal makes a read that was blocked and one that found nothing look alike, so that ids cannot be probed. The log
// has told them apart already.
func (e *evaluation) conceal(a *action.Action) {
	a.Code, a.Rules, a.RefusedBy = action.NotFound, nil, ""
	a.Payload.Say, _ = e.tool.Concealed.Render(&e.scope) // without the catalogue's words, Aval's own are told
}
