package console

import (
	_ "embed"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

//go:embed testdata/shop.yaml
var shopCatalog string

const password = "four fictitious long words"

var (
	desk = account.Rights{Roles: []store.Role{store.Approver}, Groups: []string{"desk"}}
	boss = account.Rights{Roles: account.Roles, Groups: []string{"desk"}}
)

// A shop is a real gate with its console. Its backend fails on the order "lost".
type shop struct {
	*gatetest.World
	url string

	mu   sync.Mutex
	sent []string
}

func newShop(t *testing.T) *shop {
	s := new(shop)
	s.World = gatetest.New(t, shopCatalog, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(r.URL.Path, "lost") {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sent = append(s.sent, string(body))
	}))
	mux := http.NewServeMux()
	(&Console{Gate: s.Gate, Store: s.Store, Evidence: evidence.New(s.Store), Log: slog.New(slog.NewTextHandler(t.Output(), nil))}).Register(mux)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// wantSent checks all the requests that have reached the backend.
func (s *shop) wantSent(bodies ...string) {
	s.T.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got, want := strings.Join(s.sent, "\n"), strings.Join(bodies, "\n"); got != want {
		s.T.Errorf("the backend got:\n%s\nwant:\n%s", got, want)
	}
}

func (s *shop) wantStatus(id string, want action.Status) *gate.View {
	s.T.Helper()
	v := s.Get(s.AppKey, id)
	if v.Status != want {
		s.T.Fatalf("the action is %s (%s), want %s", v.Status, v.Code, want)
	}
	return v
}

// refund proposes one for a customer, who confirms it.
func (s *shop) refund(customer, arguments string) (conv *gate.Ticket, id string) {
	s.T.Helper()
	conv = s.Conversation(customer)
	return conv, s.Confirm(conv, s.Propose(conv, "refund", arguments).ID).ID
}

// A person is a member of staff with a session, and no browser.
type person struct {
	*shop
	id, session string
}

func (s *shop) hire(name string, rights account.Rights) person {
	s.T.Helper()
	p, link, err := account.Add(s.T.Context(), s.Store, auth.AsOperator(), name, rights)
	testkit.Check(s.T, err)
	session, err := account.Accept(s.T.Context(), s.Store, link, "", password)
	testkit.Check(s.T, err)
	return person{s, p.ID, session.Secret}
}

type reply struct {
	code   int
	header http.Header
	body   string
}

// send makes a GET, or a POST if there is a form. Headers are pairs of a name and a value.
func (p person) send(path string, form url.Values, headers ...string) reply {
	p.T.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	r, err := http.NewRequest(method, p.url+path, strings.NewReader(form.Encode()))
	testkit.Check(p.T, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.AddCookie(&http.Cookie{Name: sessionCookie, Value: p.session})
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	got, err := http.DefaultTransport.RoundTrip(r)
	testkit.Check(p.T, err)
	defer got.Body.Close()
	body, err := io.ReadAll(got.Body)
	testkit.Check(p.T, err)
	return reply{got.StatusCode, got.Header, string(body)}
}

var hiddenField = regexp.MustCompile(`name="(hash|seen)" value="(\w*)"`)

// look opens a page, and returns the form that its button for verb would send.
func (p person) look(path, verb, comment string) url.Values {
	p.T.Helper()
	form := url.Values{"verb": {verb}, "comment": {comment}}
	for _, field := range hiddenField.FindAllStringSubmatch(p.send(path, nil).body, -1) {
		form.Set(field[1], field[2])
	}
	return form
}

func (r reply) want(t testing.TB, code int, texts ...string) {
	t.Helper()
	_, main, _ := strings.Cut(r.body, "<main")
	if r.code != code {
		t.Errorf("status %d, want %d:\n%s", r.code, code, main)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			t.Errorf("no %q in:\n%s", text, main)
		}
	}
}
