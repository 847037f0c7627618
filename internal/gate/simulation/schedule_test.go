package simulation

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/store"
)

// A task is a request, a node's timed work, or a packet that is slow to arrive.
type task struct {
	name   string
	node   *node
	resume func() (struct{}, bool)
	yield  func(struct{}) bool

	onCommit func()             // tells the model at the very moment that the task's first change takes effect
	leave    context.CancelFunc // the client hangs up after that change, so the gate never waits in real time
	read     *reading           // the facts that it read last
	standing standing           // how things stood at its last commit
}

func (w *world) spawn(n *node, name string, work func(context.Context, *task)) {
	w.counts["requests and steps"]++
	t := &task{name: fmt.Sprintf("#%d %s", w.counts["requests and steps"], name), node: n}
	t.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		work(context.Background(), t)
	})
	w.note("%s starts on node %d", t.name, slices.Index(w.nodes, n))
	w.tasks = append(w.tasks, t)
}

// turn lets one task run to its next pause. The newest is favoured, so that some are overtaken many times.
func (w *world) turn() {
	i := len(w.tasks) - 1
	if w.chance(0.5) {
		i = w.rand.IntN(len(w.tasks))
	}
	w.clock.Advance(time.Millisecond) // ids then sort as they were made
	w.running = w.tasks[i]
	_, paused := w.running.resume()
	if w.running = nil; !paused {
		w.tasks = slices.Delete(w.tasks, i, i+1)
	}
}

func (w *world) drain() {
	for len(w.tasks) > 0 {
		w.turn()
	}
}

// pause lets anything else happen, a crash included. It reports whether the task's node is still alive.
func (t *task) pause() bool {
	if !t.node.dead {
		t.yield(struct{}{})
	}
	return !t.node.dead
}

var (
	errDead     = errors.New("the process is dead")
	errInjected = fmt.Errorf("%w: an injected fault", store.ErrUnavailable)
)

func (w *world) intercept(change func(*store.Tx) error, write func(func(*store.Tx) error) error) error {
	t := w.running
	switch {
	case t == nil:
		return write(change)
	case t.node.dead:
		return errDead
	case t.node.store.Failure() != nil && !w.outage: // the store's probe
		return write(change)
	case !w.outage && !t.pause():
		return errDead
	case w.outage || w.fault(0.015):
		w.counts["failed commits"]++
		w.note("%s cannot commit", t.name)
		return write(func(tx *store.Tx) error { _ = change(tx); return errInjected })
	}
	if err := write(change); err != nil {
		return err
	}
	t.standing = w.standing(t.node)
	if t.leave != nil {
		t.leave()
	}
	if t.onCommit != nil {
		t.onCommit()
		t.onCommit = nil
	}
	w.note("%s commits", t.name)
	if !t.pause() {
		return errDead
	}
	if w.fault(0.015) {
		w.counts["lost acknowledgements"]++
		w.note("%s is not told so", t.name)
		return errInjected
	}
	return nil
}

// crash ends a node wherever its tasks stand, and starts another in its place.
func (w *world) crash() {
	i := w.rand.IntN(len(w.nodes))
	old := w.nodes[i]
	w.note("node %d crashes", i)
	w.counts["crashes"]++
	old.dead = true
	w.nodes[i] = w.boot(old.store, old.edition)
}

func (w *world) pass(d time.Duration) {
	w.clock.Advance(d)
	w.note("%v have passed", d)
}

func (w *world) step() {
	n := pick(w, w.nodes...)
	w.spawn(n, "step", func(ctx context.Context, _ *task) { _, _ = n.gate.Step(ctx) }) // faults make it fail
}

const eventsPerHistory = 100

// live is the body of a history.
func (w *world) live() {
	crowd := pick(w, 1, 3, 6)
	for range eventsPerHistory {
		w.happen()
		for len(w.tasks) > crowd || len(w.tasks) > 0 && w.chance(0.75) {
			if w.turn(); w.fault(0.008) {
				w.crash()
			}
		}
	}
}

// settle ends the faults, and gives Aval the time to finish everything by itself.
func (w *world) settle() {
	w.faults, w.outage = 0, false
	for _, wait := range []time.Duration{0, time.Minute, time.Minute, 2 * time.Hour, 2 * time.Hour} {
		w.pass(wait)
		for _, n := range w.nodes {
			w.spawn(n, "step", func(ctx context.Context, _ *task) {
				_, err := n.gate.Step(ctx)
				w.require(err == nil || n.store.Failure() == nil, 6, "the store has not recovered")
			})
			w.drain()
		}
	}
}
