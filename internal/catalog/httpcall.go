package catalog

import (
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

var (
	httpCallKeys = []string{"method", "path", "query", "headers", "body"}
	methods      = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
	placeholder  = regexp.MustCompile(`\{([^{}/]+)\}`)
	notInPath    = regexp.MustCompile(`[{}?#\\\s\x00-\x1f\x7f]|%($|[^[:xdigit:]]|.$|.[^[:xdigit:]])|/\.\.?(/|$)`)
)

func (d *draft) readHTTPCall(f yamlfile.Fields) {
	call := d.tool.Call
	call.Method = choose(f, "method", methods...)
	if d.tool.Effect == action.Read && call.Method != http.MethodGet && call.Method != http.MethodPost && call.Method != "" {
		f.Get("method").Errorf("a read tool cannot send %s", call.Method).
			Hintf("a tool that changes something is `effect: execute`")
	}
	if call.Method == http.MethodGet {
		f.Refuse("cannot be sent with GET", "body")
	}
	call.Path = d.readPath(f.Need("path", `write it like "/bookings/{id}"`))
	call.Query = d.values(f.Get("query"), f.Get("query").Pairs(), d.sending())
	call.Headers = d.values(f.Get("headers"), d.callHeaders(f.Get("headers")), d.sending())
	call.Body = d.structure(f.Get("body"), d.sending())
}

// callHeaders refuses to let an expression replace one of the backend's credentials.
func (d *draft) callHeaders(n *yamlfile.Node) iter.Seq2[string, *yamlfile.Node] {
	return func(yield func(string, *yamlfile.Node) bool) {
		backend := d.tool.Call.Backend
		taken := sortedKeys(backend.HTTP.Headers)
		for name, value := range headers(n) {
			if slices.ContainsFunc(taken, func(own string) bool { return strings.EqualFold(own, name) }) {
				value.Key().Errorf("the backend %q already sets the header %s", backend.Name, name).
					Hintf("remove one of them")
			} else if !yield(name, value) {
				return
			}
		}
	}
}

func (d *draft) readPath(n *yamlfile.Node) string {
	path := n.Text()
	if path == "" {
		return ""
	}
	if path[0] != '/' {
		n.Errorf("`path` must start with /").Hintf("it is added to the backend's `url`")
		return path
	}
	blanked := placeholder.ReplaceAllStringFunc(path, func(p string) string { return strings.Repeat("_", len(p)) })
	if m := notInPath.FindStringIndex(blanked); m != nil {
		n.ErrorAt(runesBefore(path, m[0]), "`path` cannot hold %q", path[m[0]:m[1]]).
			Hintf("write an argument as {name}, a query under `query`, and other characters like %%20")
		return path
	}
	for _, m := range placeholder.FindAllStringSubmatchIndex(path, -1) {
		name, offset, schema := path[m[2]:m[3]], runesBefore(path, m[2]), d.tool.Schema
		if _, bound := d.tool.Bind[name]; bound || schema == nil || slices.Contains(required(schema), name) {
			continue
		}
		if found, known := follow(schema, []string{name}); found == 0 {
			n.ErrorAt(offset, "unknown argument %q", name).
				Suggest(name, "the arguments", append(known, sortedKeys(d.tool.Bind)...))
		} else if !hasDefault(schema, name) {
			n.ErrorAt(offset, "the path needs %q, which is optional", name).
				Hintf("list it under `required`, or give it a `default`")
		}
	}
	return path
}

// structure compiles an expression, or maps and lists of expressions, into one.
func (r *reader) structure(n *yamlfile.Node, at place) *expr.Expr {
	if n.Takes(structureForm); !n.IsMap() && !n.IsList() {
		return r.value(n, at)
	}
	source, ok := r.structureSource(n, at)
	if !ok {
		return nil
	}
	c := r.compileSource(source, asValue)
	if c.mistake != nil {
		n.Errorf("%s", c.mistake.Message).Hint = c.mistake.Hint
	}
	return c.expr
}

// structureSource compiles each part by itself too, so that its mistakes are reported in their place.
func (r *reader) structureSource(n *yamlfile.Node, at place) (source string, ok bool) {
	var parts []string
	ok = true
	add := func(prefix string, n *yamlfile.Node) {
		part, partOK := r.structureSource(n, at)
		parts, ok = append(parts, prefix+part), ok && partOK
	}
	switch {
	case n.IsMap():
		for name, value := range n.Pairs() {
			add(strconv.Quote(name)+": ", value)
		}
		return "{" + strings.Join(parts, ", ") + "}", ok
	case n.IsList():
		for _, item := range n.List() {
			add("", item)
		}
		return "[" + strings.Join(parts, ", ") + "]", ok
	}
	return "(" + n.Text() + "\n)", r.value(n, at) != nil // the line break ends any comment
}
