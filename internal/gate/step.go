package gate

import (
	"context"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	// lease is how long others leave an action to the node that took it up. If that node dies, they wait no longer.
	lease = 5 * time.Second
	// stepSize is how many due actions one Step works on, side by side.
	stepSize = 64
	// maxSteps is how many Steps Run has under way, so that a slow backend holds up no other work. Four start
	// each second, so they do not run out even if each waits for as long as a check may take.
	maxSteps = 128
)

// Run does the timed work until ctx ends.
func (g *Gate) Run(ctx context.Context) {
	var steps sync.WaitGroup
	defer steps.Wait()
	slots := make(chan struct{}, maxSteps)
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	tidy := time.NewTicker(10 * time.Minute)
	defer tidy.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tidy.C:
			_ = g.store.Write((*store.Tx).ForgetLapsed) // they count for nothing, and can wait for the next time
		case <-tick.C:
		}
		if len(slots) == cap(slots) {
			continue
		}
		slots <- struct{}{}
		steps.Go(func() {
			defer func() { <-slots }()
			// A failing store reports itself.
			for ctx.Err() == nil {
				if n, err := g.Step(ctx); n < stepSize || err != nil {
					return
				}
			}
		})
	}
}

// Step does some of the work that is due: it expires what was not answered, tries again what was held back, and looks
// into outcomes that are unknown. It returns how many actions it took up, once it is done with them.
func (g *Gate) Step(ctx context.Context) (int, error) {
	if err := g.store.Writable(); err != nil {
		return 0, err
	}
	g.recordOutcomes()
	due, err := g.store.Read(ctx).Due(g.now(), stepSize)
	if err != nil || len(due) == 0 {
		return 0, err
	}
	var claimed []string
	err = g.store.Write(func(tx *store.Tx) error {
		for _, id := range due {
			if ok, err := tx.Claim(id, lease); err != nil {
				return err
			} else if ok {
				claimed = append(claimed, id)
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	var work sync.WaitGroup
	for _, id := range claimed {
		handle := func() {
			if done, ok := g.attend(id); ok {
				defer done()
				g.warn("timed work failed; it will be tried again", id, g.handleDue(ctx, id))
			}
		}
		if g.serial {
			handle()
		} else {
			work.Go(handle)
		}
	}
	work.Wait()
	return len(claimed), nil
}

// attend reports whether this node is free to work on an action. If so, the caller must call done.
func (g *Gate) attend(id string) (done func(), ok bool) {
	if !g.startWork() {
		return nil, false
	}
	if _, taken := g.attending.LoadOrStore(id, true); taken {
		g.working.Done()
		return nil, false
	}
	return func() {
		g.attending.Delete(id)
		g.working.Done()
	}, true
}

func (g *Gate) handleDue(ctx context.Context, id string) error {
	a, err := g.store.Read(ctx).Action(id)
	if err != nil {
		return err
	}
	switch now := g.now(); {
	case a.Lapsed(now):
		return g.store.Write(func(tx *store.Tx) error { return expire(ctx, tx, a) })
	case a.Status == action.Running && !now.Before(a.Deadline):
		becomeUnknown(a, action.Interrupted, now)
		return g.store.Write(func(tx *store.Tx) error { return tx.Save(a, event(ctx, nil, audit.Finished, a)) })
	case g.attends != nil && !g.attends(a):
		return nil // another node takes it up when the lease is over
	case a.Status == action.Approved:
		_, err := g.run(ctx, a)
		return err
	case a.Status == action.Unknown:
		return g.reconcile(ctx, a)
	}
	return nil // it has moved on since it was claimed, and has a new due time
}

// backOff returns when to try again what has been failing since a time: the wait doubles, from one second.
func backOff(since, now time.Time, longest time.Duration) time.Time {
	return now.Add(min(max(now.Sub(since), time.Second), longest))
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
