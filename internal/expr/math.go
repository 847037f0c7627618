package expr

import (
	"math/big"
	"regexp"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/aval-gateway/aval/internal/exact"
)

// The operations here return nil for arguments of the wrong type.

const maxPlaces = 40

func sum(s *Scope, args []ref.Val) ref.Val {
	list, ok := args[0].(traits.Lister)
	if !ok {
		return nil
	}
	total := number("0")
	for _, item := range items(list) {
		n, ok := item.(number)
		if !ok {
			return mismatch("sum", item)
		}
		s.spend(total.cost())
		next := total.plus(n)
		if total, ok = next.(number); !ok {
			return next
		}
	}
	return total
}

// extreme finds the least (-1) or the greatest (+1) of its arguments, or of one list.
func extreme(direction int) operation {
	return func(s *Scope, args []ref.Val) ref.Val {
		if list, ok := args[0].(traits.Lister); ok && len(args) == 1 {
			args = items(list)
		}
		if len(args) == 0 {
			return fail("an empty list has no least or greatest item")
		}
		var best number
		for i, item := range args {
			n, ok := item.(number)
			if !ok {
				return mismatch("math.least or math.greatest", item)
			}
			if i == 0 || n.compare(best) == direction {
				best = n
			}
			s.spend(best.cost())
		}
		return best
	}
}

func abs(_ *Scope, args []ref.Val) ref.Val {
	n, ok := args[0].(number)
	switch {
	case !ok:
		return nil
	case n[0] == '-':
		return n[1:]
	}
	return n
}

func sign(_ *Scope, args []ref.Val) ref.Val {
	if n, ok := args[0].(number); ok {
		return fromInt(int64(n.compare("0")))
	}
	return nil
}

// roundings say, of the part that is cut off, whether it moves the number away from zero.
var roundings = map[string]func(rest *big.Rat) bool{
	"trunc": func(*big.Rat) bool { return false },
	"ceil":  func(rest *big.Rat) bool { return rest.Sign() > 0 },
	"floor": func(rest *big.Rat) bool { return rest.Sign() < 0 },
	"round": func(rest *big.Rat) bool { return new(big.Rat).Abs(rest).Cmp(big.NewRat(1, 2)) >= 0 },
}

func rounding(away func(rest *big.Rat) bool) operation {
	return func(s *Scope, args []ref.Val) ref.Val {
		n, ok := args[0].(number)
		if !ok {
			return nil
		}
		var places types.Int
		if len(args) == 2 {
			if places, ok = toLibrary(args[1]).(types.Int); !ok || places < 0 || places > maxPlaces {
				return fail("rounding takes 0 to 40 decimal places")
			}
		}
		s.spend(2 * decimalCost)
		unit := ("1e" + fromInt(int64(places))).rat()
		scaled := new(big.Rat).Mul(n.rat(), unit)
		kept := new(big.Rat).SetInt(whole(scaled))
		if rest := scaled.Sub(scaled, kept); away(rest) {
			kept.Add(kept, big.NewRat(int64(rest.Sign()), 1))
		}
		return fromRat(kept.Quo(kept, unit), int(places))
	}
}

var numeric = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// toNumber takes a number, or one in a string, as many backends send amounts.
func toNumber(_ *Scope, args []ref.Val) ref.Val {
	switch v := args[0].(type) {
	case number:
		return v
	case types.String:
		if !exact.InRange(exact.Number(v)) || !numeric.MatchString(string(v)) {
			return fail("a string is not a number")
		}
		return number(v)
	}
	return nil
}

// count is lists.range.
func count(s *Scope, args []ref.Val) ref.Val {
	n, ok := toLibrary(args[0]).(types.Int)
	if !ok || n < 0 {
		return fail("lists.range takes a whole number, zero or more")
	}
	s.spend(2 * int(min(n, maxCost)))
	list := make([]ref.Val, n)
	for i := range list {
		list[i] = fromInt(int64(i))
	}
	return newList(list)
}
