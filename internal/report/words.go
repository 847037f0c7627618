package report

import (
	"strings"
	"time"
	"unicode"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
)

// Label makes a name such as late-change, order_id or dueDate readable.
func Label(name string) string {
	var words []rune
	previous := ' '
	for _, r := range name {
		switch {
		case (r == '_' || r == '-') && previous != ' ':
			r = ' '
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			words = append(words, ' ')
		}
		words, previous = append(words, r), r
	}
	if len(words) > 0 {
		words[0] = unicode.ToTitle(words[0])
	}
	return string(words)
}

// Value writes one argument for a person. A number keeps its digits, and null is "".
func Value(locale string, value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case bool:
		if value {
			return i18n.Say(locale, "plain.yes")
		}
		return i18n.Say(locale, "plain.no")
	}
	return exact.Text(value)
}

// Span writes a length of time to the second, as in "1 h 30 min".
func Span(locale string, d time.Duration) string {
	const day = 24 * time.Hour
	var parts []string
	for _, unit := range []struct {
		length time.Duration
		key    string
	}{{day, "plain.days"}, {time.Hour, "plain.hours"}, {time.Minute, "plain.minutes"}, {time.Second, "plain.seconds"}} {
		if n := d / unit.length; n > 0 || unit.length == time.Second && parts == nil {
			parts, d = append(parts, i18n.Say(locale, unit.key, "Count", int(n))), d%unit.length
		}
	}
	return strings.Join(parts, " ")
}
