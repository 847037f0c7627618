package expr

// A Function is one of the catalogue's own functions.
type Function struct {
	Params []string
	Body   string
}

// An Env compiles expressions that share constants and functions.
type Env struct{}

// NewEnv compiles the functions, and returns their mistakes by name. The Env is usable even so.
// Constants are values of package exact.
func NewEnv(constants map[string]any, functions map[string]Function) (*Env, map[string]*Error) {
	return &Env{}, nil
}

// Compile compiles an expression.
func (e *Env) Compile(src string) (*Expr, *Error) { panic("contract") }

// Condition is like Compile, but refuses what can never be a bool.
func (e *Env) Condition(src string) (*Expr, *Error) { panic("contract") }

// Template compiles text with {{ expressions }} in it.
func (e *Env) Template(src string) (*Template, *Error) { panic("contract") }

// An Error is a mistake in the source of an expression or template.
type Error struct {
	Offset        int // in runes
	Message, Hint string
}

func (e *Error) Error() string { return e.Message }

// Uses tells what x depends on.
func (x *Expr) Uses() Uses { panic("contract") }

// Uses tells what t's expressions depend on.
func (t *Template) Uses() Uses { panic("contract") }
