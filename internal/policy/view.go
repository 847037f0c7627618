package policy

import "github.com/santhosh-tekuri/jsonschema/v6"

// A view is one of the schemas that bear on a value.
type view struct {
	*jsonschema.Schema
	standing standing
	direct   bool // the value's parent names it; the others are reached from such a one
}

// standing is how surely a schema describes a value.
type standing int

const (
	idle     standing = iota // it does not, but the validator spends time on it
	possible                 // it is one of several alternatives: it can name a key
	certain                  // it can also require a key, or give a default
)

var anything = &jsonschema.Schema{Bool: new(true)}

// allows reports whether s lets its value be present.
func (s view) allows() bool { return s.standing != idle && (s.Bool == nil || *s.Bool) }

// push stacks the views of v that start from s, which may be nil.
func (w *walker) push(s *jsonschema.Schema, st standing, v any) {
	first := len(w.views)
	if w.expand(s, st, v); len(w.views) > first {
		w.views[first].direct = true
	}
}

func (w *walker) expand(s *jsonschema.Schema, st standing, v any) {
	if s == nil || w.spent() || w.settle && st == idle {
		return
	}
	w.work += 1 + len(w.path)/4
	w.views = append(w.views, view{Schema: s, standing: st})
	w.unsure = w.unsure || st == possible && isContainer(v)
	w.expand(referent(s), st, v)
	for _, part := range s.AllOf {
		w.expand(part, st, v)
	}
	w.expandAlternatives(s.AnyOf, st, v)
	w.expandAlternatives(s.OneOf, st, v)
	w.expand(s.Not, idle, v)
	if s.If != nil {
		then, otherwise := min(st, possible), min(st, possible)
		if w.settle && s.If.Validate(v) == nil {
			otherwise = idle
		} else if w.settle {
			then = idle
		}
		w.expand(s.If, then, v)
		w.expand(s.Then, then, v)
		w.expand(s.Else, otherwise, v)
	}
	if object, ok := v.(map[string]any); ok {
		w.expandDependents(s, min(st, possible), object)
	}
}

// expandAlternatives is certain of an alternative only if no other is of v's type. Tidying changes no type, so tidying
// twice gives the same defaults.
func (w *walker) expandAlternatives(alternatives []*jsonschema.Schema, st standing, v any) {
	candidates := 0
	for _, s := range alternatives {
		if ofType(s, v) {
			candidates++
		}
	}
	for _, s := range alternatives {
		switch {
		case !ofType(s, v):
			w.expand(s, idle, v)
		case candidates == 1:
			w.expand(s, st, v)
		default:
			w.expand(s, w.ifItHolds(s, st, v), v)
		}
	}
}

func (w *walker) expandDependents(s *jsonschema.Schema, st standing, object map[string]any) {
	follow := func(key string, dependent *jsonschema.Schema) {
		if _, present := object[key]; present || !w.settle { // a default may yet bring the key
			w.expand(dependent, st, object)
		}
	}
	for key, dependent := range s.DependentSchemas {
		follow(key, dependent)
	}
	for key, dependent := range s.Dependencies {
		follow(key, asSchema(dependent))
	}
}

// ifItHolds returns the standing of a schema that v need not satisfy.
func (w *walker) ifItHolds(s *jsonschema.Schema, st standing, v any) standing {
	if w.settle && s.Validate(v) != nil {
		return idle
	}
	return min(st, possible)
}

// pushMember stacks what an object's schema s says of one member.
func (w *walker) pushMember(s view, key string, v any) {
	property, named := s.Properties[key]
	w.push(property, s.standing, v)
	for pattern, property := range s.PatternProperties {
		if pattern.MatchString(key) {
			named = true
			w.push(property, s.standing, v)
		}
	}
	if spelledOut(s) {
		w.push(anything, s.standing, v)
	}
	if !named {
		w.push(asSchema(s.AdditionalProperties), s.standing, v)
		w.pushIfItHolds(s.UnevaluatedProperties, s.standing, v)
	}
}

// pushItem stacks what an array's schema s says of its item i, in the words of any draft.
func (w *walker) pushItem(s view, i int, v any) {
	prefix, rest := s.PrefixItems, s.Items2020
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		rest = items
	case []*jsonschema.Schema:
		prefix, rest = items, asSchema(s.AdditionalItems)
	}
	switch {
	case i < len(prefix):
		w.push(prefix[i], s.standing, v)
	case rest != nil:
		w.push(rest, s.standing, v)
	default:
		w.pushIfItHolds(s.UnevaluatedItems, s.standing, v)
	}
	w.pushIfItHolds(s.Contains, s.standing, v)
	if spelledOut(s) {
		w.push(anything, s.standing, v)
	}
}

func (w *walker) pushIfItHolds(s *jsonschema.Schema, st standing, v any) {
	if s != nil {
		w.push(s, w.ifItHolds(s, st, v), v)
	}
}

// asSchema reads a keyword whose value is a schema or a bool. It gives nil for false.
func asSchema(keyword any) *jsonschema.Schema {
	if allowed, _ := keyword.(bool); allowed {
		return anything
	}
	s, _ := keyword.(*jsonschema.Schema)
	return s
}
