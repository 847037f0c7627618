// Package expr compiles and evaluates the catalogue's CEL expressions and templates, with exact numbers.
//
// cel-go parses the source, expands its macros and supplies the library of functions. This package turns the tree into
// closures itself, because it keeps promises that cel-go's interpreter does not: there is one kind of number and it is
// exact, maps are walked in sorted order, work is paid for before it is done, and no error quotes a value.
package expr

import (
	"errors"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// An Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	source string
	root   node
	locals int // slots for parameters and the variables of macros
	size   int // nodes in the tree
	uses   Uses
}

// String returns x as it was written.
func (x *Expr) String() string { return x.source }

// Uses tells what x depends on.
func (x *Expr) Uses() Uses { return x.uses }

// Eval returns x's value as a value of package exact. A timestamp becomes RFC 3339 text. The error is a [*Failure].
func (x *Expr) Eval(s *Scope) (_ any, err error) {
	defer catch(&err)
	v, failed := s.export(x.run(s, nil))
	return v, asError(failed)
}

// Bool evaluates a condition. Any value but a bool is an error.
func (x *Expr) Bool(s *Scope) (_ bool, err error) {
	defer catch(&err)
	v := x.run(s, nil)
	if b, ok := v.(types.Bool); ok {
		return bool(b), nil
	}
	return false, asError(mismatch("a condition", v))
}

func (x *Expr) run(s *Scope, params []ref.Val) ref.Val {
	s.spend(x.size)
	locals := make([]ref.Val, x.locals)
	copy(locals, params)
	return x.root.eval(frame{s, locals})
}

// The limits of one Scope. An evaluation that reaches one will reach it again: do not retry.
var (
	ErrTooCostly    = errors.New("the cost limit of one evaluation is spent")
	ErrTooManyReads = errors.New("over 100 different reads in one evaluation")
)

// A Failure is why an evaluation failed. Its text quotes no values.
type Failure struct {
	reason string
	cause  error
}

func (f *Failure) Error() string { return f.reason }

// Is lets errors.Is find the cause, without handing its text to whoever walks the chain.
func (f *Failure) Is(target error) bool { return errors.Is(f.cause, target) }

// As does the same for errors.As.
func (f *Failure) As(target any) bool { return errors.As(f.cause, target) }

// Detail adds the raw cause, which can quote values. It is for the author's terminal, never for a log or a reply.
func (f *Failure) Detail() string {
	if f.cause == nil {
		return f.reason
	}
	return f.reason + ": " + f.cause.Error()
}

// While an expression runs a failure is a value, as CEL has it, so that && and || can pass over one.
func fail(reason string) ref.Val { return failWith(reason, nil) }

func failWith(reason string, cause error) ref.Val { return types.WrapErr(&Failure{reason, cause}) }

// mismatch returns the first failure among values, or else one that says that what cannot take their types.
func mismatch(what string, values ...ref.Val) ref.Val {
	for _, v := range values {
		if types.IsError(v) {
			return v
		}
	}
	return fail(what + " cannot take " + typeNames(values))
}

func asError(failed ref.Val) error {
	if failed == nil {
		return nil
	}
	return failed.(*types.Err).Unwrap()
}

// catch ends an evaluation that has spent its budget, or on which a library function has panicked.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Failure:
		*err = r
	default:
		*err = &Failure{"the expression could not be evaluated", fmt.Errorf("panic: %v", r)}
	}
}
