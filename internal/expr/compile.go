package expr

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/aval-gateway/aval/internal/exact"
)

// A frame is one run of an expression or function.
type frame struct {
	*Scope
	locals []ref.Val
}

// A node is a compiled part of an expression, with what is known of it before it runs.
type node struct {
	eval func(frame) ref.Val
	kind kind
	flow []source // what reaches its value other than through a comparison
	arg  int      // if the node is a path into args, its place in Uses.Args, from 1
}

type kind int

const (
	maybeBool kind = iota
	alwaysBool
	neverBool
)

func constant(v ref.Val) node {
	n := node{eval: func(frame) ref.Val { return v }, kind: neverBool}
	switch v.(type) {
	case types.Bool:
		n.kind = alwaysBool
	case *types.Err:
		n.kind = maybeBool
	}
	return n
}

// A compiler turns one syntax tree into nodes. It keeps the first mistake, and goes on.
type compiler struct {
	*Expr
	env     *Env
	src     []rune
	info    *ast.SourceInfo
	visible []local // innermost last
	mistake *Error
}

func (e *Env) compile(src string, params []string) (*Expr, *Error) {
	if strings.TrimSpace(src) == "" {
		return nil, &Error{Message: "the expression is empty"}
	}
	text := common.NewTextSource(src)
	tree, problems := celParser().Parse(text)
	if list := problems.GetErrors(); len(list) > 0 {
		offset, _ := text.LocationOffset(list[0].Location)
		return nil, syntaxError([]rune(src), int(offset), list[0].Message)
	}
	c := &compiler{Expr: &Expr{source: src}, env: e, src: []rune(src), info: tree.SourceInfo()}
	for _, name := range params {
		c.declare(name, node{flow: []source{{param: name}}})
	}
	if c.root = c.compile(tree.Expr()); c.mistake != nil {
		return nil, c.mistake
	}
	return c.Expr, nil
}

func syntaxError(src []rune, offset int, message string) *Error {
	offset = min(max(offset, 0), len(src))
	mistake := &Error{Offset: offset, Message: strings.Replace(message, "Syntax error", "syntax error", 1)}
	switch rest := string(src[offset:]); {
	case strings.Contains(message, "int literal"):
		mistake.Hint = "end a whole number of over 18 digits with `.0`"
	case strings.HasPrefix(rest, "="):
		mistake.Hint = "did you mean `==`?"
	case strings.HasPrefix(rest, "and "):
		mistake.Hint = "did you mean `&&`?"
	case strings.HasPrefix(rest, "or "):
		mistake.Hint = "did you mean `||`?"
	}
	return mistake
}

func (c *compiler) offset(e ast.Expr) int {
	for e.Kind() == ast.SelectKind { // the parser places a.b at its dot
		e = e.AsSelect().Operand()
	}
	span, _ := c.info.GetOffsetRange(e.ID())
	return min(max(int(span.Start), 0), len(c.src))
}

func (c *compiler) refuse(mistake *Error) node {
	if c.mistake == nil {
		c.mistake = mistake
	}
	return node{}
}

func (c *compiler) compile(e ast.Expr) node {
	c.size++
	switch e.Kind() {
	case ast.LiteralKind:
		return c.literal(e)
	case ast.IdentKind:
		return c.name(e)
	case ast.SelectKind:
		selection := e.AsSelect()
		how := required
		if selection.IsTestOnly() {
			how = tested
		}
		return c.field(selection.Operand(), selection.FieldName(), how)
	case ast.CallKind:
		return c.call(e)
	case ast.ListKind:
		return c.list(e.AsList())
	case ast.MapKind:
		return c.object(e.AsMap())
	case ast.ComprehensionKind:
		return c.perhaps(func(e ast.Expr) node { return c.loop(e.AsComprehension()) }, e)
	default:
		return c.refuse(&Error{c.offset(e), "there are no message types", `write a map, as in {"id": 1}`})
	}
}

func (c *compiler) compileAll(list []ast.Expr) []node {
	nodes := make([]node, len(list))
	for i, e := range list {
		nodes[i] = c.compile(e)
	}
	return nodes
}

var decimalLiteral = regexp.MustCompile(`(\d*\.)?\d+([eE][-+]?\d+)?`)

// literal reads a decimal again from the source, since the parser has rounded it to a float.
func (c *compiler) literal(e ast.Expr) node {
	rounded, ok := e.AsLiteral().(types.Double)
	if !ok {
		return constant(fromLibrary(e.AsLiteral()))
	}
	text := decimalLiteral.FindString(string(c.src[c.offset(e):]))
	if f, _ := strconv.ParseFloat(text, 64); f != math.Abs(float64(rounded)) || !exact.InRange(exact.Number(text)) {
		return c.refuse(&Error{Offset: c.offset(e), Message: string(exact.NumberRange)})
	}
	if math.Signbit(float64(rounded)) {
		text = "-" + text
	}
	if n := number(text); !json.Valid([]byte(text)) { // such as .5
		return constant(fromRat(n.rat(), n.places()))
	}
	return constant(number(text))
}

func stringLiteral(e ast.Expr) (string, bool) {
	s, ok := e.AsLiteral().(types.String)
	return string(s), ok
}

// strict makes a node that applies op to the values of operands, unless one of them fails.
func strict(result kind, operands []node, op func(*Scope, []ref.Val) ref.Val) node {
	n := node{kind: result, eval: func(f frame) ref.Val {
		values := make([]ref.Val, len(operands))
		for i := range operands {
			if values[i] = operands[i].eval(f); types.IsError(values[i]) {
				return values[i]
			}
		}
		return op(f.Scope, values)
	}}
	if result != alwaysBool {
		n.flow = flowOf(operands...)
	}
	return n
}
