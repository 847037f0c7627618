//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// A history is what the log says.
type history struct {
	head       audit.Head
	states     map[state]bool
	latest     map[string]audit.Event // by action
	dispatched map[string]time.Time   // first
}

func (h *history) follow(r store.Reader) error {
	for {
		records, err := r.Records(h.head.Seq, 5000)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, rec := range records {
			ev, err := rec.Event()
			if err != nil || rec.Seq != h.head.Seq+1 || rec.Hash != h.head.Hash.Link(rec.Body) {
				return fmt.Errorf("the log is broken at event %d", rec.Seq)
			}
			if h.head = (audit.Head{Seq: rec.Seq, Hash: rec.Hash}); ev.Status == "" || ev.Effect != action.Execute {
				continue
			}
			h.states[state{ev.Action, string(ev.Status)}], h.latest[ev.Action] = true, ev
			if ev.Kind == audit.Dispatched && ev.Attempt == 1 {
				h.dispatched[ev.Action] = ev.Time
			}
		}
	}
}

// audit waits for the nodes to finish what is open, and counts the broken promises.
func (c *cluster) audit(ctx context.Context, crowd *crowd, r *report) error {
	s, err := store.Open(ctx, c.direct)
	if err != nil {
		return err
	}
	defer s.Close()
	h := &history{states: map[state]bool{}, latest: map[string]audit.Event{}, dispatched: map[string]time.Time{}}
	await(ctx, func() bool {
		time.Sleep(250 * time.Millisecond)
		if err = h.follow(s.Read(ctx)); err == nil {
			r.stuck = c.countOpen(ctx, crowd, h)
		}
		return err != nil || r.stuck == 0
	})
	if err != nil || ctx.Err() != nil {
		return fmt.Errorf("reading the log: %w", cmp.Or(err, ctx.Err()))
	}
	r.lost = int(crowd.forgotten.Load())
	for acknowledged := range crowd.acknowledged.Range {
		if !h.states[acknowledged.(state)] {
			r.lost++
		}
	}
	r.compare(h, c.shop.effects())
	return nil
}

// countOpen also does the staff's part: an unknown action that the shop never saw is theirs to end. One that it did
// see, Aval must reconcile by itself.
func (c *cluster) countOpen(ctx context.Context, crowd *crowd, h *history) (open int) {
	happened := actionsIn(c.shop.effects())
	for id, ev := range h.latest {
		if ev.Status.Open() {
			open++
		}
		if ev.Status == action.Unknown && !happened[id] && time.Since(ev.Time) > 2*time.Second {
			crowd.insist(ctx, c.staffKey, "POST /v1/actions/"+id+"/resolve", map[string]any{"outcome": "failed", "note": "Not in the ledger."})
		}
	}
	return open
}

func actionsIn(ledger [][]effect) map[string]bool {
	actions := map[string]bool{}
	for _, effects := range ledger {
		for _, e := range effects {
			actions[e.action] = true
		}
	}
	return actions
}

func (r *report) compare(h *history, ledger [][]effect) {
	for _, effects := range ledger {
		r.effects += len(effects)
		r.repeated += len(effects) - 1
		for _, e := range effects {
			at, recorded := h.dispatched[e.action]
			r.withoutRecord += one(!recorded || at.After(e.at))
			r.withoutConsent += one(!e.consented)
		}
	}
	happened := actionsIn(ledger)
	r.actions = len(h.latest)
	for id, ev := range h.latest {
		r.misreported += one(!ev.Status.Open() && happened[id] != (ev.Status == action.Succeeded))
		r.reconciled += one(ev.Code == action.Reconciled)
		r.resolved += one(ev.Kind == audit.Finished && ev.Code == action.ByStaff)
		r.resent += one(ev.Attempt > 1)
	}
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}
