package schema

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxSchemas bounds one bundle. No model could read that many.
const maxSchemas = 20_000

const defsPrefix = "#/$defs/"

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// A bundler gathers the schemas that one schema refers to.
type bundler struct {
	root  any
	tidy  func(Object) Object
	old   bool              // keywords beside a $ref mean nothing
	names map[string]string // by reference
	defs  Object
	uses  map[string]int
	count int
	err   error
}

// Bundle returns s, whose references point into root, as a schema of draft 2020-12 that stands alone. It reads drafts
// 4 to 2020-12 and OpenAPI 3.0's dialect. What is used twice or recursively goes under $defs, and the rest is written
// in place. tidy, if not nil, may change each schema, before those that it holds.
func Bundle(root any, s Object, tidy func(Object) Object) (Object, error) {
	b := &bundler{root: root, tidy: tidy, names: map[string]string{}, defs: Object{}, uses: map[string]int{}}
	b.old = strings.Contains(At[string](root, "$schema"), "/draft-0")
	gathered := b.gather(s)
	if b.err != nil {
		return nil, b.err
	}
	out, defs := At[Object](b.inline(gathered)), Object{}
	for name, def := range b.defs {
		if b.uses[name] > 1 {
			defs[name] = b.inline(def)
		}
	}
	if len(defs) > 0 {
		out["$defs"] = defs
	}
	return out, nil
}

func (b *bundler) gather(v any) any {
	if b.count++; b.count > maxSchemas {
		b.err = errors.New("its schema has more than 20,000 parts")
	}
	s, ok := v.(Object)
	if !ok || b.err != nil {
		return v
	}
	s = maps.Clone(s)
	if b.old && s["$ref"] != nil {
		maps.DeleteFunc(s, func(key string, _ any) bool { return key != "$ref" && !slices.Contains(annotations, key) })
	}
	if HasAny(s, "$dynamicRef", "$recursiveRef") {
		b.err = errors.New("its schema has a dynamic reference")
	}
	if s = upgrade(s); b.tidy != nil {
		s = b.tidy(s)
	}
	s = Map(s, b.gather)
	if ref, ok := s["$ref"].(string); ok {
		s["$ref"] = defsPrefix + b.define(ref)
	}
	return s
}

func (b *bundler) define(ref string) string {
	name, known := b.names[ref]
	if !known {
		name = cmp.Or(strings.Trim(notInName.ReplaceAllString(path.Base(ref), "_"), "_"), "input")
		for b.defs[name] != nil {
			name += "_"
		}
		b.names[ref], b.defs[name] = name, true
		target, err := Resolve(b.root, ref)
		b.err = cmp.Or(b.err, err)
		b.defs[name] = b.gather(target)
	}
	b.uses[name]++
	return name
}

// inline writes in place what is used once. That ends, since the way into a cycle is used at least twice.
func (b *bundler) inline(v any) any {
	s, ok := v.(Object)
	if !ok {
		return v
	}
	s = Map(s, b.inline)
	name := strings.TrimPrefix(At[string](s, "$ref"), defsPrefix)
	if b.uses[name] != 1 {
		return s
	}
	delete(s, "$ref")
	def := b.inline(b.defs[name])
	if object, ok := def.(Object); ok {
		merge(s, object)
	} else {
		s["allOf"] = append(At[[]any](s, "allOf"), def)
	}
	return s
}

// upgrade changes the keywords of older dialects in s.
func upgrade(s Object) Object {
	for _, key := range []string{"$schema", "$id", "$anchor", "$dynamicAnchor", "$defs", "definitions"} {
		delete(s, key)
	}
	if tuple, ok := s["items"].([]any); ok {
		s["prefixItems"] = tuple
		if s["items"] = s["additionalItems"]; s["items"] == nil {
			delete(s, "items")
		}
	}
	for name, dependency := range At[Object](s, "dependencies") {
		key := "dependentSchemas"
		if _, ok := dependency.([]any); ok {
			key = "dependentRequired"
		}
		dependents := Object{name: dependency}
		maps.Copy(dependents, At[Object](s, key))
		s[key] = dependents
	}
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if is, ok := s[exclusive].(bool); ok {
			if delete(s, exclusive); is && s[bound] != nil {
				s[exclusive] = s[bound]
				delete(s, bound)
			}
		}
	}
	nullable := s["nullable"] == true
	delete(s, "nullable")
	delete(s, "additionalItems")
	delete(s, "dependencies")
	if nullable {
		return OrNull(s)
	}
	return s
}

// OrNull returns a schema that takes null as well as what s takes. It may change s.
func OrNull(s Object) Object {
	if HasAny(s, "$ref", "allOf", "anyOf", "oneOf", "const") {
		either := Object{"anyOf": []any{s, Object{"type": "null"}}}
		if s["description"] != nil {
			either["description"] = s["description"]
			delete(s, "description")
		}
		return either
	}
	if s["type"] != nil && !Is(s, "null") {
		s["type"] = append(Types(s), "null")
	}
	if choices, ok := s["enum"].([]any); ok && !slices.Contains(choices, nil) {
		s["enum"] = append(slices.Clip(choices), nil)
	}
	return s
}
