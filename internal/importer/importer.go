// Package importer writes a first catalogue from what a system says of itself: an MCP server's tools, an OpenAPI
// document, or a model's function definitions.
//
// All of that is a claim. It can suggest that a tool only reads, but only the [Options], which a person chose, can open
// a tool. Its text stays text. A catalogue is returned only once it has loaded.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/schema"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

type object = schema.Object

// Options are a person's choices. The zero value imports everything, and opens nothing.
type Options struct {
	Backend string // the backend's name, which also starts the names of its variables
	Prefix  string // for each tool's name
	Owner   string

	// Only, Except and Read hold names, the source's or the tool's, or paths, in which * and ? are wildcards.
	Only, Except  []string
	Tags, Methods []string

	Read       []string // the tools that the person classes as reads, and opens to every verified user
	AllowReads bool     // opens, likewise, all that the source calls reads
	ConfirmAll bool     // heeds no claim: every tool but those of Read asks for confirmation
}

// A Result is a catalogue that loads, and an account of it.
type Result struct {
	Text    []byte
	Tools   []string // the names of all that it holds
	Closed  []string // of those, the reads that no rule permits yet
	Skipped []Skip
}

// A Skip is an operation that was chosen, but could not be converted.
type Skip struct{ Operation, Reason string }

// ErrNothing means that no tool came of an import. The Result beside it says what was skipped.
var ErrNothing = errors.New("no operation could be converted")

// An operation is one thing that a source offers.
type operation struct {
	id           string // the source's name for it
	method, path string
	tags         []string
	convert      func() (*tool, error) // called only if it is chosen
	name         string                // set by giveNames
}

func (op *operation) label() string {
	if route := op.method + " " + op.path; op.path != "" {
		return fmt.Sprintf("%s (%s)", op.id, route)
	}
	return op.id
}

// A tool is a converted operation.
type tool struct {
	*operation
	purpose, what string
	object        string // a template
	claim         string // why it seems only to read, or ""
	destructive   bool
	input         object
	backend       *backendEntry
	call          object
	notes         []string
	reads, open   bool
}

// A backendEntry is one entry of `backends`. Its settings hold ${VARIABLES}, so any text of the source is escaped.
type backendEntry struct {
	name     string
	settings object
}

func build(source string, operations []*operation, opts Options) (*Result, error) {
	giveNames(operations, opts.Prefix)
	chosen, err := choose(operations, opts)
	if err != nil {
		return nil, err
	}
	r, classed := &Result{}, patterns(opts.Read)
	var tools []*tool
	for _, op := range chosen {
		t, err := op.convert()
		if err != nil {
			r.skip(op, err.Error())
			continue
		}
		claimed := t.claim != "" && !opts.ConfirmAll
		t.operation, t.open = op, classed.match(op) || claimed && opts.AllowReads
		t.reads = t.open || claimed
		tools = append(tools, t)
	}
	return r, r.settle(source, tools, cmp.Or(opts.Owner, "unassigned"))
}

func (r *Result) skip(op *operation, reason string) {
	r.Skipped = append(r.Skipped, Skip{oneLine(op.label()), oneLine(reason)})
}

// settle writes the catalogue, and leaves out the tools that the loader refuses until it loads.
func (r *Result) settle(source string, tools []*tool, owner string) error {
	for len(tools) > 0 {
		text, starts := write(source, tools, r.Skipped, owner)
		if len(text) > yamlfile.MaxSize {
			return fmt.Errorf("%d tools are too many for one catalogue file: choose some with --only or --tag", len(tools))
		}
		_, err := load(text, nil)
		if err == nil {
			r.keep(text, tools)
			return nil
		}
		problems, _ := errors.AsType[catalog.Problems](err)
		if len(problems) == 0 || problems[0].Line < starts[0] {
			return unusable(err)
		}
		for _, p := range problems {
			after, _ := slices.BinarySearch(starts, p.Line+1)
			if t := tools[after-1]; t != nil {
				r.skip(t.operation, p.Message)
				tools[after-1] = nil
			}
		}
		tools = slices.DeleteFunc(tools, func(t *tool) bool { return t == nil })
	}
	return ErrNothing
}

func (r *Result) keep(text []byte, tools []*tool) {
	r.Text = text
	for _, t := range tools {
		if r.Tools = append(r.Tools, t.name); t.reads && !t.open {
			r.Closed = append(r.Closed, t.name)
		}
	}
}

func load(text []byte, env catalog.Env) (*catalog.Catalog, error) {
	return catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": text}}, env)
}

// unusable tells a problem without its place, which is in a file that nobody will see.
func unusable(err error) error {
	if problems, ok := errors.AsType[catalog.Problems](err); ok {
		return fmt.Errorf("the backend cannot be used: %s", problems[0].Message)
	}
	return err
}

// choose refuses a choice that matches nothing: a misspelt --except would import what was meant to stay out.
func choose(operations []*operation, opts Options) ([]*operation, error) {
	if len(operations) == 0 {
		return nil, errors.New("the source offers no operation")
	}
	for _, text := range slices.Concat(opts.Only, opts.Except, opts.Read) {
		if !slices.ContainsFunc(operations, patterns([]string{text}).match) {
			return nil, fmt.Errorf("no operation matches %q", text)
		}
	}
	for _, tag := range opts.Tags {
		if !slices.ContainsFunc(operations, func(op *operation) bool { return overlap(op.tags, []string{tag}) }) {
			return nil, fmt.Errorf("no operation has the tag %q", tag)
		}
	}
	only, except := patterns(opts.Only), patterns(opts.Except)
	chosen := slices.DeleteFunc(slices.Clone(operations), func(op *operation) bool {
		return except.match(op) || len(only) > 0 && !only.match(op) ||
			len(opts.Tags) > 0 && !overlap(op.tags, opts.Tags) ||
			len(opts.Methods) > 0 && !overlap([]string{op.method}, opts.Methods)
	})
	if len(chosen) == 0 {
		return nil, errors.New("no operation meets all the choices")
	}
	return chosen, nil
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool { return strings.EqualFold(x, y) })
	})
}

type globs []*regexp.Regexp

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func patterns(texts []string) (g globs) {
	for _, text := range texts {
		g = append(g, regexp.MustCompile("^"+wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(text, "?")))+"$"))
	}
	return g
}

func (g globs) match(op *operation) bool {
	return slices.ContainsFunc(g, func(p *regexp.Regexp) bool {
		return p.MatchString(op.id) || p.MatchString(op.name) || op.path != "" && p.MatchString(op.path)
	})
}
