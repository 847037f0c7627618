package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// specialForms look like functions, but are compiled in a way of their own.
var specialForms = []string{"read", "history", "has"}

var macros = []string{
	"all", "exists", "exists_one", "map", "filter", "sortBy", "optMap", "optFlatMap", "transformList", "transformMap",
	"transformMapEntry", "cel.bind", "math.least", "math.greatest",
}

func (c *compiler) call(e ast.Expr) node {
	call := e.AsCall()
	name, args, member := call.FunctionName(), call.Args(), call.IsMemberFunction()
	// The parser places a call at its bracket.
	at := c.offset(e)
	if start := at - len(name); start >= 0 && string(c.src[start:at]) == name {
		at = start
	}
	if member {
		space := c.global(call.Target())
		_, isConstant := c.env.constants[space]
		if library()[space+"."+name] != nil || slices.Contains(namespaces, space) && !isConstant {
			name, member = space+"."+name, false
		} else {
			args = append([]ast.Expr{call.Target()}, args...)
		}
	}
	switch {
	case name == operators.LogicalAnd || name == operators.LogicalOr:
		return logical(c.condition(args[0]), c.perhaps(c.condition, args[1]), name == operators.LogicalOr)
	case name == operators.Conditional:
		return choice(c.condition(args[0]), c.perhaps(c.compile, args[1]), c.perhaps(c.compile, args[2]))
	case name == operators.NotStrictlyFalse:
		return c.compile(args[0]) // a loop stops only on false, so there is nothing to convert
	case name == operators.Index:
		return c.index(args[0], args[1], required)
	case name == operators.OptIndex || name == operators.OptSelect:
		return c.index(args[0], args[1], optional)
	case (name == "or" || name == "orValue") && member && len(args) == 2:
		return fallback(c.compile(args[0]), c.perhaps(c.compile, args[1]), name)
	case name == "read" && !member:
		return c.read(args, at)
	case name == "history" && !member:
		return c.history(args, at)
	case c.env.functions[name] != nil && !member:
		return c.userCall(name, args, at)
	}
	return c.libraryCall(name, args, member, at)
}

func (c *compiler) condition(e ast.Expr) node {
	n := c.compile(e)
	if n.kind == neverBool {
		return c.refuse(notCondition(c.offset(e)))
	}
	return n
}

// logical compiles && or ||. A decisive value on either side settles it, even if the other side fails.
func logical(left, right node, decisive types.Bool) node {
	return node{kind: alwaysBool, eval: func(f frame) ref.Val {
		a := left.eval(f)
		if a == decisive {
			return a
		}
		b := right.eval(f)
		if b == decisive || a == !decisive && b == !decisive {
			return b
		}
		return mismatch("&& or ||", a, b)
	}}
}

func choice(test, yes, no node) node {
	n := node{flow: flowOf(yes, no), eval: func(f frame) ref.Val {
		switch v := test.eval(f); v {
		case types.True:
			return yes.eval(f)
		case types.False:
			return no.eval(f)
		default:
			return mismatch("a condition", v)
		}
	}}
	if yes.kind == no.kind {
		n.kind = yes.kind
	}
	return n
}

func fallback(first, second node, name string) node {
	return node{flow: flowOf(first, second), eval: func(f frame) ref.Val {
		v := first.eval(f)
		switch o, ok := v.(*types.Optional); {
		case !ok:
			return mismatch(name, v)
		case !o.HasValue():
			return second.eval(f)
		case name == "orValue":
			return o.GetValue()
		}
		return v
	}}
}

func (c *compiler) index(operand, key ast.Expr, how access) node {
	if name, ok := stringLiteral(key); ok {
		return c.field(operand, name, how)
	}
	return lookup(c.compile(operand), c.compile(key), how, "key or index")
}

