// Package schema rewrites JSON Schemas as plain trees of package exact's values. It validates nothing, fetches
// nothing, and never changes the trees that it is given.
package schema

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
)

// An Object is a schema that is not just true or false, or any other JSON object.
type Object = map[string]any

var (
	holdSchemas = strings.Fields(`items prefixItems unevaluatedItems contains additionalProperties unevaluatedProperties
		propertyNames allOf anyOf oneOf not if then else`)
	holdSchemaMaps = strings.Fields(`properties patternProperties dependentSchemas $defs`)
	annotations    = strings.Fields(`title description default examples example deprecated readOnly writeOnly nullable`)
)

// Keys returns the keys of an object, sorted.
func Keys(o Object) []string { return slices.Sorted(maps.Keys(o)) }

// At returns what lies at a path of keys in v, or the zero value if that is absent or no T.
func At[T any](v any, path ...string) T {
	for _, key := range path {
		object, _ := v.(Object)
		v = object[key]
	}
	found, _ := v.(T)
	return found
}

// HasAny reports whether s has one of the keywords.
func HasAny(s Object, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(key string) bool { return s[key] != nil })
}

// Types returns the types that s names.
func Types(s Object) []any {
	if one, ok := s["type"].(string); ok {
		return []any{one}
	}
	return slices.Clip(At[[]any](s, "type"))
}

// Is reports whether s names a type.
func Is(s Object, kind string) bool { return slices.Contains(Types(s), any(kind)) }

// Requires reports whether s requires a property.
func Requires(s Object, name string) bool {
	return slices.Contains(At[[]any](s, "required"), any(name))
}

// Map returns a copy of s, of draft 2020-12, with change applied to each schema that it holds, in a fixed order.
func Map(s Object, change func(any) any) Object {
	out := make(Object, len(s))
	for _, key := range Keys(s) {
		out[key] = s[key]
		list, isList := s[key].([]any)
		switch {
		case slices.Contains(holdSchemaMaps, key):
			before, after := At[Object](s, key), Object{}
			for _, name := range Keys(before) {
				after[name] = change(before[name])
			}
			out[key] = after
		case !slices.Contains(holdSchemas, key):
		case isList:
			after := make([]any, len(list))
			for i, item := range list {
				after[i] = change(item)
			}
			out[key] = after
		default:
			out[key] = change(s[key])
		}
	}
	return out
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

// Resolve returns the part of root that a reference points at.
func Resolve(root any, ref string) (any, error) {
	pointer, inside := strings.CutPrefix(ref, "#")
	if !inside {
		return nil, fmt.Errorf("the $ref %q points outside the document", ref)
	}
	if plain, err := url.PathUnescape(pointer); err == nil {
		pointer = plain
	}
	steps := strings.Split(pointer, "/")
	for _, step := range steps[1:] {
		list, _ := root.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			root = list[i]
		} else {
			root = At[any](root, unescape.Replace(step))
		}
	}
	if root == nil || steps[0] != "" {
		return nil, fmt.Errorf("the $ref %q points at nothing", ref)
	}
	return root, nil
}

// Flatten returns v as one new object, with what its own $ref and allOf say merged in. It leaves deeper schemas alone.
func Flatten(root, v any) (Object, error) {
	flat, seen := Object{}, map[string]bool{}
	for queue := []any{v}; len(queue) > 0; queue = queue[1:] {
		part := maps.Clone(At[Object](queue[0]))
		if queue[0] == false {
			part = Object{"not": Object{}}
		}
		if ref, ok := part["$ref"].(string); ok && !seen[ref] {
			target, err := Resolve(root, ref)
			if err != nil {
				return nil, err
			}
			queue, seen[ref] = append(queue, target), true
		}
		queue = append(queue, At[[]any](part, "allOf")...)
		delete(part, "$ref")
		delete(part, "allOf")
		merge(flat, part)
	}
	return flat, nil
}

// merge adds to into what from says. Two constraints that cannot be one stay apart, under allOf.
func merge(into, from Object) {
	for _, key := range Keys(from) {
		old, known := into[key]
		switch value := from[key]; {
		case !known:
			into[key] = value
		case slices.Contains(annotations, key) || same(old, value):
		case key == "required":
			names := slices.Clone(At[[]any](old))
			for _, name := range At[[]any](value) {
				if text, ok := name.(string); ok && !Requires(into, text) {
					names = append(names, name)
				}
			}
			into[key] = names
		case key == "properties":
			properties := Object{}
			maps.Copy(properties, At[Object](old))
			for name, property := range At[Object](value) {
				if other, both := properties[name]; both && !same(other, property) {
					property = Object{"allOf": []any{other, property}}
				}
				properties[name] = property
			}
			into[key] = properties
		default:
			into["allOf"] = append(slices.Clip(At[[]any](into, "allOf")), Object{key: value})
		}
	}
}

func same(a, b any) bool { return bytes.Equal(exact.Marshal(a), exact.Marshal(b)) }

// Distinct returns values without those that repeat an earlier one.
func Distinct(values []any) []any {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(v any) bool {
		key := string(exact.ByValue(v))
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// Remark adds a sentence to the description of s, which it changes.
func Remark(s Object, sentence string) {
	s["description"] = strings.TrimSpace(At[string](s, "description") + " " + sentence)
}
