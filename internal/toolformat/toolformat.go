// Package toolformat lists tools as each model provider wants them. What a provider cannot take as a schema is told in
// a description. A listing only guides the model: arguments are always checked against the catalogue's own schema.
package toolformat

import (
	"bytes"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/schema"
)

type object = schema.Object

// A Format is one provider's way to list tools.
type Format struct {
	Name   string
	Strict bool // ask the provider to hold the model to the schema, for each tool where it can
}

// Names are those of the formats, and StrictNames of those that have a strict mode.
var (
	Names       = []string{"openai", "openai-responses", "anthropic", "gemini", "mcp"}
	StrictNames = Names[:3]
)

// A Lister writes each tool once for a catalogue. The zero value is ready, and safe for concurrent use.
type Lister struct{ shelf atomic.Pointer[shelf] }

type shelf struct {
	catalog *catalog.Catalog
	entries sync.Map // key → *entry
}

// A key has the words rather than the locale, of which there can be any number.
type key struct {
	tool    *catalog.Tool
	purpose string
	repeat  string
	format  Format
}

type entry struct {
	json []byte
	cost cost
}

// List returns the JSON array that a request to the provider takes as its tools.
func (l *Lister) List(cat *catalog.Catalog, tools []*catalog.Tool, locale string, f Format) []byte {
	s := l.shelf.Load()
	if s == nil || s.catalog != cat {
		s = &shelf{catalog: cat}
		l.shelf.Store(s)
	}
	opening, closing := "[", "]"
	if f.Name == "gemini" && len(tools) > 0 {
		opening, closing = `[{"functionDeclarations":[`, "]}]"
	}
	entries, left := make([][]byte, len(tools)), anthropicAllowance
	repeat := i18n.Say(locale, "action.repeat_argument")
	for i, tool := range tools {
		e := s.entry(tool, locale, repeat, f)
		if !left.spend(e.cost) {
			e = s.entry(tool, locale, repeat, Format{Name: f.Name})
		}
		entries[i] = e.json
	}
	return slices.Concat([]byte(opening), bytes.Join(entries, []byte(",")), []byte(closing))
}

func (s *shelf) entry(tool *catalog.Tool, locale, repeat string, f Format) *entry {
	k := key{tool, tool.Purpose.In(locale), repeat, f}
	if e, ok := s.entries.Load(k); ok {
		return e.(*entry)
	}
	described, cost := describe(tool, locale, f)
	e := &entry{exact.Marshal(described), cost}
	s.entries.Store(k, e)
	return e
}

func describe(tool *catalog.Tool, locale string, f Format) (object, cost) {
	if f.Name == "mcp" {
		return MCP(tool, locale), cost{}
	}
	out := object{"name": tool.Name, "description": tool.Purpose.In(locale)}
	input, whole := plainRoot(tool.Input, out)
	input = withRepeat(input, tool, locale)
	strict := f.Strict && whole
	switch f.Name {
	case "gemini":
		out["parametersJsonSchema"] = reduce(input, gemini).schema
		return out, cost{}
	case "anthropic":
		strict = tellOddNames(input, out) && strict
		if out["input_schema"] = input; strict {
			if r := reduce(input, anthropicStrict); r.closed {
				out["input_schema"], out["strict"] = r.schema, true
				return out, r.cost
			}
		}
		return out, cost{}
	}
	out["parameters"], out["strict"] = input, false // the Responses API is strict unless it is told not to be
	if strict {
		if r := reduce(input, openAIStrict); r.closed && r.withinOpenAILimits() {
			out["parameters"], out["strict"] = r.schema, true
		}
	}
	if f.Name == "openai-responses" {
		out["type"] = "function"
		return out, cost{}
	}
	if !f.Strict {
		delete(out, "strict")
	}
	return object{"type": "function", "function": out}, cost{}
}

// MCP returns a tool as MCP lists it. It has no outputSchema, which a pending result could not match.
func MCP(tool *catalog.Tool, locale string) map[string]any {
	properties := object{}
	for name, property := range schema.At[object](tool.Input, "properties") {
		properties[name] = asObject(property)
	}
	input := maps.Clone(tool.Input)
	input["properties"] = properties
	executes := tool.Effect == action.Execute
	return object{
		"name": tool.Name, "description": tool.Purpose.In(locale), "inputSchema": withRepeat(input, tool, locale),
		"annotations": object{
			"readOnlyHint": tool.Effect == action.Read, "destructiveHint": executes,
			"idempotentHint": !executes, "openWorldHint": tool.Effect != action.Prepare,
		},
	}
}

// withRepeat adds to the input of an execute tool the argument that asks for a deliberate repeat.
func withRepeat(input object, tool *catalog.Tool, locale string) object {
	if tool.Effect != action.Execute {
		return input
	}
	properties := object{action.RepeatArgument: object{"type": "string", "description": i18n.Say(locale, "action.repeat_argument")}}
	maps.Copy(properties, schema.At[object](input, "properties"))
	input = maps.Clone(input)
	input["properties"] = properties
	return input
}
