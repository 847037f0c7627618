package policy_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

const (
	header = `version: 1
locales: [en, fr, pt]
timezone: Europe/Paris
backends:
  shop: {http: {url: "http://127.0.0.1:1"}}
tools:
  lookup:
    purpose: Show an order.
    effect: read
    risk: low
    data: personal
    owner: sales
    input: {type: object, properties: {id: {type: string}}}
    call: {backend: shop, method: GET, path: /orders}
    returns: all
    rules: [{id: open, then: allow}]
  subject:
    purpose: The tool under test.
    risk: low
    data: personal
    owner: sales
    call: {backend: shop, method: POST, path: /orders}
`
	read    = "    effect: read\n"
	execute = "    effect: execute\n"

	anyID      = "    input: {type: object, properties: {id: {}}}\n"
	returnsAll = "    returns: all\n"
	allowed    = "    rules: [{id: open, then: allow}]\n"
	confirmed  = "    rules: [{id: ask, then: confirm}]\n"
	summary    = "    summary: {what: Refund, object: An order, consequences: Money moves., undo: Pay again.}\n"
)

// load returns a tool whose remaining keys, and any top-level ones after them, are in rest.
func load(tb testing.TB, rest string) *catalog.Tool {
	tb.Helper()
	loaded, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": []byte(header + rest)}}, nil)
	if err != nil {
		tb.Fatalf("%v\nin:\n%s", err, rest)
	}
	return loaded.Tools["subject"]
}

func withInput(tb testing.TB, schema string) *catalog.Tool {
	tb.Helper()
	return load(tb, read+returnsAll+allowed+"    input: "+schema+"\n")
}

func scopeOf(tool *catalog.Tool, args map[string]any) *expr.Scope {
	return &expr.Scope{
		Context: context.Background(),
		Subject: &action.Subject{Tenant: "north", UserID: "user-ines", Verified: true, Locale: "fr", Timezone: "Europe/Paris"},
		Tool:    tool.Name,
		Args:    args,
		Now:     time.Date(2027, 1, 7, 8, 30, 0, 0, time.UTC),
		Facts:   tool.Facts,
		World:   outage{},
	}
}

var errOutage = errors.New("the backend is down")

type outage struct{}

func (outage) Read(context.Context, string, map[string]any) (any, error) { return nil, errOutage }
func (outage) History(context.Context, string) ([]any, error)            { return nil, errOutage }

func parse(tb testing.TB, text string) any {
	tb.Helper()
	v, err := exact.Parse([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

func object(tb testing.TB, text string) map[string]any {
	tb.Helper()
	return parse(tb, text).(map[string]any)
}

func written(v any) string { return string(exact.Marshal(v)) }
