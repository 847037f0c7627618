package mcpcall_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

func TestResultsAndErrors(t *testing.T) {
	bothRevisions(t, func(t *testing.T, stateless bool) {
		u := newUpstream("Does it.")
		w := newWorld(t, overHTTP, u.handler(stateless))
		const digits = `{"id":9007199254740993,"price":19.10}`
		w.expect("buy", digits, "succeeded "+digits)
		w.expect("price", `{"id": 9007199254740992, "price": 19.10}`, "blocked not_found")
		if v := w.expect("price", `{"id": 9007199254740993, "price": 19.10, "image": true}`, "succeeded "+digits); v.Content != nil {
			t.Errorf("a list of fields let through %s", v.Content)
		}
		v := w.expect("look", `{"image": true, "region": " Évora"}`, `succeeded {"image":true,"region":" Évora"}`)
		if !strings.Contains(string(v.Content), `{"data":"cG5n","mimeType":"image/png","type":"image"}`) || v.Unstructured {
			t.Errorf("the content is %s", v.Content)
		}
		w.expect("look", `{"text": "sold out"}`, `succeeded "sold out"`)
		w.expect("look", `{"fail": "no such thing"}`, "blocked not_found")
		w.expect("look", `{"fail": "table users is locked"}`, "failed backend_error")
		if v := w.expect("buy", `{"fail": "sold out"}`, "failed backend_refused"); !strings.Contains(v.Message, "None are left.") {
			t.Errorf("told %q", v.Message)
		}
		if v := w.expect("buy", `{"fail": "table users is locked"}`, "unknown backend_error"); strings.Contains(v.Message+string(v.Content), "users") {
			t.Errorf("told %q", v.Message)
		}
		v = w.expect("look", `{"text": "[\"s3cret/s3cret\", \"s3cret\\/s3cret\"]"}`, `succeeded ["[removed]","[removed]"]`)
		if strings.Contains(string(v.Content), "s3cret") || u.calls.Load() != 10 {
			t.Errorf("after %d calls, the content is %s", u.calls.Load(), v.Content)
		}
	})
}

func verifierOf(t *testing.T, w *gatetest.World) *grant.Verifier {
	keys := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		_, _ = out.Write(grant.KeySet(w.Store.Keys.GrantKeys()))
	}))
	t.Cleanup(keys.Close)
	return grant.NewVerifier(grant.Config{KeysURL: keys.URL, Audience: "up", Now: w.Clock.Now})
}

func TestEachCallIsOneRequestWithItsGrant(t *testing.T) {
	bothRevisions(t, func(t *testing.T, stateless bool) {
		var guarded atomic.Value
		var forUser, lists atomic.Int64
		w := newWorld(t, overHTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			guarded.Load().(http.Handler).ServeHTTP(w, r)
		}))
		server := newUpstream("Does it.").handler(stateless)
		guarded.Store(verifierOf(t, w.World).Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if claims, _ := grant.FromContext(r.Context()); claims.User == "ines" {
				forUser.Add(1)
			} else {
				lists.Add(1)
			}
			server.ServeHTTP(w, r)
		})))
		for i := range 20 {
			w.expect([]string{"look", "buy"}[i%2], fmt.Sprintf(`{"n":%d}`, i), fmt.Sprintf(`succeeded {"n":%d}`, i))
		}
		if forUser.Load() != 20 || lists.Load() > 6 {
			t.Errorf("%d requests for the user, and %d others", forUser.Load(), lists.Load())
		}
	})
}

// swappable is a server that can be restarted at its address.
type swappable struct{ atomic.Pointer[http.Handler] }

func (s *swappable) ServeHTTP(w http.ResponseWriter, r *http.Request) { (*s.Load()).ServeHTTP(w, r) }
func (s *swappable) start(h http.Handler) *swappable                  { s.Store(&h); return s }

func TestARestartedServerGetsEachCallOnce(t *testing.T) {
	u := newUpstream("Does it.")
	server := new(swappable).start(u.handler(false))
	w := newWorld(t, overHTTP, server)
	for i, tool := range []string{"look", "look", "buy"} {
		w.expect(tool, "{}", "succeeded {}")
		if server.start(u.handler(false)); u.calls.Load() != int64(i+1) {
			t.Errorf("%d calls after %d", u.calls.Load(), i+1)
		}
	}
	changed := newUpstream("Does something else.")
	server.start(changed.handler(false))
	if w.expect("buy", `{"n": 2}`, "failed drifted"); changed.calls.Load() != 0 {
		t.Error("a tool that changed in the restart was called")
	}
}

func passesProgress(w world) {
	var heard []backend.Progress
	w.Must(w.Gate.Propose(w.T.Context(), w.As(w.conv.AgentToken), gate.Proposal{
		Tool: "look", Progress: func(p backend.Progress) { heard = append(heard, p) },
	}))
	if len(heard) != 1 || heard[0] != (backend.Progress{Done: "1", Total: "2"}) {
		w.T.Errorf("heard %v", heard)
	}
}

