// Package gate is the one path that every action takes: propose, judge, consent, re-check, dispatch, reconcile. The
// doors (the HTTP API, MCP, pages, commands) say who is calling and pass the request on; all that is decided is
// decided here.
//
// A refusal by the rules is a status, never an error. An error means that the request itself was wrong or that the
// store failed, and never permits anything.
//
// Slow work, such as reading facts, happens outside transactions. The transaction that follows checks that nothing it
// rested on has moved.
package gate

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/telemetry"
)

// Options are what a Gate works with. Only the Store is needed for what calls no backend, such as the stop switch.
type Options struct {
	Store     *store.Store
	Connect   func(*catalog.Backend) backend.Backend
	Env       catalog.Env // fills in an earlier catalogue, when an action outlives its backend
	PublicURL string      // where people reach Aval
	Log       *slog.Logger
	Telemetry *telemetry.Telemetry
	Serial    bool             // for trials: actions and facts are taken in turn, so that a history can be replayed
	Witness   func(*Judgement) // for trials: is shown each evaluation, perhaps inside a transaction

	// Attends limits the actions for which timed work calls backends, on a node whose backends are not those of the
	// others. Nil is for all.
	Attends func(*action.Action) bool
}

// A Gate is safe for concurrent use, and any number of them can share a database.
type Gate struct {
	store     *store.Store
	connect   func(*catalog.Backend) backend.Backend
	env       catalog.Env
	publicURL string
	log       *slog.Logger
	telemetry *telemetry.Telemetry
	serial    bool
	witness   func(*Judgement)
	attends   func(*action.Action) bool

	loading sync.Mutex
	edition atomic.Pointer[edition]

	attending  sync.Map // the ids of the actions that this node is working on
	unrecorded sync.Map // the outcomes that the store has not yet taken, as keys

	feeds feedCounts
	calls callCounts

	closing sync.RWMutex
	closed  bool
	working sync.WaitGroup
}

// New returns a Gate with no tools: call Load.
func New(opts Options) *Gate {
	g := &Gate{
		store: opts.Store, connect: opts.Connect, env: opts.Env,
		publicURL: strings.TrimSuffix(opts.PublicURL, "/"), log: opts.Log, serial: opts.Serial,
		witness: opts.Witness, attends: opts.Attends,
	}
	g.telemetry = cmp.Or(opts.Telemetry, new(telemetry.Telemetry))
	if g.log == nil {
		g.log = slog.New(slog.DiscardHandler)
	}
	g.edition.Store(&edition{Catalog: &catalog.Catalog{Locales: []string{"en"}, Timezone: "UTC"}})
	return g
}

// Close lets dispatched calls finish and records their outcomes. What is approved from now on waits for another node,
// or the next start.
func (g *Gate) Close() {
	g.closing.Lock()
	g.closed = true
	g.closing.Unlock()
	g.working.Wait()
	g.recordOutcomes()
	g.edition.Load().closeBackends(nil)
}

// startWork reports whether the gate still dispatches. If so, the caller must call g.working.Done.
func (g *Gate) startWork() bool {
	g.closing.RLock()
	defer g.closing.RUnlock()
	if !g.closed {
		g.working.Add(1)
	}
	return !g.closed
}

// PublicURL is where people reach Aval, with no slash at its end.
func (g *Gate) PublicURL() string { return g.publicURL }

func (g *Gate) now() time.Time { return g.store.Now().UTC() }

// event describes a as it now stands. A nil caller is Aval itself.
func event(ctx context.Context, by *auth.Caller, kind audit.Kind, a *action.Action) audit.Event {
	ev := by.Event(ctx, kind)
	ev.Tenant, ev.Conversation, ev.User = a.Tenant, a.ConversationRef, a.User
	ev.Action, ev.Tool, ev.Effect, ev.Status, ev.Code = a.ID, a.Tool, a.Effect, a.Status, a.Code
	ev.Decision, ev.Rules, ev.Undecided, ev.Catalog = a.Decision, a.Rules, a.Undecided, a.Catalog
	ev.Data, ev.Hash, ev.Attempt = a.Data, a.HashKey, a.Attempts
	ev.Replaces, ev.ReplacedBy, ev.RepeatOf = a.Replaces, a.ReplacedBy, a.RepeatOf
	return ev
}

// end gives a waiting action its final status.
func end(ctx context.Context, tx *store.Tx, by *auth.Caller, a *action.Action, status action.Status, code action.Code) error {
	if a.Taken && status != action.HandedOff { // any other status would say that nothing was sent
		status, code = action.HandedOff, action.TakenThenStale
	}
	if a.End(status, code); a.RefusedByPerson() {
		name := refusalAlias(a.User, a) // as its own repeat key, so that it is not kept for good like an Idempotency-Key
		if err := tx.SetAlias(name, store.Alias{Action: a.ID, RepeatKey: name}); err != nil {
			return err
		}
	}
	return tx.Save(a, event(ctx, by, audit.Ended, a))
}

// expire ends an action whose time is over.
func expire(ctx context.Context, tx *store.Tx, a *action.Action) error {
	a.Expire()
	return tx.Save(a, event(ctx, nil, audit.Ended, a))
}

// warn logs work that failed and will be tried again. Losing a race to another node is no failure, and the store
// reports its own.
func (g *Gate) warn(what, actionID string, err error) {
	if err != nil && !errors.Is(err, store.ErrChanged) && !errors.Is(err, context.Canceled) && !errors.Is(err, store.ErrUnavailable) {
		g.log.Warn(what, "action", actionID, "error", err)
	}
}
