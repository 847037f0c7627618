package gate_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
)

// shopCatalog is a fictitious shop. Order o1 is ana's, o2 is ben's, and any other that starts with a is ana's too.
const shopCatalog = `
version: 1
locales: [en, fr, pt]
backends:
  shop: {http: {url: "${SHOP}", timeout: 60s}}
tools:
  get_order:
    {purpose: Show an order., effect: read, risk: low, data: personal, owner: sales, returns: [id, total],
     input: {type: object, required: [id], properties: {id: {type: string}}},
     call: {backend: shop, method: GET, path: "/orders/{id}"},
     rules: [{id: own, when: result.owner == user.id && tenant == "default", then: allow}]}
  refund:
    purpose: Refund an order.
    effect: execute
    risk: high
    data: personal
    owner: sales
    input:
      type: object
      required: [id, amount]
      properties: {id: {type: string}, amount: {type: number}, via: {type: string, default: card}}
    bind: {customer: user.id}
    target: args.id
    facts: {order: 'read("get_order", {"id": args.id})'}
    rules:
      - {id: not-yours, when: facts.order == null || facts.order.owner != user.id, then: block, say: No such order.}
      - {id: barred, when: '"barred" in user.attrs', then: block}
      - {id: fraud, when: facts.order.state == "suspect", then: handoff}
      - {id: ask, then: confirm}
      - {id: large, when: args.amount > 100 || facts.order.state == "late", then: approve, by: finance, answer_within: 4h}
      - {id: huge, when: args.amount > 1000, then: approve, by: director, on_expiry: handoff, answer_within: 1h}
    summary: {what: Refund, object: "{{ args.id }}", consequences: "{{ args.amount }} of {{ facts.order.total }}", undo: None.}
    call: {backend: shop, method: POST, path: "/orders/{id}/refund"}
    errors: {422: The bank refused.}
    returns: [id]
    reconcile: {done: 'read("get_order", {"id": args.id}).state == "refunded"'}
    fallback: {form: "https://shop.example/refunds"}
  tag:
    {purpose: Tag an order., effect: execute, risk: low, data: internal, owner: sales, public: true, idempotent: true,
     input: {type: object, required: [id], properties: {id: {type: string}, tag: {type: string}}}, target: args.id,
     rules: [{id: harmless, then: allow, reason: A tag changes nothing.}],
     summary: {what: Tag, object: "{{ args.id }}", consequences: None., undo: Remove it.},
     call: {backend: shop, method: POST, path: "/orders/{id}/tag"}}
  write_reply:
    {purpose: Draft a reply., effect: prepare, risk: low, data: personal, owner: sales,
     input: {type: object, properties: {text: {type: string}}}, rules: [{id: drafts, then: allow}]}
`

// A shop is the backend. It keeps its own list of the effects that reached it.
type shop struct {
	*gatetest.World
	mu       sync.Mutex
	total    string
	state    string
	readCode int                       // the status of reads, if not 200
	onEffect func(http.ResponseWriter) // answers in place of the shop
	reads    int
	effects  []string
}

func newShop(t *testing.T, edits ...string) *shop {
	s := &shop{total: "80.00", state: "paid"}
	s.World = gatetest.New(t, shopWith(t, edits...), s)
	return s
}

// shopWith returns the catalogue with each of a list of texts replaced by the one after it.
func shopWith(t *testing.T, edits ...string) string {
	text := shopCatalog
	for edit := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, edit[0]) {
			t.Fatalf("the catalogue has no %q", edit[0])
		}
		text = strings.Replace(text, edit[0], edit[1], 1)
	}
	return text
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	id := strings.Split(r.URL.Path, "/")[2]
	s.mu.Lock()
	onEffect, readCode, total, state := s.onEffect, s.readCode, s.total, s.state
	if r.Method == http.MethodPost {
		s.effects = append(s.effects, r.URL.Path+" "+string(body))
	} else {
		s.reads++
	}
	s.mu.Unlock()

	owner := map[string]string{"o1": "ana", "o2": "ben"}[id]
	if strings.HasPrefix(id, "a") {
		owner = "ana"
	}
	switch {
	case r.Method == http.MethodPost && onEffect != nil:
		onEffect(w)
	case r.Method == http.MethodGet && readCode != 0:
		http.Error(w, "backend internals", readCode)
	case owner == "":
		http.NotFound(w, r)
	default:
		_, _ = fmt.Fprintf(w, `{"id": %q, "owner": %q, "total": %s, "state": %q}`, id, owner, total, state)
	}
}

func (s *shop) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *shop) answerEffects(status int) {
	s.set(func() { s.onEffect = func(w http.ResponseWriter) { http.Error(w, "backend internals", status) } })
}

// holdEffects makes the next effect hang. arrived is closed when it has reached the shop.
func (s *shop) holdEffects() (arrived chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	s.T.Cleanup(release)
	s.set(func() {
		s.onEffect = func(http.ResponseWriter) {
			s.set(func() { s.onEffect = nil })
			close(arrived)
			<-released
		}
	})
	return arrived, release
}

func (s *shop) wantEffects(n int) {
	s.T.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.effects) != n {
		s.T.Fatalf("%d effects reached the backend, want %d: %q", len(s.effects), n, s.effects)
	}
}

// want ends the test unless v has this status, and this code if one is given.
func (s *shop) want(v *gate.View, status action.Status, code ...action.Code) *gate.View {
	s.T.Helper()
	if v.Status != status || len(code) > 0 && v.Code != code[0] {
		s.T.Fatalf("got %s (%s): %s\nwant %s %v", v.Status, v.Code, v.Message, status, code)
	}
	return v
}

// refund proposes one of order o1 that waits for confirmation, and returns its id.
func (s *shop) refund(conv *gate.Ticket, amount string) string {
	s.T.Helper()
	return s.want(s.Propose(conv, "refund", `{"id": "o1", "amount": `+amount+`}`), action.AwaitingConfirmation).ID
}
