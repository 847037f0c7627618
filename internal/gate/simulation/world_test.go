package simulation

import (
	"bytes"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// secret is in every user id and order id, so that the log can be searched for them.
const secret = "CANARY"

//go:embed testdata/shop.yaml
var shopYAML []byte

// An edition is a catalogue, and what the model knows of it.
type edition struct {
	*catalog.Catalog
	limit    float64
	noRefund bool
}

var editions = sync.OnceValue(func() []edition {
	edit := func(old, replacement string) *catalog.Catalog {
		text := bytes.ReplaceAll(shopYAML, []byte(old), []byte(replacement))
		cat, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": text}}, noEnv)
		if err != nil {
			panic(err)
		}
		return cat
	}
	return []edition{
		{Catalog: edit("limit: 100", "limit: 100"), limit: 100},
		{Catalog: edit("limit: 100", "limit: 10"), limit: 10},
		{Catalog: edit("refund", "reimburse"), noRefund: true},
	}
})

func noEnv(string) (string, bool) { return "", false }

// A world is one history: two nodes, their database, a shop, and the people who use it.
type world struct {
	t     *testing.T
	rand  *rand.Rand
	clock *clock.Manual

	nodes   []*node
	tasks   []*task
	running *task // nil between turns, when nothing pauses or fails
	faults  float64
	outage  bool

	appKey   string
	users    []*user
	sessions []*session
	staff    []*approver
	orders   []*order
	stopped  bool
	known    []*proposal
	log      logReader

	trace  []string
	broken []string
	counts map[string]int
}

// A node is one life of a process.
type node struct {
	store   *store.Store
	gate    *gate.Gate
	edition edition
	dead    bool
}

type user struct {
	id      string
	order   *order
	session *session // the latest
}

type session struct {
	*gate.Ticket
	user    *user
	revoked bool
}

type approver struct {
	id, key, name, group string
	revoked              bool
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, rand: rand.New(rand.NewPCG(seed, 0)), clock: clock.At(gatetest.Start), counts: map[string]int{}}
	w.log.recorded = map[string]bool{}
	w.faults = pick(w, 0.3, 1, 2) // calm histories get deeper, rough ones stranger

	opts := store.Options{Scratch: true}
	if storetest.OnPostgres() {
		opts = storetest.Options(t)
	}
	opts.Now, opts.Intercept = w.clock.Now, w.intercept
	first := storetest.Open(t, opts)
	second := first // a database in memory has one handle
	if !opts.Scratch {
		second = storetest.Open(t, opts)
	}
	w.nodes = []*node{w.boot(first, editions()[0]), w.boot(second, editions()[0])}

	w.appKey = w.newKey(&store.Principal{Roles: []store.Role{store.App}})
	for i := range 3 {
		u := &user{id: fmt.Sprint("user-", secret, i)}
		u.order = &order{id: fmt.Sprint("order-", secret, i), facts: facts{owner: u.id}}
		w.users, w.orders = append(w.users, u), append(w.orders, u.order)
		w.openSession(u)
	}
	w.hire("clerk", "finance")
	w.hire("porter", "warehouse")
	w.hire(w.users[0].id, "finance")
	return w
}

func (w *world) boot(s *store.Store, ed edition) *node {
	n := &node{store: s, edition: ed}
	n.gate = gate.New(gate.Options{
		Store: s, Env: noEnv, Serial: true,
		Connect: func(config *catalog.Backend) backend.Backend { return &shop{httpcall.New(config), w} },
	})
	testkit.Check(w.t, n.gate.Load(w.t.Context(), ed.Catalog))
	return n
}

func (w *world) store() *store.Store { return w.nodes[0].store }

func (w *world) newKey(p *store.Principal) string {
	key, err := auth.CreateKey(w.t.Context(), w.store(), auth.AsOperator(), p)
	testkit.Check(w.t, err)
	return key
}

func (w *world) hire(name, group string) {
	p := &store.Principal{Name: name, Roles: []store.Role{store.Approver}, Groups: []string{group}}
	key := w.newKey(p)
	w.staff = append(w.staff, &approver{id: p.ID, key: key, name: name, group: group})
}

func (w *world) openSession(u *user) {
	app, err := auth.Authenticate(w.t.Context(), w.store(), w.appKey)
	testkit.Check(w.t, err)
	ticket, err := w.nodes[0].gate.Open(w.t.Context(), app, gate.Opening{User: &gate.User{ID: u.id}})
	testkit.Check(w.t, err)
	u.session = &session{Ticket: ticket, user: u}
	w.sessions = append(w.sessions, u.session)
}

func pick[T any](w *world, from ...T) T { return from[w.rand.IntN(len(from))] }

func (w *world) chance(p float64) bool { return w.rand.Float64() < p }

func (w *world) fault(p float64) bool { return w.chance(p * w.faults) }

func (w *world) now() time.Time { return w.clock.Now() }

// note adds a line to the trace. It must not hold an id, which is random.
func (w *world) note(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf("%12v ", w.now().Sub(gatetest.Start))+fmt.Sprintf(format, args...))
}

// require notes a broken promise unless holds is true.
func (w *world) require(holds bool, promise int, format string, args ...any) {
	if !holds {
		line := fmt.Sprintf("BROKEN: promise %d: ", promise) + fmt.Sprintf(format, args...)
		w.broken = append(w.broken, line)
		w.note("%s", line)
	}
}
