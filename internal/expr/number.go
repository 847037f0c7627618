package expr

import (
	"cmp"
	"errors"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// A number is the language's only kind of number. It is held as text, so that one that is only passed along keeps its
// digits: a JSON number, or a fraction such as 1/3 if it has no decimal form.
type number string

const maxNumberLength = 1000

var numberType = types.NewObjectType("number", traits.ComparerType)

func fromInt(i int64) number { return number(strconv.FormatInt(i, 10)) }

// fromRat writes r with as many decimal places as it needs, and no fewer than places.
func fromRat(r *big.Rat, places int) ref.Val {
	var text string
	if needed, finite := r.FloatPrec(); finite {
		text = r.FloatString(max(needed, places))
	} else {
		text = r.String()
	}
	if len(text) > maxNumberLength {
		return fail("a number has grown too long")
	}
	return number(text)
}

// small returns n if it is written as a whole number that can be added to another without overflow.
func (n number) small() (int64, bool) {
	if len(n) > 18 || strings.ContainsAny(string(n), "./eE") {
		return 0, false
	}
	i, err := strconv.ParseInt(string(n), 10, 64)
	return i, err == nil
}

func (n number) rat() *big.Rat {
	if i, ok := n.small(); ok {
		return big.NewRat(i, 1)
	}
	r, _ := new(big.Rat).SetString(string(n))
	return r
}

func (n number) isFraction() bool { return strings.Contains(string(n), "/") }

// places counts the digits after the point, so that 19.10 * 3 can be 57.30.
func (n number) places() int {
	_, after, _ := strings.Cut(string(n), ".")
	if strings.ContainsAny(after, "eE") {
		return 0
	}
	return len(after)
}

func bothSmall(n, m number) (a, b int64, ok bool) {
	if a, ok = n.small(); ok {
		b, ok = m.small()
	}
	return a, b, ok
}

func (n number) compare(m number) int {
	if a, b, ok := bothSmall(n, m); ok {
		return cmp.Compare(a, b)
	}
	return n.rat().Cmp(m.rat())
}

func (n number) plus(m number) ref.Val {
	if a, b, ok := bothSmall(n, m); ok {
		return fromInt(a + b)
	}
	return fromRat(new(big.Rat).Add(n.rat(), m.rat()), max(n.places(), m.places()))
}

func (n number) minus(m number) ref.Val {
	if a, b, ok := bothSmall(n, m); ok {
		return fromInt(a - b)
	}
	return fromRat(new(big.Rat).Sub(n.rat(), m.rat()), max(n.places(), m.places()))
}

func (n number) times(m number) ref.Val {
	if a, b, ok := bothSmall(n, m); ok && len(n)+len(m) <= 18 {
		return fromInt(a * b)
	}
	return fromRat(new(big.Rat).Mul(n.rat(), m.rat()), max(n.places(), m.places()))
}

func (n number) over(m number) ref.Val {
	if m.IsZeroValue() {
		return fail("division by zero")
	}
	return fromRat(new(big.Rat).Quo(n.rat(), m.rat()), n.places())
}

// modulo has the sign of n, as in CEL.
func (n number) modulo(m number) ref.Val {
	if m.IsZeroValue() {
		return fail("division by zero")
	}
	a, b := n.rat(), m.rat()
	times := new(big.Rat).SetInt(whole(new(big.Rat).Quo(a, b)))
	return fromRat(a.Sub(a, b.Mul(b, times)), max(n.places(), m.places()))
}

// whole drops r's fraction.
func whole(r *big.Rat) *big.Int { return new(big.Int).Quo(r.Num(), r.Denom()) }

// The methods below make a number a CEL value.

func (n number) Type() ref.Type    { return numberType }
func (n number) Value() any        { return n }
func (n number) IsZeroValue() bool { return n.compare("0") == 0 }

func (n number) Equal(other ref.Val) ref.Val {
	m, ok := other.(number)
	return types.Bool(ok && (n == m || n.compare(m) == 0))
}

func (n number) Compare(other ref.Val) ref.Val {
	if m, ok := other.(number); ok {
		return types.Int(n.compare(m))
	}
	return mismatch("a comparison", n, other)
}

func (n number) ConvertToType(t ref.Type) ref.Val {
	switch {
	case t == types.TypeType:
		return numberType
	case t != types.StringType:
		return mismatch(t.TypeName(), n)
	case n.isFraction():
		return endless()
	}
	return types.String(n)
}

func (n number) ConvertToNative(reflect.Type) (any, error) {
	return nil, errors.New("an exact number has no native form")
}

func endless() ref.Val {
	return fail("a quotient has no exact decimal form: round it, as in math.round(x, 2)")
}
