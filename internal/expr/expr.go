// Package expr compiles and evaluates the catalogue's CEL expressions and templates, with exact numbers.
package expr

// An Expr is a compiled expression. It is safe for concurrent use.
type Expr struct{}

// Eval returns x's value as a value of package exact. A timestamp becomes RFC 3339 text.
func (x *Expr) Eval(s *Scope) (any, error) { panic("contract") }

// Bool evaluates a condition. Any value but a bool is an error.
func (x *Expr) Bool(s *Scope) (bool, error) { panic("contract") }

// A Template is text with {{ expressions }} in it.
type Template struct{}

// Render fills in t.
func (t *Template) Render(s *Scope) (string, error) { panic("contract") }
