package expr

import (
	"errors"
	"math/big"
	"regexp"
	"regexp/syntax"
	"strings"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// overrides go before CEL's functions of the same name. One that returns nil leaves the call to CEL.
func overrides() map[string]operation {
	own := map[string]operation{
		operators.Equals:        func(s *Scope, args []ref.Val) ref.Val { return s.equal(args[0], args[1]) },
		operators.NotEquals:     func(s *Scope, args []ref.Val) ref.Val { return !s.equal(args[0], args[1]) },
		operators.Less:          comparison(func(order int) bool { return order < 0 }),
		operators.LessEquals:    comparison(func(order int) bool { return order <= 0 }),
		operators.Greater:       comparison(func(order int) bool { return order > 0 }),
		operators.GreaterEquals: comparison(func(order int) bool { return order >= 0 }),
		operators.Add:           add,
		operators.Subtract:      arithmetic(number.minus),
		operators.Multiply:      arithmetic(number.times),
		operators.Divide:        arithmetic(number.over),
		operators.Modulo:        arithmetic(number.modulo),
		operators.Negate:        negate,
		operators.In:            contains,
		"cel.@mapInsert":        insert,
		"int":                   toInt,
		"string":                toString,
		"matches":               matches,
	}
	for _, part := range strings.Fields("FullYear Month DayOfYear DayOfMonth Date DayOfWeek Hours Minutes Seconds Milliseconds") {
		own["get"+part] = checkZone
	}
	return own
}

func (s *Scope) equal(a, b ref.Val) types.Bool {
	if a.Type() == b.Type() { // otherwise the answer is immediate
		s.weigh(a, b)
	}
	return types.Equal(a, b) == types.True
}

func arithmetic(op func(a, b number) ref.Val) operation {
	return func(s *Scope, args []ref.Val) ref.Val {
		a, ok1 := args[0].(number)
		b, ok2 := args[1].(number)
		if !ok1 || !ok2 {
			return nil
		}
		s.weigh(args...)
		return op(a, b)
	}
}

func comparison(holds func(order int) bool) operation {
	return arithmetic(func(a, b number) ref.Val { return types.Bool(holds(a.compare(b))) })
}

var addNumbers = arithmetic(number.plus)

func add(s *Scope, args []ref.Val) ref.Val {
	a, ok1 := args[0].(traits.Lister)
	b, ok2 := args[1].(traits.Lister)
	if !ok1 || !ok2 {
		return addNumbers(s, args)
	}
	if _, growing := a.(traits.MutableLister); growing {
		return a.Add(b)
	}
	s.spend(length(a) + length(b))
	return newList(append(items(a), items(b)...))
}

func negate(s *Scope, args []ref.Val) ref.Val {
	if n, ok := args[0].(number); ok {
		s.weigh(n)
		return number("0").minus(n)
	}
	return nil
}

func contains(s *Scope, args []ref.Val) ref.Val {
	switch collection := args[1].(type) {
	case traits.Mapper:
		s.weigh(args[0])
		key, ok := asKey(args[0])
		return types.Bool(ok && collection.Contains(key) == types.True)
	case traits.Lister:
		for i := range types.Int(length(collection)) {
			if s.spend(1); s.equal(args[0], collection.Get(i)) {
				return types.True
			}
		}
		return types.False
	}
	return nil
}

// insert readies a key of transformMap.
func insert(_ *Scope, args []ref.Val) ref.Val {
	if len(args) == 3 {
		args[1] = toLibrary(args[1])
	}
	return nil
}

func toInt(s *Scope, args []ref.Val) ref.Val {
	if n, ok := args[0].(number); ok {
		s.weigh(n)
		return fromRat(new(big.Rat).SetInt(whole(n.rat())), 0)
	}
	return nil
}

func toString(_ *Scope, args []ref.Val) ref.Val {
	if n, ok := args[0].(number); ok {
		return n.ConvertToType(types.StringType)
	}
	if args[0] == types.NullValue {
		return mismatch("string", args[0])
	}
	return nil
}

// A matcher is a regular expression that knows its size, by which the time that it takes grows.
type matcher struct {
	*regexp.Regexp
	size int
}

func newMatcher(pattern string) (matcher, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return matcher{}, err
	}
	size := patternSize(tree)
	if size > maxPatternSize {
		return matcher{}, errors.New("the regular expression is too large")
	}
	re, err := regexp.Compile(pattern)
	return matcher{re, size}, err
}

func patternSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += patternSize(sub)
	}
	return size * max(1, tree.Min, tree.Max)
}

func (m matcher) match(s *Scope, args []ref.Val) ref.Val {
	text, ok := args[0].(types.String)
	if !ok {
		return mismatch("matches", args[0])
	}
	s.spend(len(text) * m.size / 8)
	return types.Bool(m.MatchString(string(text)))
}

func matches(s *Scope, args []ref.Val) ref.Val {
	pattern, ok := args[1].(types.String)
	if !ok {
		return mismatch("matches", args...)
	}
	s.spend(len(pattern) * patternByteCost)
	m, err := newMatcher(string(pattern))
	if err != nil {
		return failWith("matches was given a bad regular expression", err)
	}
	s.spend(m.size * 10)
	return m.match(s, args)
}
