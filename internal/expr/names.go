package expr

import (
	"cmp"
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/aval-gateway/aval/internal/action"
)

func variable(k kind, get func(frame) any) node {
	return node{kind: k, eval: func(f frame) ref.Val { return wrap(get(f)) }}
}

// records are the variables whose fields are known before anything runs.
var records = map[string]map[string]node{
	"user": {
		"id":       variable(neverBool, func(f frame) any { return types.String(f.subject().UserID) }),
		"attrs":    variable(neverBool, func(f frame) any { return map[string]any(f.subject().Attrs) }),
		"verified": variable(alwaysBool, func(f frame) any { return f.subject().Verified }),
	},
	"conversation": {
		"id":        variable(neverBool, func(f frame) any { return f.subject().Conversation }),
		"locale":    variable(neverBool, func(f frame) any { return f.subject().Locale }),
		"untrusted": variable(alwaysBool, func(f frame) any { return f.subject().Exposure.Includes(action.Untrusted) }),
		"data":      variable(neverBool, func(f frame) any { return f.subject().Exposure.Classes() }),
		"timezone":  variable(neverBool, func(f frame) any { return f.subject().Timezone }),
	},
}

var variables = []string{"args", "user", "tenant", "conversation", "tool", "facts", "now", "result", "status", "constants", "draft"}

var typesByName = map[string]*types.Type{
	"bool": types.BoolType, "string": types.StringType, "number": numberType,
	"list": types.ListType, "map": types.MapType, "null_type": types.NullType,
}

// A local is a parameter, or a variable of a macro.
type local struct {
	node
	name string
}

// declare makes a local visible, with the kind and flow of like, and returns its slot.
func (c *compiler) declare(name string, like node) int {
	slot := c.locals
	c.locals++
	get := func(f frame) ref.Val { return f.locals[slot] }
	c.visible = append(c.visible, local{node{eval: get, kind: like.kind, flow: like.flow}, name})
	return slot
}

func (c *compiler) local(name string) *local {
	for i := len(c.visible) - 1; i >= 0; i-- {
		if c.visible[i].name == name {
			return &c.visible[i]
		}
	}
	return nil
}

// global returns e's name if it is one that no local hides.
func (c *compiler) global(e ast.Expr) string {
	if c.local(e.AsIdent()) != nil {
		return ""
	}
	return e.AsIdent()
}

func (c *compiler) name(e ast.Expr) node {
	name := e.AsIdent()
	if l := c.local(name); l != nil {
		return l.node
	}
	if slices.Contains(variables, name) {
		return c.variable(name, c.offset(e))
	}
	if v, ok := c.env.constants[name]; ok {
		return constant(v)
	}
	if t, ok := typesByName[name]; ok {
		return constant(t)
	}
	known := slices.AppendSeq(slices.Clone(variables), maps.Keys(c.env.constants))
	for _, l := range c.visible {
		known = append(known, l.name)
	}
	mistake := unknown(c.offset(e), "name", name, known)
	mistake.Hint = cmp.Or(mistake.Hint, "this is an expression: put text in quotes, as in `'\""+name+"\"'`")
	return c.refuse(mistake)
}

func (c *compiler) variable(name string, offset int) node {
	switch name {
	case "args":
		c.uses.Args = append(c.uses.Args, ArgUse{Offset: offset})
		n := variable(neverBool, func(f frame) any { return f.Args })
		n.arg = len(c.uses.Args)
		return n
	case "tenant":
		return variable(neverBool, func(f frame) any { return types.String(f.subject().Tenant) })
	case "tool":
		return variable(neverBool, func(f frame) any { return types.String(f.Tool) })
	case "now":
		c.uses.Now = true
		n := variable(neverBool, func(f frame) any { return types.Timestamp{Time: f.Now.UTC()} })
		n.flow = []source{{now: true}}
		return n
	case "result":
		c.uses.Result = true
		return variable(maybeBool, func(f frame) any { return f.Result })
	case "draft":
		c.uses.Draft = true
		return variable(neverBool, func(f frame) any { return f.Draft })
	case "status":
		c.uses.Status = true
		return variable(neverBool, func(f frame) any { return fromInt(int64(f.Status)) })
	case "constants":
		return constant(types.NewMap(adapter{}, c.env.constants))
	case "facts":
		return c.refuse(&Error{offset, "facts are used one at a time, by name", "write `facts.name`"})
	}
	c.uses.Exposure = c.uses.Exposure || name == "conversation"
	return variable(neverBool, func(f frame) any {
		record := map[string]any{}
		for key, field := range records[name] {
			record[key] = field.eval(f)
		}
		return record
	})
}

// field compiles operand.name in any of its spellings.
func (c *compiler) field(operand ast.Expr, name string, how access) node {
	at := c.offset(operand)
	switch owner := c.global(operand); owner {
	case "facts":
		if how != required {
			return c.refuse(&Error{at, "a fact is always present", "write `facts." + name + " != null`"})
		}
		c.uses.Facts = append(c.uses.Facts, FactUse{Name: name, Offset: at})
		return node{eval: func(f frame) ref.Val { return f.fact(name) }, flow: []source{{fact: name}}}
	case "constants":
		v, ok := c.env.constants[name]
		if !ok {
			return c.refuse(unknown(at, "constant", name, slices.Collect(maps.Keys(c.env.constants))))
		}
		if how == required {
			return constant(v)
		}
	case "tenant", "tool":
		return c.refuse(&Error{at, "`" + owner + "` is a name, and has no fields", "write `" + owner + "` alone"})
	case "user", "conversation":
		c.uses.Exposure = c.uses.Exposure || name == "untrusted" || name == "data"
		n, ok := records[owner][name]
		if !ok {
			return c.refuse(unknown(at, "field of "+owner, name, slices.Collect(maps.Keys(records[owner]))))
		}
		if how == required {
			return n
		}
	}
	from := c.compile(operand)
	if from.arg > 0 {
		use := &c.uses.Args[from.arg-1]
		use.Path = append(use.Path, name)
	}
	n := lookup(from, constant(types.String(name)), how, "field "+name)
	n.arg = from.arg
	return n
}