// tool returns the use of the tool that a call of read or history names.
func (c *compiler) tool(args []ast.Expr, most, at int, example string) (ToolUse, bool) {
	if len(args) == 0 || len(args) > most {
		c.refuse(&Error{at, "wrong number of arguments", "write `" + example + "`"})
		return ToolUse{}, false
	}
	name, ok := stringLiteral(args[0])
	if !ok {
		c.refuse(&Error{c.offset(args[0]), "the tool must be named by a string literal", "write `" + example + "`"})
	}
	return ToolUse{Tool: name, Offset: c.offset(args[0])}, ok
}

func (c *compiler) read(args []ast.Expr, at int) node {
	use, ok := c.tool(args, 2, at, `read("tool", {"id": args.id})`)
	if !ok {
		return node{}
	}
	arguments := constant(wrap(map[string]any{}))
	use.AllKeys = len(args) == 1 || args[1].Kind() == ast.MapKind
	if len(args) == 2 {
		arguments = c.compile(args[1])
		for _, entry := range args[1].AsMap().Entries() {
			if key, ok := stringLiteral(entry.AsMapEntry().Key()); ok {
				use.Keys = append(use.Keys, key)
			} else {
				use.AllKeys = false
			}
		}
	}
	c.uses.Reads = append(c.uses.Reads, use)
	return node{eval: func(f frame) ref.Val { return f.read(use.Tool, arguments.eval(f)) }}
}

func (c *compiler) history(args []ast.Expr, at int) node {
	use, _ := c.tool(args, 1, at, `history("tool")`)
	c.uses.Histories = append(c.uses.Histories, use)
	return node{kind: neverBool, eval: func(f frame) ref.Val { return f.history(use.Tool) }}
}

func (c *compiler) userCall(name string, args []ast.Expr, at int) node {
	f := c.env.define(name)
	if f.compiling {
		return c.refuse(&Error{at, fmt.Sprintf("function %q calls itself, directly or through another", name), "use a macro such as map or all"})
	}
	if len(args) != len(f.Params) {
		return c.refuse(&Error{at, "wrong number of arguments", "write `" + name + "(" + strings.Join(f.Params, ", ") + ")`"})
	}
	operands := c.compileAll(args)
	c.uses.add(f.body.uses, func(int) int { return at })
	n := strict(f.body.root.kind, operands, f.body.run)
	var reaching []node
	for _, from := range f.body.root.flow {
		if i := slices.Index(f.Params, from.param); i >= 0 {
			reaching = append(reaching, operands[i])
		} else {
			reaching = append(reaching, node{flow: []source{from}})
		}
	}
	n.flow = flowOf(reaching...)
	return n
}

func (c *compiler) libraryCall(name string, args []ast.Expr, member bool, at int) node {
	f := library()[name]
	if f == nil {
		if slices.Contains(macros, name) {
			return c.refuse(&Error{at, "wrong use of the macro " + name, "macros look like `list.all(x, x > 0)`"})
		}
		known := slices.Concat(specialForms, macros, slices.Collect(maps.Keys(library())), slices.Collect(maps.Keys(c.env.functions)))
		mistake := unknown(at, "function", name, known)
		if c.env.functions[name] != nil {
			mistake.Hint = "write `" + name + "(x)`, not `x." + name + "()`"
		}
		return c.refuse(mistake)
	}
	if !slices.Contains(f.shapes, shape{len(args), member}) {
		return c.refuse(&Error{at, "wrong arguments for " + name, "write `" + f.shapes[0].example(name) + "`"})
	}
	if name == operators.LogicalNot {
		return strict(alwaysBool, []node{c.condition(args[0])}, f.call)
	}
	if name == "duration" {
		if text, ok := stringLiteral(args[0]); ok {
			if _, err := time.ParseDuration(text); err != nil {
				return c.refuse(&Error{c.offset(args[0]), "this is not a duration", "use the units h, m and s: two days are `48h`"})
			}
		}
	}
	if name == "matches" {
		if pattern, ok := stringLiteral(args[1]); ok {
			m, err := newMatcher(pattern)
			if err != nil {
				return c.refuse(&Error{Offset: c.offset(args[1]), Message: err.Error()})
			}
			return strict(alwaysBool, c.compileAll(args[:1]), m.match)
		}
	}
	return strict(f.result, c.compileAll(args), f.call)
}
