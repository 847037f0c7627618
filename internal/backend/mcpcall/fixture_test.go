package mcpcall_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
)

const overHTTP = `{url: "${SERVER}", headers: {Authorization: Bearer s3cret/s3cret}, max_reply: 100 kB}`

// catalogOn has a read and an effect, both on the server's one tool. Each takes any arguments.
func catalogOn(server string) string {
	return `version: 1
backends: {up: {mcp: ` + server + `}}
tools:
  look:
    purpose: Look.
    effect: read
    risk: low
    data: internal
    owner: it
    input: {type: object, additionalProperties: true}
    call: {backend: up, tool: do/it}
    errors: [{when: 'result == "sold out"', say: None are left.}]
    not_found_when: status == 500 && result == "no such thing"
    returns: all
    rules: [{id: any, then: allow}]
  price:
    {purpose: Price., effect: read, risk: low, data: internal, owner: it, input: {type: object, additionalProperties: true},
     call: {backend: up, tool: do/it}, returns: [id, price],
     rules: [{id: exact, when: result.id == 9007199254740993 && result.price == 19.1, then: allow}]}
  buy:
    purpose: Buy.
    effect: execute
    risk: low
    data: internal
    owner: it
    input: {type: object, additionalProperties: true}
    call: {backend: up, tool: do/it}
    errors: [{when: 'result == "sold out"', say: None are left.}]
    returns: all
    rules: [{id: any, then: allow, reason: It is a test.}, {id: ask, when: has(args.ask), then: confirm}]
    summary: {what: Buy, object: It, consequences: None, undo: None}
`
}

// An upstream is a server of the Go SDK, with one tool that answers with its arguments unless they say otherwise.
type upstream struct {
	*mcp.Server
	calls              atomic.Int64
	arrived, cancelled chan struct{}
	before             func(*mcp.CallToolRequest) *mcp.CallToolResult
}

func newUpstream(description string) *upstream {
	u := &upstream{
		Server:  mcp.NewServer(&mcp.Implementation{Name: "up", Version: "1"}, nil),
		arrived: make(chan struct{}, 1), cancelled: make(chan struct{}, 1),
	}
	u.describe(description)
	return u
}

func (u *upstream) describe(description string) {
	schema := json.RawMessage(`{"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}`)
	u.AddTool(&mcp.Tool{Name: "do/it", Description: description, InputSchema: schema}, u.do)
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func (u *upstream) do(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	u.calls.Add(1)
	if u.before != nil {
		if result := u.before(r); result != nil {
			return result, nil
		}
	}
	var args struct {
		Fail, Text  string
		Hang, Image bool
	}
	_ = json.Unmarshal(r.Params.Arguments, &args)
	if token := r.Params.GetProgressToken(); token != nil {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1, Total: 2})
	}
	result := textResult(cmp.Or(args.Fail, args.Text, string(r.Params.Arguments)))
	switch result.IsError = args.Fail != ""; {
	case args.Hang:
		u.arrived <- struct{}{}
		<-ctx.Done()
		u.cancelled <- struct{}{}
	case args.Image:
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("png")})
		result.StructuredContent = r.Params.Arguments
	}
	return result, nil
}

func (u *upstream) handler(stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return u.Server },
		&mcp.StreamableHTTPOptions{Stateless: stateless, PropagateRequestCancellation: true})
}

// A world is a gate with one conversation.
type world struct {
	*gatetest.World
	conv *gate.Ticket
}

func newWorld(t *testing.T, server string, h http.Handler) world {
	w := gatetest.New(t, catalogOn(server), h)
	return world{w, w.Conversation("ines")}
}

func describe(v *gate.View) string {
	return strings.Join(strings.Fields(fmt.Sprint(v.Status, " ", v.Code, " ", string(v.Result))), " ")
}

// expect proposes a call, and compares its status, code and result.
func (w world) expect(tool, arguments, want string) *gate.View {
	w.T.Helper()
	v := w.Propose(w.conv, tool, arguments)
	if got := describe(v); got != want {
		w.T.Errorf("%s %s: got %q, want %q", tool, arguments, got, want)
	}
	return v
}

// bothRevisions runs a test on a server with sessions, and on one without.
func bothRevisions(t *testing.T, test func(t *testing.T, stateless bool)) {
	t.Run("sessions", func(t *testing.T) { t.Parallel(); test(t, false) })
	t.Run("stateless", func(t *testing.T) { t.Parallel(); test(t, true) })
}
