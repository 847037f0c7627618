// Package gatetest starts the real gate on a real store in one call. Only the clock and the backend are the test's.
package gatetest

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/kinds"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// Start is the time at which every test begins: a Monday morning.
var Start = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

// A World is one node, and all that is around it.
type World struct {
	T       testing.TB
	Gate    *gate.Gate
	Store   *store.Store
	Clock   *clock.Manual
	Options store.Options
	AppKey  string

	backendURL string
}

// New starts a gate on a catalogue in which every ${VARIABLE} is the address at which backend is served.
func New(t testing.TB, catalogYAML string, backend http.Handler) *World {
	t.Helper()
	server := httptest.NewServer(backend)
	t.Cleanup(server.Close)
	w := &World{T: t, Clock: clock.At(Start), Options: storetest.Options(t), backendURL: server.URL}
	w.Options.Now = w.Clock.Now
	w = w.Node(catalogYAML)
	w.AppKey = w.Key(store.Principal{Roles: []store.Role{store.App}})
	return w
}

// Node starts another gate on the same database, as a second node or a restart does.
func (w World) Node(catalogYAML string) *World {
	w.T.Helper()
	w.Store = storetest.Open(w.T, w.Options)
	w.Gate = gate.New(gate.Options{
		Store: w.Store, Env: w.env, PublicURL: "https://aval.example",
		Connect: func(config *catalog.Backend) backend.Backend {
			return kinds.Connect(config, kinds.Options{Store: w.Store, Grant: w.Gate.OwnGrants(config.Audience)})
		},
	})
	w.T.Cleanup(w.Gate.Close)
	w.Load(catalogYAML)
	return &w
}

func (w *World) env(string) (string, bool) { return w.backendURL, true }

// Load puts another catalogue in force.
func (w *World) Load(catalogYAML string) {
	w.T.Helper()
	sources := catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": []byte(catalogYAML)}}
	cat, err := catalog.FromSources(sources, w.env)
	testkit.Check(w.T, err)
	testkit.Check(w.T, w.Gate.Load(w.T.Context(), cat))
}

// Key returns the secret of a new key.
func (w *World) Key(p store.Principal) string {
	w.T.Helper()
	secret, err := auth.CreateKey(w.T.Context(), w.Store, auth.AsOperator(), &p)
	testkit.Check(w.T, err)
	return secret
}

// As returns the holder of a credential, for one request.
func (w *World) As(secret string) *auth.Caller {
	w.T.Helper()
	c, err := auth.Authenticate(w.T.Context(), w.Store, secret)
	testkit.Check(w.T, err)
	return c
}

// Approver returns the key of a new member of staff.
func (w *World) Approver(name string, groups ...string) string {
	return w.Key(store.Principal{Name: name, Roles: []store.Role{store.Approver}, Groups: groups})
}

// Open opens a conversation.
func (w *World) Open(o gate.Opening) *gate.Ticket {
	w.T.Helper()
	ticket, err := w.Gate.Open(w.T.Context(), w.As(w.AppKey), o)
	testkit.Check(w.T, err)
	return ticket
}

// Conversation opens one for a user of the default tenant.
func (w *World) Conversation(user string) *gate.Ticket {
	return w.Open(gate.Opening{User: &gate.User{ID: user}})
}

// Must ends the test if the gate answered with an error.
func (w *World) Must(v *gate.View, err error) *gate.View {
	w.T.Helper()
	testkit.Check(w.T, err)
	return v
}

// Propose makes a tool call as the conversation's agent.
func (w *World) Propose(conv *gate.Ticket, tool, argumentsJSON string) *gate.View {
	w.T.Helper()
	arguments, err := exact.Parse([]byte(argumentsJSON))
	testkit.Check(w.T, err)
	return w.Must(w.Gate.Propose(w.T.Context(), w.As(conv.AgentToken), gate.Proposal{Tool: tool, Arguments: arguments}))
}

// Get returns an action as the holder of a credential sees it.
func (w *World) Get(secret, id string) *gate.View {
	w.T.Helper()
	return w.Must(w.Gate.Get(w.T.Context(), w.As(secret), id))
}

// Seen is the answer of someone who has just looked at an action.
func (w *World) Seen(secret, id string) gate.Answer {
	w.T.Helper()
	return gate.Answer{Action: id, Hash: w.Get(secret, id).Hash}
}

// Confirm looks at an action and confirms it, as the conversation's user.
func (w *World) Confirm(conv *gate.Ticket, id string) *gate.View {
	w.T.Helper()
	return w.Must(w.Gate.Confirm(w.T.Context(), w.As(conv.UserToken), w.Seen(conv.UserToken, id)))
}

// Approve looks at an action and approves it.
func (w *World) Approve(staffKey, id string) *gate.View {
	w.T.Helper()
	return w.Must(w.Gate.Approve(w.T.Context(), w.As(staffKey), w.Seen(staffKey, id)))
}

// Pass lets time pass, and does the work that falls due.
func (w *World) Pass(d time.Duration) {
	w.T.Helper()
	w.Clock.Advance(d)
	for n := 1; n > 0; {
		var err error
		n, err = w.Gate.Step(w.T.Context())
		testkit.Check(w.T, err)
	}
}

// Events returns an action's events.
func (w *World) Events(id string) []*audit.Event {
	w.T.Helper()
	events, err := w.Store.Read(w.T.Context()).EventsOf(id)
	testkit.Check(w.T, err)
	return events
}
