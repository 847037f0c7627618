package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// tillCatalog is fictitious. Its last rule is the one that a file cut short would lose.
const tillCatalog = `version: 1
backends:
  till: {http: {url: "${TILL}", timeout: 2m}}
tools:
  balance:
    {purpose: Show the balance., effect: read, risk: low, data: public, owner: till, input: {type: object}, returns: all,
     call: {backend: till, method: GET, path: /balance}, rules: [{id: open, then: allow}]}
  pay:
    purpose: Pay.
    effect: execute
    risk: high
    data: personal
    owner: till
    input: {required: [amount], properties: {amount: {type: integer}}}
    summary: {what: Pay, object: "{{ args.amount }}", consequences: It is paid., undo: None.}
    call: {backend: till, method: POST, path: /pay}
    rules:
      - {id: ask, then: confirm}
      - {id: cap, when: args.amount > 100, then: block}
`

// newTill returns a server that is not yet started, and the number of calls that have reached its backend.
func newTill(t *testing.T, answer http.HandlerFunc) (*server, *atomic.Int64) {
	t.Parallel()
	calls := new(atomic.Int64)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); answer != nil {
			answer(w, r)
		}
		_, _ = fmt.Fprint(w, `{}`)
	}))
	t.Cleanup(backend.Close)
	return newServer(t, tillCatalog, "TILL="+backend.URL), calls
}

// anotherNode starts a node on the same data, with its own copy of the catalogue.
func (s server) anotherNode() *server {
	text, err := os.ReadFile(s.config)
	testkit.Check(s.t, err)
	s.config = filepath.Join(s.t.TempDir(), "aval.yaml")
	s.rewrite(string(text))
	return s.serve()
}

func (s *server) rewrite(catalogYAML string) {
	testkit.Check(s.t, os.WriteFile(s.config, []byte(catalogYAML), 0o600))
}

func (s *server) readiness(field string) any { return s.call("", "GET /readyz", "").fields[field] }

func (c conversation) on(node *server) conversation { c.server = node; return c }

func TestThreeNodesActAsOne(t *testing.T) {
	first, calls := newTill(t, nil)
	second, third := first.serve().anotherNode(), first.anotherNode()
	ana := first.openFor("ana")
	id := wantStatus(t, ana.propose("pay", `{"amount": 1}`), "awaiting_confirmation")
	waited := make(chan reply)
	go func() { waited <- third.call(ana.agent, "GET /v1/actions/"+id+"?wait=60s", "") }()
	wantStatus(t, ana.on(second).confirm(id), "succeeded")
	wantStatus(t, <-waited, "succeeded")
	wantStatus(t, ana.on(third).propose("pay", `{"amount": 1}`), "succeeded")

	first.aval("suspend")
	for _, node := range []*server{first, second, third} {
		wantStatus(t, ana.on(node).propose("balance", `{}`), "suspended")
	}
	first.aval("resume")
	first.call(first.appKey, "DELETE /v1/conversations/"+ana.id, "")
	for _, node := range []*server{first, second, third} {
		if r := ana.on(node).propose("balance", `{}`); r.code != http.StatusUnauthorized {
			t.Errorf("after the revocation: %d %s", r.code, r.body)
		}
	}
	if calls.Load() != 1 {
		t.Errorf("%d calls reached the backend; want 1", calls.Load())
	}
}

