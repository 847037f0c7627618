package expr

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"cel.dev/cel-go/common/types/ref"

	"github.com/aval-gateway/aval/internal/spelling"
)

// A Function is one of the catalogue's own functions.
type Function struct {
	Params []string
	Body   string
}

// An Env compiles expressions that share constants and functions. It is safe for concurrent use.
type Env struct {
	constants map[string]ref.Val
	functions map[string]*userFunction
	compiled  sync.Map // source to *Expr
}

type userFunction struct {
	Function
	compiling bool
	body      *Expr
	mistake   *Error
}

// NewEnv compiles the functions, and returns their mistakes by name. The Env is usable even so: a call of a faulty
// function compiles, so that the mistake is told once, and fails when it runs. Constants are values of package exact.
func NewEnv(constants map[string]any, functions map[string]Function) (*Env, map[string]*Error) {
	e := &Env{constants: map[string]ref.Val{}, functions: map[string]*userFunction{}}
	for name, v := range constants {
		e.constants[name] = wrap(v)
	}
	for name, f := range functions {
		e.functions[name] = &userFunction{Function: f}
	}
	mistakes := map[string]*Error{}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if f := e.define(name); f.mistake != nil {
			mistakes[name] = f.mistake
		}
	}
	return e, mistakes
}

// define compiles a function on first need, so that functions can call each other in any order.
func (e *Env) define(name string) *userFunction {
	f := e.functions[name]
	if f.body != nil || f.compiling {
		return f
	}
	f.compiling = true
	if f.mistake = checkSignature(name, f.Params); f.mistake == nil {
		f.body, f.mistake = e.compile(f.Body, f.Params)
	}
	if f.mistake != nil {
		f.body = &Expr{root: constant(fail("function " + name + " has a mistake"))}
	}
	f.compiling = false
	return f
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func checkSignature(name string, params []string) *Error {
	for _, word := range append([]string{name}, params...) {
		if !identifier.MatchString(word) {
			return &Error{Message: fmt.Sprintf("%q cannot be a name", word), Hint: "use letters, digits and _"}
		}
	}
	if f := library()[name]; f != nil && f.global() || slices.Contains(specialForms, name) {
		return &Error{Message: fmt.Sprintf("%q is a built-in function", name), Hint: "choose another name"}
	}
	for i, param := range params {
		if slices.Contains(params[:i], param) {
			return &Error{Message: fmt.Sprintf("parameter %q appears twice", param)}
		}
	}
	return nil
}

// Compile compiles an expression.
func (e *Env) Compile(src string) (*Expr, *Error) {
	if x, ok := e.compiled.Load(src); ok {
		return x.(*Expr), nil
	}
	x, mistake := e.compile(src, nil)
	if mistake != nil {
		return nil, mistake
	}
	x.uses.markPrinted(x.root.flow)
	e.compiled.Store(src, x)
	return x, nil
}

// Condition is like Compile, but refuses what can never be a bool.
func (e *Env) Condition(src string) (*Expr, *Error) {
	x, mistake := e.Compile(src)
	if mistake == nil && x.root.kind == neverBool {
		return nil, notCondition(0)
	}
	return x, mistake
}

// An Error is a mistake in the source of an expression or template.
type Error struct {
	Offset        int // in runes
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

func notCondition(offset int) *Error {
	return &Error{offset, "a condition must be true or false", "compare the value with something, as in `size(x) > 0`"}
}

// unknown reports a name that is not among those known, with the nearest one if it is near enough to be a slip.
func unknown(offset int, what, name string, known []string) *Error {
	return &Error{offset, fmt.Sprintf("unknown %s %q", what, name), spelling.Hint(name, slices.Sorted(slices.Values(known)))}
}
