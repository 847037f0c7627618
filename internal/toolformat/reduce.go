package toolformat

import (
	"maps"
	"slices"

	"github.com/aval-gateway/aval/internal/schema"
)

// maxParts bounds what references may expand to.
const maxParts = 10_000

// A reduction is a schema in a dialect, with every reference written out.
type reduction struct {
	schema object
	closed bool // it can say all the values that the tool takes, as a strict mode needs
	cost   cost
	size

	dialect *dialect
	root    object
	within  []string // the references being written out
	parts   int
}

func reduce(root object, d *dialect) *reduction {
	r := &reduction{closed: true, cost: cost{tools: 1}, dialect: d, root: root}
	r.schema = r.reduce(root, 1)
	return r
}

func (r *reduction) reduce(v any, depth int) object {
	s, err := schema.Flatten(r.root, v)
	refs := references(v)
	r.parts++
	if err != nil || r.parts > maxParts || slices.ContainsFunc(refs, func(ref string) bool { return slices.Contains(r.within, ref) }) {
		return r.cutShort(s)
	}
	r.within = append(r.within, refs...)
	defer func() { r.within = r.within[:len(r.within)-len(refs)] }()

	r.translate(s)
	s = schema.Map(s, func(inner any) any {
		if _, isBool := inner.(bool); isBool {
			return inner
		}
		return r.reduce(inner, depth+1)
	})
	r.addChoices(schema.At[[]any](s, "enum"))
	if r.dialect.closed {
		r.close(s, depth)
	}
	return s
}

// references returns those that flattening v follows first.
func references(v any) (refs []string) {
	if ref := schema.At[string](v, "$ref"); ref != "" {
		refs = append(refs, ref)
	}
	for _, part := range schema.At[[]any](v, "allOf") {
		refs = append(refs, references(part)...)
	}
	return refs
}

// cutShort stands in for a schema that holds itself, or that there is no room for.
func (r *reduction) cutShort(s object) object {
	r.closed = false
	short, names := object{}, object{}
	for _, key := range []string{"type", "description"} {
		if s[key] != nil {
			short[key] = s[key]
		}
	}
	for name := range schema.At[object](s, "properties") {
		names[name] = object{}
	}
	if schema.Is(s, "array") {
		short["items"] = object{}
	}
	if len(names) > 0 {
		short["additionalProperties"] = true
		tell(short, object{"properties": names})
	}
	return short
}

// translate leaves in s only keywords of the dialect, and tells the others.
func (r *reduction) translate(s object) {
	if value, ok := s["const"]; ok {
		s["enum"] = []any{value}
	}
	if s["oneOf"] != nil && s["anyOf"] == nil {
		s["anyOf"] = s["oneOf"]
		delete(s, "oneOf")
	}
	for _, key := range []string{"const", "$defs", "$comment", "title"} {
		delete(s, key)
	}
	if s["type"] == nil {
		guessType(s)
	}
	if s["type"] != nil && !schema.Is(s, "object") { // where these mean nothing, a provider may refuse them
		for _, key := range []string{"properties", "required", "additionalProperties"} {
			delete(s, key)
		}
	}
	told := maps.Clone(s)
	maps.DeleteFunc(told, r.dialect.takes)
	maps.DeleteFunc(s, func(key string, _ any) bool { _, gone := told[key]; return gone })
	tell(s, told)
	// These can name keys or items that what is left would forbid.
	if schema.HasAny(told, "allOf", "oneOf", "then", "else", "patternProperties", "unevaluatedProperties",
		"dependentSchemas", "prefixItems", "enum") {
		r.closed = false
	}
}

func guessType(s object) {
	var types []any
	for _, choice := range schema.At[[]any](s, "enum") {
		types = append(types, typeOf(choice))
	}
	switch types = schema.Distinct(types); {
	case len(types) == 1:
		s["type"] = types[0]
	case len(types) > 1:
		s["type"] = types
	case s["properties"] != nil:
		s["type"] = "object"
	}
}

// close makes s fit a strict mode, or finds that it cannot.
func (r *reduction) close(s object, depth int) {
	open := s["additionalProperties"] != nil && s["additionalProperties"] != false
	mixed := s["anyOf"] != nil && (s["properties"] != nil || schema.Is(s, "object"))
	if open || mixed || !schema.HasAny(s, "type", "anyOf") || schema.Is(s, "array") && schema.At[object](s, "items") == nil {
		r.closed = false
	}
	if !schema.Is(s, "object") {
		return
	}
	properties, required := object{}, []any{}
	maps.Copy(properties, schema.At[object](s, "properties"))
	for _, name := range schema.At[[]any](s, "required") {
		r.closed = r.closed && properties[name.(string)] != nil
	}
	for _, name := range schema.Keys(properties) {
		property, ok := properties[name].(object)
		optional := !schema.Requires(s, name)
		// If null is a value of an optional argument, it cannot also mean "not given": it would clear a field.
		if !ok || optional && r.dialect.allRequired && takesNull(property) {
			r.closed = false
			continue
		}
		r.count(name, property, optional, depth)
		if optional && r.dialect.allRequired {
			properties[name] = schema.OrNull(property)
		}
		if !optional || r.dialect.allRequired {
			required = append(required, name)
		}
	}
	s["properties"], s["required"], s["additionalProperties"] = properties, required, false
}

func (r *reduction) count(name string, property object, optional bool, depth int) {
	r.properties, r.characters, r.depth = r.properties+1, r.characters+len(name), max(r.depth, depth)
	if optional {
		r.cost.optional++
	}
	if optional && property["enum"] != nil {
		r.choices++ // null
	}
	if property["anyOf"] != nil || len(schema.Types(property)) > 1 {
		r.cost.unions++
	}
}

func takesNull(v any) bool {
	return schema.Is(asObject(v), "null") || slices.ContainsFunc(schema.At[[]any](v, "anyOf"), takesNull)
}
