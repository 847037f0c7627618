package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Call says how a tool reaches its backend.
type Call struct {
	Backend       *Backend
	Method        string
	Path          string                // with {argument} placeholders
	Query         map[string]*expr.Expr // nil unless overridden
	Headers       map[string]*expr.Expr
	Body          *expr.Expr // nil unless overridden; of an MCP or runner call, its arguments
	Tool          string     // of an MCP or runner call: the backend's name for the tool
	Pin           string     // of an MCP call: the digest of that tool's definition, if the catalogue fixes it
	SucceededWhen *expr.Expr
	NotFoundWhen  *expr.Expr
	Errors        []Refusal

	BuiltIn     BuiltIn // empty unless the backend is `sources` or `mail`
	Unvalidated bool    // a search or read also gives the sheets that are not validated
}

// A Refusal is a reply which proves that nothing happened, and the words to tell it in.
type Refusal struct {
	Status int        // 0 for any
	When   *expr.Expr // nil for always
	Say    Words
}

// replyKeys judge a reply. They can be written in the call or beside it.
var replyKeys = []string{"succeeded_when", "not_found_when", "errors"}

func (d *draft) readCall() {
	n := d.fields.Get("call")
	if d.tool.Effect == action.Read || d.tool.Effect == action.Execute {
		n = d.fields.Need("call", `write it like {backend: booking, method: GET, path: "/bookings/{id}"}`)
	}
	if n == nil {
		return
	}
	call := &Call{Backend: d.Backends[n.At("backend").Text()]}
	d.tool.Call = call
	kind, known := backendKind{}, false
	if call.Backend != nil {
		kind, known = backendKinds[call.Backend.kind]
	}
	if !known {
		for _, name := range sortedKeys(backendKinds) {
			kind.callKeys = append(kind.callKeys, backendKinds[name].callKeys...)
		}
	}
	f := n.Fields(slices.Concat([]string{"backend"}, kind.callKeys, replyKeys)...)
	if name := f.Need("backend", "name one of the `backends`").Text(); name != "" && d.Backends[name] == nil {
		p := f.Get("backend").Errorf("unknown backend %q", name)
		p.Hintf("define it under `backends`")
		p.Suggest(name, "the backends", sortedKeys(d.Backends))
	}
	if known {
		kind.readCall(d, f)
	}
	if call.BuiltIn != "" {
		f.Refuse("is for Aval to define on a built-in tool", replyKeys...)
	}
	d.readReply(f)
}

// sending is the place of an expression whose value goes to the backend.
func (d *draft) sending() place {
	return place{name: "a call", hashed: d.tool.Effect == action.Execute, whenRead: true}
}

func (d *draft) readReply(f yamlfile.Fields) {
	if d.tool.Effect == action.Execute {
		f.Refuse("means nothing on an execute tool", "not_found_when")
		d.fields.Refuse("means nothing on an execute tool", "not_found_when")
	}
	get := func(key string) *yamlfile.Node {
		if f.Get(key) != nil {
			d.fields.Refuse("is also in `call`", key)
		}
		return cmp.Or(f.Get(key), d.fields.Get(key))
	}
	call, at := d.tool.Call, place{result: true, whenRead: true}
	call.SucceededWhen = d.condition(get("succeeded_when"), at)
	call.NotFoundWhen = d.condition(get("not_found_when"), at)
	refusals := get("errors")
	if !refusals.IsList() {
		for _, say := range refusals.Pairs() {
			call.Errors = append(call.Errors, Refusal{Status: d.readStatus(say.Key()), Say: d.words(say, at)})
		}
		return
	}
	for _, n := range refusals.List() {
		f := n.Fields("status", "when", "say")
		if f.Get("when") == nil {
			f.Need("status", "give the refusal a `status`, a `when`, or both")
		}
		call.Errors = append(call.Errors, Refusal{
			Status: d.readStatus(f.Get("status")),
			When:   d.condition(f.Get("when"), at),
			Say:    d.words(f.Need("say", "write what the model is told"), at),
		})
	}
}

func (d *draft) readStatus(n *yamlfile.Node) int {
	if b := d.tool.Call.Backend; b != nil && b.MCP != nil {
		return readMCPStatus(n)
	}
	text := n.Text()
	status, err := strconv.Atoi(text)
	switch {
	case text == "":
	case err == nil && status/100 == 2:
		n.Errorf("a %d reply never proves that nothing happened", status).Hintf("use `succeeded_when` to judge it")
	case err != nil || status < 300 || status > 599:
		n.Errorf("%q is not the status of a refusal", text).Hintf("write one number from 300 to 599")
	}
	return status
}
