package expr

import (
	"math/bits"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// Cost is counted in steps, each about as long as evaluating one node. It depends on the values alone, never on a clock.
const (
	maxCost         = 3_000_000
	bytesPerStep    = 16
	mapCost         = 8
	decimalCost     = 12
	exponentCost    = 200 // 1e400 is short to write and long to work with
	zoneCost        = 300 // looking for a time zone on disk
	patternByteCost = 200 // a few bytes can name a whole class of Unicode
	maxPatternSize  = 20_000
)

// spend pays for work that is about to be done. Past the limit it unwinds to catch: no || may pass over that.
func (s *Scope) spend(steps int) {
	if s.spent += min(steps, maxCost+1); s.spent > maxCost {
		panic(&Failure{"the evaluation is too costly", ErrTooCostly})
	}
}

// weigh pays for one pass over values, at every depth, and returns the price.
func (s *Scope) weigh(values ...ref.Val) int {
	before := s.spent
	for _, v := range values {
		switch v := v.(type) {
		case types.String:
			s.spend(1 + len(v)/bytesPerStep)
		case types.Bytes:
			s.spend(1 + len(v)/bytesPerStep)
		case number:
			s.spend(v.cost())
		case *types.Optional:
			s.weigh(orNull(v))
		case traits.Mapper:
			s.spend(mapCost + 2*length(v))
			for it := v.Iterator(); it.HasNext() == types.True; {
				key := it.Next()
				s.weigh(key, v.Get(key))
			}
		case traits.Lister:
			s.spend(1 + length(v))
			for i := range types.Int(length(v)) {
				s.weigh(v.Get(i))
			}
		default:
			s.spend(1)
		}
	}
	return s.spent - before
}

func (n number) cost() int {
	if _, ok := n.small(); ok {
		return 1
	}
	if strings.ContainsAny(string(n), "eE") {
		return exponentCost
	}
	return decimalCost + len(n)
}

// price returns how to pay for a call of one of CEL's functions. Most make one pass over their arguments.
func price(name string) func(*Scope, []ref.Val) {
	switch name {
	case "first", "last", "value", "type", "dyn", "optional.of", "optional.ofNonZeroValue":
		return func(*Scope, []ref.Val) {}
	case "size":
		return func(s *Scope, args []ref.Val) { s.spend(len(textOf(args[0])) / bytesPerStep) }
	case "cel.@mapInsert":
		return func(s *Scope, args []ref.Val) { s.spend(mapCost + s.weigh(args[1])) }
	case "sort", "@sortByAssociatedKeys":
		return func(s *Scope, args []ref.Val) { s.spend(s.weigh(args[len(args)-1]) * bits.Len(uint(length(args[0])))) }
	case "distinct":
		return func(s *Scope, args []ref.Val) { s.spend(s.weigh(args...) * length(args[0]) / 4) }
	case "sets.contains", "sets.equivalent", "sets.intersects", "hasOnly", "hasAny", "hasAll", "hasExactly":
		return func(s *Scope, args []ref.Val) {
			s.spend((s.weigh(args[0])*length(args[1]) + s.weigh(args[1])*length(args[0])) / 2)
		}
	case "indexOf", "lastIndexOf":
		return func(s *Scope, args []ref.Val) { s.spend(s.weigh(args...) * (4 + len(textOf(args[1])))) }
	case "charAt", "substring", "reverse", "lowerAscii", "upperAscii", "strings.quote": // these decode runes
		return func(s *Scope, args []ref.Val) { s.spend(3 * s.weigh(args...)) }
	case "split":
		return func(s *Scope, args []ref.Val) { s.spend(s.weigh(args...) + occurrences(args)) }
	case "replace":
		return func(s *Scope, args []ref.Val) { s.spend(s.weigh(args...) + occurrences(args)*s.weigh(args[2])) }
	case "join":
		return func(s *Scope, args []ref.Val) { s.spend(s.weigh(args[0]) + length(args[0])*s.weigh(args[1:]...)) }
	}
	return func(s *Scope, args []ref.Val) { s.weigh(args...) }
}

func occurrences(args []ref.Val) int { return strings.Count(textOf(args[0]), textOf(args[1])) }
