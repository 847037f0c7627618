package mcpserver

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

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/mcpwire"
	"github.com/aval-gateway/aval/internal/testkit"
)

const shopCatalog = `version: 1
backends: {shop: {http: {url: "${SHOP}", timeout: 2m}}}
tools:
  get_order:
    {purpose: Show an order., effect: read, risk: low, data: personal, owner: shop, public: true,
     input: {type: object, required: [id], properties: {id: {type: string}, region: {type: string, x-mcp-header: Region}}},
     call: {backend: shop, method: GET, path: "/orders/{id}"}, returns: [id, price],
     rules: [{id: own, when: result.owner == user.id, then: allow}]}
  get_ledger:
    {purpose: For rules., effect: read, risk: low, data: internal, owner: shop, internal: true, input: {type: object},
     call: {backend: shop, method: GET, path: /ledger}, returns: all, rules: [{id: any, then: allow}]}
  refund:
    purpose: Refund an order.
    effect: execute
    risk: medium
    data: personal
    owner: shop
    input: {type: object, required: [amount], properties: {amount: {type: number}, note: {type: string}}}
    bind: {customer: user.id}
    rules:
      - {id: small, when: args.amount == 1, then: allow, reason: It is small.}
      - {id: ask, when: args.amount > 1 && args.amount < 500, then: confirm}
      - {id: large, when: args.amount >= 500, then: approve, by: finance}
    summary: {what: Refund, object: "{{ args.amount }} euros", consequences: Money leaves., undo: It cannot be undone.}
    call: {backend: shop, method: POST, path: /refunds}
    returns: [paid]
`

// A shop is two nodes behind a balancer that never sends two requests in a row to the same one.
type shop struct {
	*gatetest.World
	t       *testing.T
	url     string
	nodes   []*Server
	refunds atomic.Int64
	arrived chan struct{} // a request that says "slow" has come
	left    chan struct{} // and was cancelled
	release chan struct{}
}

func newShop(t *testing.T, nodes int, patience time.Duration) *shop {
	s := &shop{t: t, arrived: make(chan struct{}, 1), left: make(chan struct{}, 1), release: make(chan struct{})}
	s.World = gatetest.New(t, shopCatalog, http.HandlerFunc(s.serveBackend))
	for w := s.World; len(s.nodes) < nodes; {
		if len(s.nodes) > 0 {
			w = w.Node(shopCatalog)
		}
		s.nodes = append(s.nodes, &Server{
			Gate: w.Gate, Store: w.Store, PublicURL: "https://aval.example", Log: slog.Default(), Patience: patience,
		})
	}
	var turn atomic.Int64
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.nodes[int(turn.Add(1))%nodes].serveHTTP(w, r)
	}))
	t.Cleanup(balancer.Close)
	s.url = balancer.URL
	return s
}

func (s *shop) serveBackend(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if strings.Contains(r.URL.Path+string(body), "slow") {
		s.arrived <- struct{}{}
		select {
		case <-s.release:
		case <-r.Context().Done():
			s.left <- struct{}{}
			return
		}
	}
	switch r.URL.Path {
	case "/refunds":
		s.refunds.Add(1)
		fmt.Fprintf(w, `{"paid": %s}`, body)
	case "/orders/none":
		http.NotFound(w, r)
	default:
		fmt.Fprint(w, `{"id": 9007199254740993, "price": 19.10, "owner": "ines"}`)
	}
}

func (s *shop) trusted() *gate.Ticket {
	return s.Open(gate.Opening{User: &gate.User{ID: "ines"}, TrustedClient: true})
}

// An answer is an HTTP reply.
type answer struct {
	status int
	body   string
	json   any
}

func (a answer) text(path ...string) string { return exact.Text(mcpwire.At[any](a.json, path...)) }
func (a answer) action(key string) string   { return a.text("result", "_meta", MetaAction, key) }

// post sends a body with headers, which are pairs of name and value.
func (s *shop) post(token, body string, headers ...string) answer {
	req, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+token)
	req.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		s.t.Error(err)
		return answer{}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	parsed, _ := exact.Parse(text)
	return answer{resp.StatusCode, string(text), parsed}
}

func (s *shop) call(conv *gate.Ticket, tool, arguments string) answer {
	return s.post(conv.AgentToken,
		fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments))
}

// callStateless makes a call in the newest revision, from a client that has forms. params are added to its name.
func (s *shop) callStateless(conv *gate.Ticket, tool, params string, headers ...string) answer {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, %s,
		"_meta": {%q: %q, %q: {"elicitation": {}}}}}`, tool, params, mcpwire.MetaRevision, mcpwire.Stateless, mcpwire.MetaCapabilities)
	return s.post(conv.AgentToken, body, append([]string{
		mcpwire.HeaderRevision, mcpwire.Stateless, mcpwire.HeaderMethod, "tools/call", mcpwire.HeaderName, tool,
	}, headers...)...)
}

func (s *shop) want(a answer, status string, refunds int64) string {
	s.t.Helper()
	if a.action("status") != status || s.refunds.Load() != refunds {
		s.t.Fatalf("got %s and %d refunds; want %s and %d", a.body, s.refunds.Load(), status, refunds)
	}
	return a.action("id")
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

// connect returns the Go SDK's client.
func (s *shop) connect(conv *gate.Ticket, revision string, opts *mcp.ClientOptions) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: bearer(conv.AgentToken)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, opts).
		Connect(s.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	testkit.Check(s.t, err)
	s.t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		s.t.Fatalf("asked for %s and got %s", revision, got)
	}
	return session
}

// said returns all the text of a call's result.
func said(t *testing.T, session *mcp.ClientSession, tool string, arguments object) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	testkit.Check(t, err)
	var all string
	for _, block := range result.Content {
		all += block.(*mcp.TextContent).Text
	}
	return all
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in: %s", part, text)
		}
	}
}
