package expr

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/parser"
)

var namespaces = []string{"math", "sets", "lists", "strings", "optional", "cel"}

var celEnv = sync.OnceValue(func() *cel.Env {
	return must(cel.NewEnv(cel.OptionalTypes(),
		ext.Lists(), ext.Strings(), ext.Math(), ext.Sets(), ext.Bindings(), ext.TwoVarComprehensions()))
})

var celParser = sync.OnceValue(func() *parser.Parser {
	return must(parser.NewParser(parser.Macros(slices.Concat(celEnv().Macros(), ownMacros)...), parser.EnablePrattParser(true),
		parser.EnableOptionalSyntax(true), parser.EnableHiddenAccumulatorName(true), parser.EnableIdentEscapeSyntax(true)))
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// An operation is a function's code. No argument is a failure, and it pays for its own work.
type operation = func(s *Scope, args []ref.Val) ref.Val

// A builtin is a function or an operator.
type builtin struct {
	shapes []shape
	result kind
	call   operation
}

// A shape is a way to call a function. The count includes the x of x.f().
type shape struct {
	count  int
	member bool
}

func (s shape) example(name string) string {
	params := []string{"x", "a", "b", "c"}[:s.count]
	if s.member {
		name, params = "x."+name, params[1:]
	}
	return name + "(" + strings.Join(params, ", ") + ")"
}

func (b *builtin) global() bool {
	return slices.ContainsFunc(b.shapes, func(s shape) bool { return !s.member })
}

// library holds CEL's functions, with ours in place of those that would round a number, and beside them.
var library = sync.OnceValue(func() map[string]*builtin {
	all := map[string]*builtin{}
	for name, decl := range celEnv().Functions() {
		all[name] = adopt(decl)
	}
	for _, name := range []string{"math.sqrt", "math.isInf", "math.isNaN", "math.isFinite", "uint"} {
		delete(all, name)
	}
	for name, own := range overrides() {
		theirs := all[name].call
		all[name].call = func(s *Scope, args []ref.Val) ref.Val {
			if v := own(s, args); v != nil {
				return v
			}
			return theirs(s, args)
		}
	}
	add := func(name string, op operation, shapes ...shape) {
		all[name] = &builtin{shapes, neverBool, func(s *Scope, args []ref.Val) ref.Val {
			s.weigh(args...)
			if v := op(s, args); v != nil {
				return v
			}
			return mismatch(strings.Replace(name, "@", "", 1), args...)
		}}
	}
	one, two := shape{count: 1}, shape{count: 2}
	add("sum", sum, one, shape{1, true})
	add("money", money, two)
	add("datetime", datetime, one, two)
	add("date", date, one, two)
	add("time", localTime, two)
	add("format", format, shape{2, true})
	add("double", toNumber, one)
	add("within", within, two)
	all["within"].result = alwaysBool
	add("lists.range", count, one)
	add("math.@min", extreme(-1), one, two)
	add("math.@max", extreme(+1), one, two)
	add("math.abs", abs, one)
	add("math.sign", sign, one)
	for name, away := range roundings {
		add("math."+name, rounding(away), one, two)
	}
	return all
})

// adopt makes one of CEL's functions take our numbers, pay for its work, and keep values out of its failures.
func adopt(decl *decls.FunctionDecl) *builtin {
	name := decl.Name()
	b := &builtin{}
	var takesInt [4]bool
	for i, overload := range decl.OverloadDecls() {
		b.shapes = append(b.shapes, shape{len(overload.ArgTypes()), overload.IsMemberFunction()})
		for j, t := range overload.ArgTypes() {
			takesInt[j] = takesInt[j] || t.Kind() == types.IntKind
		}
		if k := kindOf(overload.ResultType()); i == 0 || k == b.result {
			b.result = k
		} else {
			b.result = maybeBool
		}
	}
	var binding functions.Overload
	for _, candidate := range must(decl.Bindings()) {
		if candidate.Operator == name {
			binding = *candidate
		}
	}
	symbol, _ := operators.FindReverse(name)
	label, pay := cmp.Or(symbol, name), price(name)
	b.call = func(s *Scope, args []ref.Val) ref.Val {
		pay(s, args)
		for i := range args {
			if takesInt[i] {
				args[i] = toLibrary(args[i])
			}
		}
		v := invoke(&binding, args)
		if v == nil {
			return mismatch(label, args...)
		}
		if cause, ok := v.(*types.Err); ok {
			return failWith(label+" failed on "+typeNames(args), cause)
		}
		return fromLibrary(v)
	}
	return b
}

func kindOf(t *types.Type) kind {
	switch t.Kind() {
	case types.BoolKind:
		return alwaysBool
	case types.DynKind, types.AnyKind, types.TypeParamKind:
		return maybeBool
	default:
		return neverBool
	}
}

func invoke(f *functions.Overload, args []ref.Val) ref.Val {
	switch {
	case f.OperandTrait != 0 && !args[0].Type().HasTrait(f.OperandTrait):
		return nil
	case len(args) == 1 && f.Unary != nil:
		return f.Unary(args[0])
	case len(args) == 2 && f.Binary != nil:
		return f.Binary(args[0], args[1])
	case f.Function != nil:
		return f.Function(args...)
	}
	return nil
}
