package policy

import (
	"iter"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const maxReferences = 32 // in a row; it ends a cycle

// referent returns the schema that s refers to, or nil.
func referent(s *jsonschema.Schema) *jsonschema.Schema {
	switch {
	case s.Ref != nil:
		return s.Ref
	case s.DynamicRef != nil:
		return s.DynamicRef.Ref
	}
	return s.RecursiveRef
}

// aliases yields s and the schemas that it stands for, by a reference or by an allOf of one.
func aliases(s *jsonschema.Schema) iter.Seq[*jsonschema.Schema] {
	return func(yield func(*jsonschema.Schema) bool) {
		for i := 0; s != nil && i < maxReferences && yield(s); i++ {
			if next := referent(s); next != nil || len(s.AllOf) != 1 {
				s = next
			} else {
				s = s.AllOf[0]
			}
		}
	}
}

func defaultOf(s *jsonschema.Schema) *any {
	for s := range aliases(s) {
		if s.Default != nil {
			return s.Default
		}
	}
	return nil
}

// ofType reports whether s may be of the type of v. It tells only objects and arrays from the rest.
func ofType(s *jsonschema.Schema, v any) bool {
	var want jsonschema.Types
	switch v.(type) {
	case map[string]any:
		want.Add("object")
	case []any:
		want.Add("array")
	default:
		return true
	}
	for s := range aliases(s) {
		if s.Types != nil {
			return *s.Types&want != 0
		}
	}
	return true
}

// takesNull reports whether null is a value in its own right under a member's views.
func takesNull(views []view) bool {
	takes, described := false, false
	for _, s := range views {
		if !s.direct || s.standing == idle {
			continue
		}
		valid := s.Validate(nil) == nil
		if !valid && s.standing == certain {
			return false
		}
		takes, described = takes || valid, true
	}
	return takes || !described
}

// unconstrained reports whether a value's views do nothing but allow it, whatever it holds.
func unconstrained(views []view) bool {
	return slices.ContainsFunc(views, view.allows) && !slices.ContainsFunc(views, func(s view) bool { return s.Bool == nil })
}

// spelledOut reports whether a view gives the whole of its value, keys and all.
func spelledOut(s view) bool { return s.standing != idle && (s.Const != nil || s.Enum != nil) }
