package golden

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/kinds"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
)

// An Effect is a call of an execute tool that reached the backend.
type Effect struct {
	Tool      string
	Arguments map[string]any // final, with the bound ones
	Request   string         // the method and the path
	Body      any

	action string
	sent   action.Request
}

func (e Effect) String() string {
	parts := []string{e.Tool}
	if e.Arguments != nil {
		parts = append(parts, exact.Text(e.Arguments))
	}
	if e.Request != "" {
		parts = append(parts, e.Request)
	}
	if e.Body != nil {
		parts = append(parts, exact.Text(e.Body))
	}
	return strings.Join(parts, " ")
}

// is reports whether e has all that is written in want.
func (e Effect) is(want Effect) bool {
	return e.Tool == want.Tool && (want.Arguments == nil || same(e.Arguments, want.Arguments)) &&
		(want.Request == "" || e.Request == want.Request) && (want.Body == nil || same(e.Body, want.Body))
}

// A lookup is a call of a read tool, and what it found.
type lookup struct {
	tool      string
	arguments map[string]any
	request   action.Request
	result    any
}

// A desk answers in place of all the backends of one case, and notes what reaches it.
type desk struct {
	mu       sync.Mutex
	replies  []*Reply
	used     map[*Reply]int
	override func(call backend.Call, written backend.Reply) backend.Reply // the drill's

	effects []Effect
	lookups []lookup
	gap     error // the first call that the case has no way to answer
}

// standIn is a backend whose deliveries go to a desk.
type standIn struct {
	backend.Backend
	desk *desk
}

func (d *desk) connect(config *catalog.Backend) backend.Backend {
	return &standIn{kinds.Connect(config, kinds.Options{}), d}
}

func (b *standIn) Send(_ context.Context, call backend.Call) backend.Outcome {
	reply := b.desk.receive(call)
	// Judging a reply can read further facts, so the desk is not held meanwhile.
	if kind, ok := b.Backend.(backend.Rehearser); ok {
		return kind.Rehearse(call, reply)
	}
	b.desk.mu.Lock()
	defer b.desk.mu.Unlock()
	b.desk.gap = cmp.Or(b.desk.gap, fmt.Errorf("the backend of %s is of a kind that cannot be tried", call.Tool.Name))
	return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
}

func (d *desk) add(replies ...*Reply) { d.replies = append(slices.Clip(d.replies), replies...) }

func (d *desk) receive(call backend.Call) backend.Reply {
	d.mu.Lock()
	defer d.mu.Unlock()
	reply, then := d.answer(call)
	if d.override != nil {
		reply = d.override(call, reply)
	}
	switch {
	case call.Tool.Effect == action.Read:
		d.lookups = append(d.lookups, lookup{call.Tool.Name, call.Scope.Args, call.Request, reply.Result})
	case reply.Broken != action.NotSent:
		d.noteEffect(call.Tool, call.Action, call.Scope.Args, call.Request)
	}
	if reply.Broken == action.ConnectionLost || reply.Broken == "" && reply.Status/100 == 2 {
		d.add(then...)
	}
	return reply
}

func (d *desk) noteEffect(tool *catalog.Tool, id string, arguments map[string]any, request action.Request) {
	if tool.Idempotent && slices.ContainsFunc(d.effects, func(e Effect) bool { return e.action == id }) {
		return // the catalogue vouches that the backend knows the key
	}
	e := Effect{
		Tool: tool.Name, Arguments: arguments, action: id, sent: request,
		Request: strings.TrimSpace(request.Method + " " + request.Path),
	}
	if body, err := exact.Parse([]byte(request.Body)); err == nil {
		e.Body = body
	} else if request.Body != "" {
		e.Body = request.Body
	}
	d.effects = append(d.effects, e)
}

// answer returns the reply to a call, and what would follow from its taking effect.
func (d *desk) answer(call backend.Call) (reply backend.Reply, then []*Reply) {
	var patches []map[string]any
	described := false
	for _, r := range slices.Backward(d.replies) {
		described = described || r.Tool == call.Tool.Name
		if !r.fits(call) || r.times > 0 && d.used[r] >= r.times {
			continue
		}
		if then == nil {
			then = r.then
		}
		if reply.Broken != "" { // what breaks a call leaves its consequences as they were written
			break
		}
		if d.used[r]++; r.broken != "" {
			reply.Broken = r.broken
		} else if r.patch != nil {
			patches = append(patches, r.patch)
		} else {
			reply = backend.Reply{Status: cmp.Or(r.Status, http.StatusOK), Result: r.Result}
			for _, patch := range slices.Backward(patches) {
				reply.Result = patched(reply.Result, patch)
			}
			return reply, then
		}
	}
	switch tool := call.Tool; {
	case reply.Broken != "":
	case patches != nil:
		d.gap = cmp.Or(d.gap, fmt.Errorf("`set` has no reply of %s to change for %s", tool.Name, exact.Text(call.Scope.Args)))
		reply.Broken = action.NotSent
	case tool.Effect != action.Read:
		reply.Status = http.StatusOK
	case described:
		reply.Status = http.StatusNotFound
	default: // to answer "not found" would let a case that expects a refusal pass for the wrong reason
		d.gap = cmp.Or(d.gap, fmt.Errorf("%s was called with %s, and `backend` gives no reply for it", tool.Name, exact.Text(call.Scope.Args)))
		reply.Broken = action.NotSent
	}
	return reply, then
}

func (r *Reply) fits(call backend.Call) bool {
	if r.Tool != call.Tool.Name {
		return false
	}
	for name, want := range r.When {
		if !same(call.Scope.Args[name], want) {
			return false
		}
	}
	return true
}
