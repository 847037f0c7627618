package widget

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/aval-gateway/aval/internal/api"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

const shop = `
version: 1
locales: [en, fr, pt]
site: https://shop.example/chat
backends: {shop: {http: {url: "${SHOP}", timeout: 60s}}}
tools:
  get_order:
    purpose: Show an order.
    effect: read
    risk: low
    data: personal
    owner: desk
    input: {type: object, required: [id], properties: {id: {type: string}}}
    call: {backend: shop, method: GET, path: "/orders/{id}"}
    returns: [fee]
    rules:
      - {id: anyone, then: allow}
      - {id: stale, when: args.id == "stale", then: warn, say: This may be a day old.}
  refund:
    purpose: Refund an order.
    effect: execute
    risk: medium
    data: personal
    owner: desk
    input: {type: object, required: [id], properties: {id: {type: string}, amount: {type: number}, note: {type: string}}}
    target: args.id
    facts: {order: 'read("get_order", {"id": args.id})'}
    rules:
      - {id: not-yours, when: args.id == "theirs", then: block}
      - {id: ask, then: confirm}
      - {id: brief, when: args.id == "brief", then: confirm, answer_within: 1s}
      - {id: large, when: args.id.startsWith("large"), then: approve, by: desk}
      - id: slow
        when: has(args.amount)
        then: warn
        reason: Banks are slow.
        say: {en: It can take ten days., fr: Cela peut prendre dix jours., pt: Pode demorar dez dias.}
    summary:
      what: {en: Refund your order, fr: Rembourser votre commande, pt: Reembolsar a sua encomenda}
      object: "{{ args.id }}"
      consequences:
        en: "A fee of {{ money(facts.order.fee, 'EUR') }} is kept."
        fr: "Des frais de {{ money(facts.order.fee, 'EUR') }} sont retenus."
        pt: "É retida uma taxa de {{ money(facts.order.fee, 'EUR') }}."
      undo: {en: Order again., fr: Commandez de nouveau., pt: Encomende de novo.}
    call: {backend: shop, method: POST, path: "/orders/{id}/refund"}
    fallback: {human: Call the shop.}
`

// A stage is Aval, a shop behind it, and the shop's site on another origin, under a strict content policy.
type stage struct {
	*gatetest.World
	aval, site *httptest.Server
	fee        atomic.Int64
	refunds    atomic.Int64
	answers    atomic.Int64 // the POST requests that reached the API
	down       atomic.Bool
	resumed    atomic.Bool
	slow       chan struct{} // lets the shop answer about a slow order
}

func newStage(t *testing.T, login oidc.Config) *stage {
	s := &stage{slow: make(chan struct{})}
	s.fee.Store(2)
	s.World = gatetest.New(t, shop, http.HandlerFunc(s.serveShop))
	mux, log := http.NewServeMux(), slog.New(slog.DiscardHandler)
	s.aval = httptest.NewServer(door.AllowOrigins(func() []string { return s.Gate.Catalog().Origins },
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if s.down.Load() {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			if r.Method == http.MethodPost {
				s.answers.Add(1)
			}
			s.resumed.CompareAndSwap(false, r.Header.Get("Last-Event-ID") != "")
			mux.ServeHTTP(w, r)
		})))
	t.Cleanup(func() { s.down.Store(true); s.aval.CloseClientConnections(); s.aval.Close() })
	s.site = httptest.NewServer(http.HandlerFunc(s.serveSite))
	t.Cleanup(s.site.Close)
	s.Load(shop + "origins: [" + s.site.URL + "]")
	(&api.API{Gate: s.Gate, Store: s.Store, Log: log}).Register(mux)
	(&Widget{Gate: s.Gate, Store: s.Store, OIDC: oidc.New(login, s.Store.Keys, time.Now), PublicURL: s.aval.URL, Log: log}).Register(mux)
	return s
}

func (s *stage) serveShop(w http.ResponseWriter, r *http.Request) {
	switch w.Header().Set("Content-Type", "application/json"); {
	case r.Method == http.MethodGet:
		_, _ = fmt.Fprintf(w, `{"fee": %d}`, s.fee.Load())
	case strings.Contains(r.URL.Path, "refused"):
		w.WriteHeader(http.StatusBadRequest)
	case strings.Contains(r.URL.Path, "lost"):
		w.WriteHeader(http.StatusInternalServerError)
	case strings.Contains(r.URL.Path, "slow"):
		select {
		case <-s.slow:
		case <-s.T.Context().Done():
		}
	default:
		s.refunds.Add(1)
		_, _ = io.WriteString(w, `{}`)
	}
}

func (s *stage) serveSite(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", fmt.Sprintf(
		"default-src 'none'; script-src %[1]s; connect-src %[1]s; require-trusted-types-for 'script'", s.aval.URL))
	_, _ = fmt.Fprintf(w, `<!doctype html><html lang="en"><title>Shop</title><meta charset="utf-8">
		<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
		<script src="%s/widget.js"></script><main><aval-card token=%q></aval-card></main>`, s.aval.URL, r.FormValue("token"))
}

func (s *stage) refund(conv *gate.Ticket, order string) string {
	return s.Propose(conv, "refund", fmt.Sprintf(`{"id": %q}`, order)).ID
}

// A tab is a page that has the card.
type tab struct {
	*browsertest.Page
	t testing.TB
}

// visit opens the site as a new user.
func (s *stage) visit(t testing.TB, page *browsertest.Page, user, locale string) (tab, *gate.Ticket) {
	conv := s.Open(gate.Opening{User: &gate.User{ID: user}, Locale: locale})
	page.Go(s.site.URL + "?token=" + conv.UserToken)
	return tab{page, t}, conv
}

const root = `document.querySelector("aval-card").shadowRoot`

func within(id, selector string) string {
	return fmt.Sprintf(`%s.querySelector(%q)`, root, "[data-id="+id+"]"+selector)
}

// shows waits for an action's card to have a status and some texts.
func (b tab) shows(id, status string, texts ...string) {
	b.t.Helper()
	b.Until(within(id, "[data-status="+status+"]"))
	for _, text := range texts {
		b.Until(fmt.Sprintf(`%s.innerText.includes(%q)`, within(id, ""), text))
	}
}

func (b tab) says(text string) {
	b.t.Helper()
	b.Until(fmt.Sprintf(`%s.querySelector(".line").innerText.includes(%q)`, root, text))
}

func (b tab) cards() int {
	return browsertest.Eval[int](b.Page, root+`.querySelectorAll("[part=card]").length`)
}

// usable waits until a button takes clicks, and returns the expression that finds it.
func (b tab) usable(id, verb string) string {
	b.t.Helper()
	found := within(id, " [data-verb="+verb+"]")
	b.Until(found + `.ariaDisabled !== "true"`)
	return found
}

// click clicks with the mouse, several times if asked, at the place where a button is at first.
func (b tab) click(id, verb string, times int) {
	b.t.Helper()
	at := browsertest.Eval[[]float64](b.Page, `(button => {
		button.scrollIntoView({block: "nearest"});
		const box = button.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+b.usable(id, verb)+`)`)
	for range times {
		browsertest.Run(b.Page, "clicking "+verb, chromedp.MouseClickXY(at[0], at[1]))
	}
}

func (b tab) tabTo(selector string) {
	b.t.Helper()
	for range 20 {
		if b.Press("\t"); browsertest.Eval[bool](b.Page, fmt.Sprintf(`Boolean(%s.activeElement?.matches(%q))`, root, selector)) {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}
