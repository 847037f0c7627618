package expr

import (
	"maps"
	"sync"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types/ref"
)

// IsOneRead reports whether x makes one read() at most, on values that need no other.
func (x *Expr) IsOneRead() bool {
	u := &x.uses
	return len(u.Reads) == 1 && len(u.Facts)+len(u.Histories) == 0 && !u.Result && !u.Status && x.locals == 0
}

// ReadAhead makes the reads of some facts side by side, so that the evaluation finds their answers waiting. Each fact
// must be one read. The World must be safe for concurrent use.
func (s *Scope) ReadAhead(facts []string) {
	if len(facts) < 2 {
		return
	}
	copies := make([]Scope, len(facts))
	var reads sync.WaitGroup
	for i, name := range facts {
		copies[i] = *s
		copies[i].facts, copies[i].answers = nil, nil
		reads.Go(func() { _, _ = s.Facts[name].Eval(&copies[i]) }) // a failure comes again when the fact is used
	}
	reads.Wait()
	if s.answers == nil {
		s.answers = map[string]ref.Val{}
	}
	for i := range copies {
		maps.Copy(s.answers, copies[i].answers)
	}
}

// perhaps compiles a part that is not always evaluated.
func (c *compiler) perhaps(compile func(ast.Expr) node, e ast.Expr) node {
	first := len(c.uses.Facts)
	n := compile(e)
	for i := first; i < len(c.uses.Facts); i++ {
		c.uses.Facts[i].Perhaps = true
	}
	return n
}
