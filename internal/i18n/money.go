package i18n

import (
	"errors"

	"github.com/bojanz/currency"
	"github.com/cockroachdb/apd/v3"
)

// The errors of Money. They quote neither the amount nor the currency.
var (
	ErrAmount   = errors.New("not a decimal amount of at most 38 digits, or nearer to zero than a millionth")
	ErrCurrency = errors.New("not an ISO 4217 currency code, such as EUR")
)

// Beyond these limits the formatter would round the amount or garble it.
const (
	maxAmountDigits = 38
	minMagnitude    = -5 // that of 0.000001
)

// Money writes a decimal amount with at least its currency's usual decimals, and with more rather than round it.
func Money(locale, amount, code string) (string, error) {
	usual, known := currency.GetDigits(code)
	if !known {
		return "", ErrCurrency
	}
	number, _, err := apd.NewFromString(amount)
	if err != nil || number.Form != apd.Finite {
		return "", ErrAmount
	}
	number.Reduce(number)
	decimals := max(int64(usual), -int64(number.Exponent))
	magnitude := number.NumDigits() + int64(number.Exponent)
	if magnitude < minMagnitude || max(magnitude, 0)+decimals > maxAmountDigits {
		return "", ErrAmount
	}
	sum, err := currency.NewAmount(number.Text('f'), code)
	if err != nil {
		return "", ErrAmount
	}
	place := currency.NewLocale(locale)
	if place.Language == "pt" && place.Territory == "" {
		place.Territory = "PT"
	}
	formatter := currency.NewFormatter(place)
	formatter.MaxDigits = uint8(decimals) //nolint:gosec // at most maxAmountDigits
	return formatter.Format(sum), nil
}
