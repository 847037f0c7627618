package gate

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/runner"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	maxCallsTaken = 64
	// runnerLife is how long a runner is expected back after its request for calls has ended.
	runnerLife = 10 * time.Second
	// lateReports is how long after its deadline the report of an effect can still end it.
	lateReports = 7 * 24 * time.Hour
	// answerLife is how long an answer is kept for the node that waits for it.
	answerLife = time.Minute
)

// TakeCalls hands a runner up to limit of its backend's calls, as soon as there are any or patience is over. No call is
// handed over twice, even if this answer is lost.
func (g *Gate) TakeCalls(ctx context.Context, c *auth.Caller, name string, limit int, patience time.Duration) ([]*store.RunnerCall, error) {
	if !runsFor(c, name) {
		return nil, ErrForbidden
	}
	if config := g.Catalog().Backends[name]; config == nil || !config.Runner {
		return nil, &InputError{"backend", "be a runner backend of the catalogue"}
	}
	if limit < 1 || limit > maxCallsTaken {
		return nil, &InputError{"limit", "be from 1 to 64"}
	}
	err := g.expectRunner(ctx, name, g.now().Add(patience))
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var calls []*store.RunnerCall
	runner.Poll(waiting, g.store, store.RunnersOf(name), func() bool {
		if err == nil {
			calls, err = g.store.Read(ctx).Offered(name, g.now(), 1)
		}
		if len(calls) > 0 {
			calls, err = g.take(ctx, c, name, limit)
		}
		return len(calls) > 0 || err != nil
	})
	return calls, err
}

func runsFor(c *auth.Caller, name string) bool {
	return c.Party == auth.Runner && slices.Contains(c.Principal.Backends, name)
}

// expectRunner notes that a runner is there until a time, and a little longer, which spares most requests the write.
func (g *Gate) expectRunner(ctx context.Context, name string, until time.Time) error {
	if expected, err := g.store.Read(ctx).HasRunner(name, until.Add(runnerLife/2)); expected || err != nil {
		return err
	}
	return g.store.Write(func(tx *store.Tx) error {
		if present, err := tx.HasRunner(name, tx.Now); err != nil {
			return err
		} else if !present {
			if err := tx.WakeApproved(); err != nil {
				return err
			}
		}
		return tx.ExpectRunner(name, until.Add(runnerLife))
	})
}

func (g *Gate) take(ctx context.Context, c *auth.Caller, name string, limit int) (calls []*store.RunnerCall, err error) {
	err = g.store.Write(func(tx *store.Tx) error {
		p, err := tx.Principal(c.Principal.ID)
		if err != nil || ctx.Err() != nil { // a runner that has hung up gets nothing
			return errors.Join(err, ctx.Err())
		}
		if !p.Has(store.Runner) {
			return auth.ErrCredential
		}
		offered, err := tx.Offered(name, tx.Now, limit)
		if err != nil {
			return err
		}
		for _, call := range offered {
			if handed, err := handOver(tx, name, call); err != nil {
				return err
			} else if handed {
				calls = append(calls, call)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return calls, nil
}

// handOver takes a call off offer, and reports whether a runner may have it. An effect can have waited there for many
// seconds: if it was halted meanwhile, it goes back to the node that offered it.
func handOver(tx *store.Tx, name string, call *store.RunnerCall) (bool, error) {
	if err := tx.Take(call.ID, call.Deadline.Add(lateReports)); err != nil {
		return false, err
	}
	effect, err := tx.TakenEffect(name, call.ID)
	if err != nil || effect == "" {
		return err == nil, err
	}
	a, err := tx.Action(effect)
	if err != nil {
		return false, err
	}
	if _, halt, err := findHalt(tx, a); err != nil || halt == "" {
		return err == nil, err
	}
	return false, tx.AnswerCall(call.ID, runner.Report{Status: runner.Withheld}, tx.Now.Add(answerLife))
}

// Report takes a runner's answer to a call, even if its backend has since left the catalogue. A second report of the
// same call is ErrNotFound.
func (g *Gate) Report(ctx context.Context, c *auth.Caller, name, id string, report *runner.Report) error {
	if !runsFor(c, name) {
		return ErrForbidden
	}
	if report.Status < http.StatusOK || report.Status > 599 {
		return &InputError{"status", "be an HTTP status from 200 to 599"}
	}
	effect, err := g.store.Read(ctx).TakenEffect(name, id)
	if err == nil && effect != "" {
		err = g.recordReport(ctx, effect, report)
	}
	if err != nil {
		return err
	}
	err = g.store.Write(func(tx *store.Tx) error { return tx.AnswerCall(id, report, tx.Now.Add(answerLife)) })
	if errors.Is(err, store.ErrChanged) {
		return ErrNotFound
	}
	return err
}

// recordReport ends an effect here, since the node that offered it may have stopped waiting, or died.
func (g *Gate) recordReport(ctx context.Context, id string, report *runner.Report) error {
	a, err := g.store.Read(ctx).Action(id)
	if err != nil || a.Payload == nil {
		return err
	}
	ed := g.edition.Load()
	if ed.Digest != a.Catalog {
		if ed, err = g.earlierEdition(ctx, a.Catalog); err != nil {
			return err
		}
	}
	e := g.evaluate(ctx, ed, a, &a.Payload.Subject, a.Tool)
	e.scope.Args = a.Payload.Content.Arguments
	o := &outcome{Outcome: report.Judge(backend.Call{Tool: e.tool, Scope: &e.scope}), action: id, request: audit.RequestOf(ctx)}
	if o.Kind == backend.Unknown {
		return nil // it proves nothing
	}
	e.keepResult(o)
	_, err = g.recordOutcome(o)
	return err
}

// awaitRunner keeps an action that no runner took approved, as if it had not been dispatched.
func awaitRunner(ctx context.Context, tx *store.Tx, a *action.Action) error {
	a.Status, a.Attempts = action.Approved, 0
	if err := tx.Refund(a.ID); err != nil {
		return err
	}
	_, halt, err := findHalt(tx, a)
	if err != nil {
		return err
	}
	return hold(ctx, tx, a, cmp.Or(halt, action.NoRunner))
}
