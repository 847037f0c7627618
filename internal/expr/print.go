package expr

import (
	"regexp"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/aval-gateway/aval/internal/i18n"
)

// print returns v as a string for a person to read, or a failure. It refuses null, so that nobody consents to "null".
func (s *Scope) print(v ref.Val) ref.Val {
	switch v := v.(type) {
	case types.String:
		return v
	case number, types.Bool:
		return v.ConvertToType(types.StringType)
	case types.Timestamp:
		return datetime(s, []ref.Val{v})
	case types.Duration:
		return types.String(v.String())
	case *types.Optional:
		return s.print(orNull(v))
	case traits.Lister:
		texts := make([]string, length(v))
		for i, item := range items(v) {
			text := s.print(item)
			if types.IsError(text) {
				return text
			}
			texts[i] = textOf(text)
		}
		return types.String(strings.Join(texts, ", "))
	}
	return mismatch("printing", v)
}

// printCost is the price of writing a date or an amount in a locale.
const printCost = 100

func money(s *Scope, args []ref.Val) ref.Val {
	v := toNumber(s, args)
	amount, ok := v.(number)
	if !ok {
		return v
	}
	if amount.isFraction() {
		return endless()
	}
	s.spend(printCost)
	r := amount.rat()
	places, _ := r.FloatPrec()
	text, err := i18n.Money(s.subject().Locale, r.FloatString(places), textOf(args[1]))
	if err != nil {
		return fail("money: " + err.Error()) // these errors quote nothing
	}
	return types.String(text)
}

var clause = regexp.MustCompile(`%(?:\.(\d{1,2}))?(.?)`)

// format stands in for CEL's, which rounds through floats.
func format(s *Scope, args []ref.Val) ref.Val {
	pattern, ok1 := args[0].(types.String)
	list, ok2 := args[1].(traits.Lister)
	if !ok1 || !ok2 {
		return nil
	}
	s.spend(len(pattern) + decimalCost*strings.Count(string(pattern), "%"))
	values := items(list)
	var failed ref.Val
	text := clause.ReplaceAllStringFunc(string(pattern), func(match string) string {
		if match == "%%" || failed != nil {
			return "%"
		}
		if len(values) == 0 {
			failed = fail("format has more clauses than values")
			return ""
		}
		parts := clause.FindStringSubmatch(match)
		v := s.print(formatted(s, parts[2], parts[1], values[0]))
		if values = values[1:]; types.IsError(v) {
			failed = v
		}
		return textOf(v)
	})
	if failed != nil {
		return failed
	}
	return types.String(text)
}

func formatted(s *Scope, verb, places string, v ref.Val) ref.Val {
	n, isNumber := v.(number)
	switch {
	case verb == "s" && places == "":
		return v
	case verb == "d" && places == "" && isNumber && n.rat().IsInt():
		return fromRat(n.rat(), 0)
	case verb == "f" && isNumber:
		if places == "" {
			places = "6"
		}
		return rounding(roundings["round"])(s, []ref.Val{n, number(places)})
	}
	return fail("format takes %s, %d with a whole number, and %.2f with a number")
}
