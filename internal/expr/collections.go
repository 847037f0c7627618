package expr

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// An access is a way to look into a map or list.
type access int

const (
	required access = iota // a.b
	optional               // a.?b
	tested                 // has(a.b)
)

// lookup compiles from[key]. What names the key in failures, so it must come from the source.
func lookup(from, key node, how access, what string) node {
	n := node{flow: flowOf(from, key)}
	if how == tested {
		n = node{kind: alwaysBool}
	}
	n.eval = func(f frame) ref.Val {
		container, how := from.eval(f), how
		if o, ok := container.(*types.Optional); ok {
			container, how = orNull(o), max(how, optional)
		}
		var v ref.Val
		if container != types.NullValue || how == required {
			v = f.find(container, key.eval(f), what)
		}
		switch {
		case v != nil && (how == required || types.IsError(v)):
			return v
		case how == required:
			return fail("no such " + what)
		case how == tested:
			return types.Bool(v != nil)
		case v == nil:
			return types.OptionalNone
		}
		return types.OptionalOf(v)
	}
	return n
}

// find returns nil if the container lacks the key.
func (s *Scope) find(container, key ref.Val, what string) ref.Val {
	s.weigh(key)
	switch container := container.(type) {
	case traits.Mapper:
		if key, ok := asKey(key); ok {
			if v, found := container.Find(key); found {
				return v
			}
			return nil
		}
	case traits.Lister:
		if i, ok := toLibrary(key).(types.Int); ok {
			if i < 0 || int(i) >= length(container) {
				return nil
			}
			return container.Get(i)
		}
	}
	if container == types.NullValue {
		return fail("null has no " + what)
	}
	return mismatch("looking up "+what, container, key)
}

// asKey gives a value the form that it has as a key of a map.
func asKey(v ref.Val) (ref.Val, bool) {
	switch key := toLibrary(v).(type) {
	case types.String, types.Int, types.Bool:
		return key, true
	}
	return nil, false
}

// present unwraps an item of a literal that is marked with ?. It returns nil if the item is to be left out.
func present(v ref.Val) ref.Val {
	o, ok := v.(*types.Optional)
	switch {
	case !ok:
		return mismatch("an item marked with ?", v)
	case !o.HasValue():
		return nil
	}
	return o.GetValue()
}

func (c *compiler) list(literal ast.ListExpr) node {
	return strict(neverBool, c.compileAll(literal.Elements()), func(_ *Scope, values []ref.Val) ref.Val {
		for _, i := range literal.OptionalIndices() {
			if values[i] = present(values[i]); types.IsError(values[i]) {
				return values[i]
			}
		}
		return newList(slices.DeleteFunc(values, func(v ref.Val) bool { return v == nil }))
	})
}

func (c *compiler) object(literal ast.MapExpr) node {
	entries := literal.Entries()
	var operands []node
	for _, entry := range entries {
		operands = append(operands, c.compile(entry.AsMapEntry().Key()), c.compile(entry.AsMapEntry().Value()))
	}
	return strict(neverBool, operands, func(s *Scope, values []ref.Val) ref.Val {
		s.spend(mapCost)
		object := make(map[ref.Val]ref.Val, len(entries))
		for i, entry := range entries {
			key, ok := asKey(values[2*i])
			if !ok {
				return mismatch("a key", values[2*i])
			}
			if s.weigh(key); object[key] != nil {
				return fail("a key appears twice in one map")
			}
			v := values[2*i+1]
			if entry.AsMapEntry().IsOptional() {
				if v = present(v); types.IsError(v) {
					return v
				}
			}
			if v != nil {
				object[key] = v
			}
		}
		return types.NewRefValMap(adapter{}, object)
	})
}
