package expr

import (
	"context"
	"time"

	"cel.dev/cel-go/common/types/ref"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
)

// A Scope is what the expressions of one evaluation see. It remembers the facts that it has worked out, so use it for
// one evaluation, on one goroutine. All values are those of package exact.
type Scope struct {
	Context context.Context
	Subject *action.Subject // user, tenant and conversation; also the locale and time zone of printed values
	Tool    string
	Args    map[string]any
	Now     time.Time
	Facts   map[string]*Expr // each is evaluated on first use
	World   World
	Result  any // the backend's reply, once there is one
	Status  int // that reply's HTTP status
	Draft   any // the letter that the tool writes or sends

	spent   int
	facts   map[string]ref.Val // nil while being worked out
	answers map[string]ref.Val // from World
}

// World answers read() and history(). Its errors fail the expression, and errors.Is finds them in that failure.
type World interface {
	// Read returns the whole result of a read tool, or nil if it finds nothing.
	Read(ctx context.Context, tool string, args map[string]any) (any, error)
	// History returns the user's earlier successes with a tool, oldest first.
	History(ctx context.Context, tool string) ([]any, error)
}

// maxReads is how many different questions one Scope may put to its World.
const maxReads = 100

func (s *Scope) fact(name string) ref.Val {
	if v, seen := s.facts[name]; seen {
		if v == nil {
			return fail("fact " + name + " depends on itself")
		}
		return v
	}
	x := s.Facts[name]
	if x == nil {
		return fail("there is no fact " + name)
	}
	if s.facts == nil {
		s.facts = map[string]ref.Val{}
	}
	s.facts[name] = nil
	v := x.run(s, nil)
	s.facts[name] = v
	return v
}

func (s *Scope) read(tool string, arguments ref.Val) ref.Val {
	v, failed := s.export(arguments)
	if failed != nil {
		return failed
	}
	args, ok := v.(map[string]any)
	if !ok {
		return fail("read needs a map of arguments")
	}
	return s.ask("read of "+tool, exact.ByValue(args), func() (any, error) { return s.World.Read(s.Context, tool, args) })
}

func (s *Scope) history(tool string) ref.Val {
	return s.ask("history of "+tool, nil, func() (any, error) { return s.World.History(s.Context, tool) })
}

// ask puts a question to the World once, so that all the rules of an evaluation judge the same answer.
func (s *Scope) ask(question string, args []byte, answer func() (any, error)) ref.Val {
	key := question + string(args)
	if v, seen := s.answers[key]; seen {
		return v
	}
	if s.World == nil {
		return fail("the " + question + " cannot be made here")
	}
	if len(s.answers) >= maxReads {
		return failWith("too many reads", ErrTooManyReads)
	}
	native, err := answer()
	v := wrap(native)
	if err != nil {
		v = failWith("the "+question+" failed", err)
	}
	if s.answers == nil {
		s.answers = map[string]ref.Val{}
	}
	s.answers[key] = v
	return v
}

var nobody action.Subject

func (s *Scope) subject() *action.Subject {
	if s.Subject == nil {
		return &nobody
	}
	return s.Subject
}

// KnownFacts returns the facts that have been worked out, less those that failed or have no JSON form.
func (s *Scope) KnownFacts() map[string]any {
	known := map[string]any{}
	for name, v := range s.facts {
		if v == nil {
			continue
		}
		printed := Expr{root: constant(v)}
		if value, err := printed.Eval(new(Scope)); err == nil {
			known[name] = value
		}
	}
	return known
}
