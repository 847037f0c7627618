package catalog

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// parts returns s with the schemas that describe the same value: those that always do and, if asked, those that may.
func parts(s *jsonschema.Schema, alternatives bool) []*jsonschema.Schema {
	if s == nil {
		return nil
	}
	found := []*jsonschema.Schema{s}
	for i := 0; i < len(found); i++ {
		for _, other := range beside(found[i], alternatives) {
			if other != nil && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

func beside(s *jsonschema.Schema, alternatives bool) []*jsonschema.Schema {
	others := append([]*jsonschema.Schema{s.Ref}, s.AllOf...)
	if s.DynamicRef != nil {
		others = append(others, s.DynamicRef.Ref)
	}
	if !alternatives {
		return others
	}
	others = append(slices.Concat(others, s.AnyOf, s.OneOf), s.Then, s.Else)
	return slices.AppendSeq(others, maps.Values(s.DependentSchemas))
}

// subschemas returns the schemas that s leads to in one step.
func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	found := append(slices.Concat(beside(s, true), s.PrefixItems), s.Items2020)
	found = slices.AppendSeq(slices.AppendSeq(found, maps.Values(s.Properties)), maps.Values(s.PatternProperties))
	for _, other := range []any{s.Items, s.AdditionalProperties} {
		switch other := other.(type) {
		case *jsonschema.Schema:
			found = append(found, other)
		case []*jsonschema.Schema:
			found = append(found, other...)
		}
	}
	return slices.DeleteFunc(found, func(s *jsonschema.Schema) bool { return s == nil })
}

// follow says how many steps of a path into the arguments may exist, and which names the next step could have had.
// Where the schema is absent or describes no further, every step may.
func follow(root *jsonschema.Schema, path []string) (found int, known []string) {
	if root == nil {
		return len(path), nil
	}
	level := parts(root, true)
	for i, step := range path {
		var next []*jsonschema.Schema
		for _, s := range level {
			if allowsAnyName(s) {
				return len(path), nil
			}
			next = append(next, parts(s.Properties[step], true)...)
			for pattern, property := range s.PatternProperties {
				if pattern.MatchString(step) {
					next = append(next, parts(property, true)...)
				}
			}
		}
		if next == nil {
			if known = propertyNames(level); i > 0 && known == nil && mayBeObject(level) {
				return len(path), nil
			}
			return i, known
		}
		level = next
	}
	return len(path), nil
}

func allowsAnyName(s *jsonschema.Schema) bool {
	rest := s.UnevaluatedProperties
	return s.AdditionalProperties != nil && s.AdditionalProperties != false ||
		rest != nil && (rest.Bool == nil || *rest.Bool)
}

func propertyNames(level []*jsonschema.Schema) (names []string) {
	for _, s := range level {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func mayBeObject(level []*jsonschema.Schema) bool {
	typed := false
	for _, s := range level {
		if s.Types != nil && slices.Contains(s.Types.ToStrings(), "object") {
			return true
		}
		typed = typed || s.Types != nil
	}
	return !typed
}

// required returns the arguments that every call has to give.
func required(root *jsonschema.Schema) (names []string) {
	for _, s := range parts(root, false) {
		names = append(names, s.Required...)
	}
	return names
}

func hasDefault(root *jsonschema.Schema, name string) bool {
	for _, s := range parts(root, false) {
		for _, property := range parts(s.Properties[name], false) {
			if property.Default != nil {
				return true
			}
		}
	}
	return false
}