func TestProgressAndCancellationPassThrough(t *testing.T) {
	bothRevisions(t, func(t *testing.T, stateless bool) {
		u := newUpstream("Does it.")
		w := newWorld(t, overHTTP, u.handler(stateless))
		passesProgress(w)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-u.arrived; cancel() }()
		v := w.Must(w.Gate.Propose(ctx, w.As(w.conv.AgentToken), gate.Proposal{Tool: "look", Arguments: `{"hang": true}`}))
		if <-u.cancelled; describe(v) != "failed interrupted" {
			t.Error(describe(v))
		}
	})
}

// scripted is a server whose reply to a call is the argument of that name, with ID standing for the request's id.
func scripted(calls *atomic.Int64) http.HandlerFunc {
	var rest atomic.Value
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m, _ := mcpwire.Parse(body)
		arg := func(name string) string {
			return strings.ReplaceAll(mcpwire.At[string](m.Params, "arguments", name), "ID", `"jsonrpc":"2.0","id":`+exact.Text(m.ID))
		}
		switch {
		case m.Method == "initialize":
			_, _ = w.Write(mcpwire.Response(m.ID, []byte(`{"protocolVersion": "2025-11-25"}`)))
		case m.Method == "tools/list" && m.Params["cursor"] == nil:
			_, _ = w.Write(mcpwire.Response(m.ID, []byte(`{"tools": [7, {}], "nextCursor": "2"}`)))
		case m.Method == "tools/list":
			_, _ = w.Write(mcpwire.Response(m.ID, []byte(`{"tools": [{"name": "do/it"}]}`)))
		case r.Header.Get("Last-Event-ID") == "7":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, rest.Load())
		case m.Method == "tools/call":
			calls.Add(1)
			rest.Store(arg("rest"))
			if arg("status") == "drop" {
				panic(http.ErrAbortHandler)
			}
			if arg("events") != "" {
				w.Header().Set("Content-Type", "text/event-stream")
			}
			status, _ := strconv.Atoi(cmp.Or(arg("status"), "200"))
			w.WriteHeader(status)
			fmt.Fprint(w, arg("reply"), arg("events"), strings.Repeat(arg("pad"), 200_000))
		}
	}
}

func TestOnlyCertaintyIsFailure(t *testing.T) {
	var calls atomic.Int64
	w := newWorld(t, overHTTP, scripted(&calls))
	const ok = `\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"1\"}]}}`
	for _, c := range []struct{ arguments, want string }{
		{`"reply": "{ID,` + ok + `"`, "succeeded 1"},
		{`"events": ": hello\r\n\r\ndata:\r\n\r\ndata: {ID,\r\ndata: ` + ok + `\r\n\r\n"`, "succeeded 1"},
		{`"events": "id: 7\nretry: 1\ndata:\n\n", "rest": "data: {ID,` + ok + `\n\n"`, "succeeded 1"},
		{`"events": "data: {ID,"`, "unknown connection_lost"},
		{`"events": "data: ", "pad": "x"`, "unknown reply_too_large"},
		{`"pad": "x"`, "unknown reply_too_large"},
		{`"status": "drop"`, "unknown connection_lost"},
		{`"reply": "<html>"`, "unknown reply_unreadable"},
		{`"status": "202"`, "unknown reply_unreadable"},
		{`"reply": "{\"jsonrpc\":\"2.0\",\"id\":0,` + ok + `"`, "unknown reply_unreadable"},
		{`"reply": "{ID,\"result\":{}}"`, "unknown reply_unreadable"},
		{`"reply": "{ID,\"result\":{\"content\":[1]}}"`, "unknown reply_unreadable"},
		{`"reply": "{ID,\"result\":{\"content\":[],\"isError\":\"yes\"}}"`, "unknown reply_unreadable"},
		{`"reply": "{ID,\"result\":{\"resultType\":\"input_required\"}}"`, "unknown input_required"},
		{`"reply": "{ID,\"error\":{\"code\":-32602}}", "status": "400"`, "unknown backend_error"},
		{`"reply": "{ID,\"error\":{\"code\":-32603,\"message\":\"sold out\"}}"`, "failed backend_refused"},
		{`"reply": "{ID,\"error\":{\"code\":-32601}}"`, "failed backend_refused"},
		{`"reply": "{ID,\"error\":{\"code\":-32021,\"data\":{\"requiredCapabilities\":{\"roots\":{},\"sampling\":{}}}}}"`, "unknown needs_sampling"},
		{`"status": "401"`, "failed backend_refused"},
		{`"status": "409"`, "unknown backend_error"},
		{`"status": "502"`, "unknown backend_error"},
		{`"status": "307"`, "unknown redirected"},
	} {
		calls.Store(0)
		if w.expect("buy", "{"+c.arguments+"}", c.want); calls.Load() != 1 {
			t.Errorf("%s was sent %d times", c.arguments, calls.Load())
		}
	}
	w.expect("look", `{"status": "404"}`, "failed not_sent") // it is not the tool that found nothing
}

func TestAServerThatMakesNoSenseSuspendsItsTools(t *testing.T) {
	for name, h := range map[string]http.HandlerFunc{
		"nonsense": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"silence":  func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body); <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, `{url: "${SERVER}", timeout: 100ms}`, h)
			w.expect("look", "{}", "suspended check_failed")
			w.expect("buy", "{}", "suspended check_failed")
		})
	}
}
