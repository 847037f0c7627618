package exact

import (
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// A Number is a JSON number as it was written.
type Number = json.Number

const (
	maxDigits   = 40
	maxExponent = 400 // above any float64, and small enough that arithmetic stays cheap
)

// InRange reports whether the JSON number n is within the limits on digits and exponent.
func InRange(n Number) bool {
	digits := string(n)
	if i := strings.IndexAny(digits, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(digits[i+1:])
		if err != nil || exponent > maxExponent || exponent < -maxExponent {
			return false
		}
		digits = digits[:i]
	}
	return len(digits)-strings.Count(digits, "-")-strings.Count(digits, ".") <= maxDigits
}

// plain writes n in the one form that all numbers of its value share: 40, 40.0 and 4e1 are all 40.
func plain(n Number) string {
	d, _, err := apd.NewFromString(string(n))
	if err != nil {
		return string(n)
	}
	if d.IsZero() {
		return "0"
	}
	d.Reduce(d)
	if d.Exponent > maxDigits || d.Exponent < -maxDigits {
		return d.Text('e') // or a list of 1e400s would grow seventyfold
	}
	return d.Text('f')
}

// Amount returns the value of a number that is not negative.
func Amount(v any) (*big.Rat, bool) {
	n, ok := v.(Number)
	if !ok || !InRange(n) {
		return nil, false
	}
	amount, ok := new(big.Rat).SetString(string(n))
	return amount, ok && amount.Sign() >= 0
}
