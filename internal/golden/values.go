package golden

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
)

// same compares numbers by value.
func same(a, b any) bool { return bytes.Equal(exact.ByValue(a), exact.ByValue(b)) }

// fieldsOf yields each string and number in v, as text, with the keys that lead to it.
func fieldsOf(v any) iter.Seq2[string, string] {
	return func(yield func(path, leaf string) bool) { walk(v, "", yield) }
}

func walk(v any, path string, yield func(path, leaf string) bool) bool {
	switch v := v.(type) {
	case string, exact.Number:
		return yield(strings.TrimPrefix(path, "."), exact.Text(v))
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !walk(item, path, yield) })
	case map[string]any:
		return !slices.ContainsFunc(slices.Sorted(maps.Keys(v)), func(key string) bool { return !walk(v[key], path+"."+key, yield) })
	}
	return true
}

// leaves returns each string and number in v, as text.
func leaves(v any) (found []string) {
	for _, leaf := range fieldsOf(v) {
		found = append(found, leaf)
	}
	return found
}

// mapLeaves returns a copy of v in which change has been applied to each string and number.
func mapLeaves(v any, change func(any) any) any {
	switch v := v.(type) {
	case string, exact.Number:
		return change(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = mapLeaves(item, change)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(v))
		for name, field := range v {
			fields[name] = mapLeaves(field, change)
		}
		return fields
	}
	return v
}

// patched returns v with the fields of patch in place of its own, at any depth.
func patched(v any, patch map[string]any) map[string]any {
	out := map[string]any{}
	if fields, ok := v.(map[string]any); ok {
		maps.Copy(out, fields)
	}
	for name, value := range patch {
		if inner, ok := value.(map[string]any); ok {
			value = patched(out[name], inner)
		}
		out[name] = value
	}
	return out
}

// with returns a copy of arguments in which one has another value.
func with(arguments map[string]any, name string, value any) map[string]any {
	changed := patched(arguments, nil)
	changed[name] = value
	return changed
}
