package gate

import (
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/store"
)

// deadlineGrace is what a running action gets beyond its backend's timeout, to be committed and to be recorded.
const deadlineGrace = 5 * time.Second

// An outcome is what one attempt came to.
type outcome struct {
	backend.Outcome
	action     string
	deadline   time.Time // tells this attempt from any other
	released   []byte
	blocks     action.Blocks
	remembered exact.Object
	exposure   action.Exposure
	request    string // the reference of the request that made the attempt
}

// dispatch sends the effect of an action that start has just set running, and that transaction has committed. It
// returns the last state that is known to be stored.
func (g *Gate) dispatch(ctx context.Context, a *action.Action, e *evaluation) *action.Action {
	// A client that goes away must not cut an effect off. A node that has stalled past the deadline must not send it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.Deadline.Sub(g.now()))
	defer cancel()
	o := &outcome{action: a.ID, deadline: a.Deadline, request: audit.RequestOf(ctx)}
	if ctx.Err() != nil {
		o.Kind, o.Code = backend.Failed, action.NotSent
	} else {
		o.Outcome = e.send(ctx, a.Deadline)
	}
	e.keepResult(o)
	finished, err := g.recordOutcome(o)
	if err != nil {
		g.warn("could not record an outcome; it will be tried again", a.ID, err)
		g.unrecorded.Store(o, true)
		return a
	}
	return finished
}

// keepResult works out what is to be stored of a success.
func (e *evaluation) keepResult(o *outcome) {
	if o.Kind != backend.Succeeded {
		return
	}
	if o.released = e.release(o.Result); o.released != nil {
		o.blocks, o.exposure = e.releaseBlocks(o.Outcome), e.exposureOf(o.Outcome)
	}
	e.scope.Result = o.Result
	o.remembered, _ = e.remember() // it has happened, whatever can be kept of it
}

func (o *outcome) succeed(tx *store.Tx, a *action.Action) error {
	a.End(action.Succeeded, o.Code)
	if o.released == nil && o.remembered == nil {
		return nil
	}
	p := a.Edit()
	p.Result, p.Blocks, p.Remembered, a.Exposure = o.released, o.blocks, o.remembered, a.Exposure|o.exposure
	return tx.Expose(a.Conversation, a.Exposure)
}

// recordOutcomes tries again to store those that the store could not take.
func (g *Gate) recordOutcomes() {
	for o := range g.unrecorded.Range {
		if _, err := g.recordOutcome(o.(*outcome)); err != nil {
			return
		}
		g.unrecorded.Delete(o)
	}
}

func (g *Gate) recordOutcome(o *outcome) (a *action.Action, err error) {
	ctx := audit.WithRequest(context.Background(), o.request)
	err = g.store.Write(func(tx *store.Tx) (err error) {
		if a, err = tx.Action(o.action); err != nil {
			return err
		}
		switch {
		case o.Kind == backend.Succeeded && a.Status == action.Failed:
			return tx.Append(event(ctx, nil, audit.LateReply, a))
		case !a.Status.InFlight():
			return nil
		case o.Kind == backend.Succeeded:
			if err := o.succeed(tx, a); err != nil {
				return err
			}
		case o.Code == action.NoRunner && !a.Deadline.Equal(o.deadline):
			return nil // it has been dispatched anew since
		case o.Code == action.NoRunner && a.Attempts == 1 && a.Status == action.Running:
			return awaitRunner(ctx, tx, a)
		case o.Kind == backend.Failed && a.Attempts == 1 && a.Code != action.Restored:
			// A refusal says nothing of another attempt: one before a resend, or one that a restore has lost.
			if a.End(action.Failed, o.Code); o.Say != "" {
				a.Edit().Say = o.Say
			}
		case a.Status == action.Running && a.Deadline.Equal(o.deadline):
			becomeUnknown(a, o.Code, tx.Now)
		default:
			return nil
		}
		return tx.Save(a, event(ctx, nil, audit.Finished, a))
	})
	return a, err
}