func TestTheCatalogueReloadsWhenItsFilesChange(t *testing.T) {
	s, _ := newTill(t, nil)
	ana := s.serve().openFor("ana")
	waiting := wantStatus(t, ana.propose("pay", `{"amount": 50}`), "awaiting_confirmation")
	before := s.readiness("catalog")

	s.rewrite(tillCatalog[:len(tillCatalog)-20])
	s.prints(`not reloaded.*aval\.yaml:\d+:\d+`)
	wantStatus(t, ana.propose("pay", `{"amount": 500}`), "blocked")
	if s.readiness("reload_refused") != true || s.readiness("catalog") != before {
		t.Errorf("readiness: %s", s.call("", "GET /readyz", "").body)
	}

	// A file that matches a glob counts from when it appears.
	include := func(name, text string) {
		folder := filepath.Join(filepath.Dir(s.config), "more")
		testkit.Check(t, os.MkdirAll(folder, 0o700))
		testkit.Check(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	include("a.yaml", "constants: {low: 10}\n")
	s.rewrite(tillCatalog + "include: more/*.yaml\n")
	s.prints(`catalogue reloaded`)
	include("b.yaml", "rules: [{id: low, tools: [pay], when: args.amount > low, then: block}]\n")
	s.prints(`(?s)catalogue reloaded.*catalogue reloaded`)
	wantStatus(t, ana.confirm(waiting), "blocked")
	if s.readiness("reload_refused") != false || strings.Count(s.output.String(), "not reloaded") != 1 {
		t.Error("the refusal was not reported exactly once")
	}
}

func TestNodesWhoseCataloguesDifferAreReported(t *testing.T) {
	first, _ := newTill(t, nil)
	first.flags = []string{"--no-watch"}
	second := first.serve().anotherNode()
	changed := strings.Replace(tillCatalog, "> 100", "> 10", 1)
	first.rewrite(changed)
	second.rewrite(changed)

	testkit.Check(t, first.cmd.Process.Signal(syscall.SIGHUP))
	for _, node := range []*server{first, second} {
		node.prints(`other nodes have another catalogue`)
		if r := node.call("", "GET /readyz", ""); r.code != http.StatusOK || r.fields["catalogs_differ"] != true {
			t.Errorf("readiness: %d %s", r.code, r.body)
		}
	}
	stdout, stderr, code := run(t, nil, append([]string{"nodes"}, first.data...)...)
	if code != 1 || strings.Count(stdout, "127.0.0.1:") != 2 || !strings.Contains(stderr, "different catalogues") {
		t.Errorf("aval nodes: exit %d\n%s%s", code, stdout, stderr)
	}

	testkit.Check(t, second.cmd.Process.Signal(syscall.SIGHUP))
	first.prints(`the same catalogue again`)
	second.stop(syscall.SIGTERM)
	if listed := first.aval("nodes", "--json"); strings.Count(listed, `"name"`) != 1 {
		t.Errorf("after a shutdown: %s", listed)
	}
}

func TestShutdownLetsADispatchedCallFinish(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	s, calls := newTill(t, func(http.ResponseWriter, *http.Request) { close(arrived); <-release })
	ana := s.serve().openFor("ana")
	id := wantStatus(t, ana.propose("pay", `{"amount": 1}`), "awaiting_confirmation")
	confirmed := make(chan reply)
	go func() { confirmed <- ana.confirm(id) }()
	<-arrived
	testkit.Check(t, s.cmd.Process.Signal(syscall.SIGTERM))
	eventually(t, "the listener to close", func() bool {
		resp, err := http.Get(s.url + "/readyz")
		return err != nil || resp.Body.Close() != nil
	})
	close(release)
	wantStatus(t, <-confirmed, "succeeded")
	<-s.exited
	if code := s.cmd.ProcessState.ExitCode(); code != 0 || calls.Load() != 1 {
		t.Errorf("exit %d, after %d calls", code, calls.Load())
	}
	wantStatus(t, s.serve().call(ana.user, "GET /v1/actions/"+id, ""), "succeeded")
}

func TestUnknownActionsAreEndedByAPIAndCommand(t *testing.T) {
	s, calls := newTill(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	ana, staff := s.serve().openFor("ana"), s.aval("keys", "create", "--role", "approver", "--name", "Rui", "--group", "till")
	unknown := func(amount string) string {
		return wantStatus(t, ana.confirm(ana.propose("pay", `{"amount": `+amount+`}`).text("id")), "unknown")
	}
	one, other := unknown("1"), unknown("2")
	const finding = `{"outcome": "failed", "note": "Not in the till."}`
	if r := s.call(ana.agent, "POST /v1/actions/"+one+"/resolve", finding); r.code != http.StatusForbidden {
		t.Errorf("the agent got %d %s", r.code, r.body)
	}
	wantStatus(t, s.call(staff, "POST /v1/actions/"+one+"/resolve", finding), "failed")

	s.aval("resolve", other, "--outcome", "succeeded", "--note", "Line 12 of the till.", "--name", "Rui")
	wantStatus(t, ana.propose("pay", `{"amount": 2}`), "succeeded")
	_, stderr, code := run(t, nil, append([]string{"resolve", other, "--outcome", "failed", "--note", "No."}, s.data...)...)
	if code != 1 || !strings.Contains(stderr, "was left as it is") || calls.Load() != 2 {
		t.Errorf("a second finding: exit %d, %s, after %d calls", code, stderr, calls.Load())
	}
}
