package httpcall

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

func compile(src string) *expr.Expr {
	env, _ := expr.NewEnv(nil, nil)
	x, err := env.Compile(src)
	if err != nil {
		panic(err)
	}
	return x
}

func newScope(t testing.TB, args string) *expr.Scope {
	parsed, err := exact.Parse([]byte(args))
	if err != nil {
		t.Fatal(err)
	}
	subject := &action.Subject{Tenant: "default", UserID: "ines", Locale: "en", Timezone: "UTC"}
	return &expr.Scope{Context: t.Context(), Subject: subject, Args: parsed.(map[string]any)}
}

func serve(t testing.TB, h http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server
}

func connect(t testing.TB, url string, headers map[string]string) *client {
	c := New(&catalog.Backend{Name: "b", Timeout: 10 * time.Second, HTTP: &catalog.HTTPBackend{URL: url, Headers: headers, MaxReply: 1000}})
	t.Cleanup(c.Close)
	return c.(*client)
}

// connectHTTP2 starts a server that speaks HTTP/2, and a client that trusts it.
func connectHTTP2(t *testing.T, h http.HandlerFunc) *client {
	server := httptest.NewUnstartedServer(h)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	c := connect(t, server.URL, nil)
	c.transport.TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	return c
}

// newCall makes a call whose grants are numbered.
func newCall(t testing.TB, effect action.Effect, method, path, body string) backend.Call {
	grants := 0
	return backend.Call{
		Tool:    &catalog.Tool{Effect: effect, Call: &catalog.Call{}},
		Scope:   newScope(t, "{}"),
		Request: action.Request{Method: method, Path: path, Body: body},
		Action:  "act_1",
		Grant:   func(string) (string, error) { grants++; return fmt.Sprint("grant-number-", grants), nil },
	}
}

func describe(o backend.Outcome) string {
	text := map[backend.Kind]string{
		backend.Unknown: "unknown", backend.Succeeded: "succeeded", backend.NotFound: "missing", backend.Failed: "failed",
	}[o.Kind]
	if o.Code != "" {
		text += " " + string(o.Code)
	}
	if o.Result != nil {
		text += " " + string(exact.Marshal(o.Result))
	}
	if o.Say != "" {
		text += ": " + o.Say
	}
	return text
}

func expect(t *testing.T, c *client, call backend.Call, want string) {
	t.Helper()
	if got := describe(c.Send(t.Context(), call)); got != want {
		t.Errorf("%s %s %s: got %q, want %q", call.Tool.Effect, call.Request.Method, call.Request.Path, got, want)
	}
}
