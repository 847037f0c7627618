package sources

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A figure is an hour, date, amount or phone number, found in folded text.
type figure struct {
	start, end int
	// meanings are the same however it is written. The first is its own; it also bears out the others, as a date bears
	// out the same date without its year.
	meanings []string
}

var monthNames = []string{
	"january|janvier|janeiro|janv|jan", "february|fevrier|fevereiro|fevr|feb|fev", "march|marco|mars|mar",
	"april|avril|abril|apr|avr|abr", "may|maio|mai", "june|juin|junho|jun", "july|juillet|julho|juil|jul",
	"august|agosto|aout|aug", "september|septembre|setembro|sept|sep", "october|octobre|outubro|oct",
	"november|novembre|novembro|nov", "december|decembre|dezembro|dec|dez",
}

var currencies = map[string]string{
	"€": "eur", "eur": "eur", "euro": "eur", "euros": "eur", "$": "usd", "usd": "usd", "dollar": "usd", "dollars": "usd",
	"£": "gbp", "gbp": "gbp", "pound": "gbp", "pounds": "gbp", "r$": "brl", "brl": "brl", "reais": "brl", "chf": "chf",
}

const (
	dayPattern    = `\b(\d{1,2})(?:er|st|nd|rd|th|\.?º|°)?`
	numberPattern = `(\d{1,3}(?:[ .,]\d{3})+(?:[.,]\d{1,2})?|\d+(?:[.,]\d+)?)`
	hourUnit      = `(?:h|heures?|horas?|hours?|hrs?|o'clock)`
	halfDay       = `([ap])\.?m\b\.?`
)

var monthPattern = `(` + strings.Join(monthNames, "|") + `)\b`

// A notation is one way to write a figure.
type notation struct {
	*regexp.Regexp
	read func(m []string) []string // the figure's meanings, from the groups; nil if it is none after all
	lead bool                      // the figure is the first group alone, and the rest is left to be read
}

func written(pattern string, read func(m []string) []string) notation {
	return notation{Regexp: regexp.MustCompile(pattern), read: read}
}

func leading(pattern string, read func(m []string) []string) notation {
	return notation{regexp.MustCompile(pattern), read, true}
}

// notations are tried in this order, each on what the earlier ones have left.
var notations = []notation{
	written(`\b(\d{4})-(\d\d)-(\d\d)\b`, func(m []string) []string { return date(m[3], m[2], m[1]) }),
	written(`\b(\d{1,2})[/.-](\d{1,2})[/.-](\d{4})\b`, func(m []string) []string { return date(m[1], m[2], m[3]) }),
	written(`\b(\d{1,2})/(\d{1,2})(?:/(\d\d))?\b`, func(m []string) []string { return date(m[1], m[2], m[3]) }),
	leading(`\b(\d{1,2})(?:er)?(?: ?- ?| (?:au|to|a|et|and|e) )\d{1,2} (?:de )?`+monthPattern,
		func(m []string) []string { return date(m[1], m[2], "") }),
	written(dayPattern+` (?:de |of )?`+monthPattern+`(?:\.?,? (?:de )?(\d{4})\b)?`, func(m []string) []string { return date(m[1], m[2], m[3]) }),

	written(`\b`+numberPattern+` {0,3}(€|\$|£|(?:euros?|eur|dollars?|usd|pounds?|gbp|reais|brl|chf)\b)(\d\d\b)?`,
		func(m []string) []string { return amount(strings.TrimSuffix(m[1]+","+m[3], ","), m[2]) }),
	written(`(€|r\$|\$|£|\b(?:eur|usd|gbp|brl|chf)) {0,3}`+numberPattern, func(m []string) []string { return amount(m[2], m[1]) }),

	written(`\b(\d{1,2})(?:[:.](\d\d))? ?`+halfDay, func(m []string) []string { return hour(m[1], m[2], m[3]) }),
	written(`\b(\d{1,2})(?::| ?h ?| heures? )([0-5]\d)(?::00)?(?: ?h|min)?\b`, func(m []string) []string { return hour(m[1], m[2], "") }),
	written(`\b(\d{1,3})(?:\.([0-5]\d))? {0,3}`+hourUnit+`\b`, func(m []string) []string { return hour(m[1], m[2], "") }),
	written(`\b(apres[- ])?(?:midi|noon|midday|meio-dia)\b`, func(m []string) []string {
		if m[1] != "" {
			return nil
		}
		return hour("12", "", "")
	}),
	leading(`\b(\d{1,2})(?: ?- ?| (?:a|as|to) )`+hourMask, func(m []string) []string { return hour(m[1], "", "") }),

	written(`\b`+monthPattern+`\.? `+dayPattern+`\b(?:,? (\d{4})\b)?`, func(m []string) []string { return date(m[2], m[1], m[3]) }),
	written(`(?:\+|\(|\b)\d(?:[ .()-]{0,2}\d){6,14}\b`, func(m []string) []string { return phone(m[0]) }),
	leading(`\b(?:tel|telephone|telefone|phone|call|dial|appelez|composez|ligue)\b[.: ]*(?:(?:le|au|us|on|at|para|o) )*(\d{2,4}(?: \d\d)?)\b`,
		func(m []string) []string { return phone(m[1]) }),
}

// What has been read is blanked out: an hour in its own way, since a number before it may start a range.
const hourMask, otherMask = "\x01", "\x02"

func figures(folded string) []figure {
	var found []figure
	rest := []byte(folded)
	for _, n := range notations {
		for _, at := range n.FindAllSubmatchIndex(rest, -1) {
			groups := make([]string, len(at)/2)
			for i := range groups {
				if at[2*i] >= 0 {
					groups[i] = folded[at[2*i]:at[2*i+1]]
				}
			}
			f := figure{at[0], at[1], n.read(groups)}
			if n.lead {
				f.start, f.end = at[2], at[3]
			}
			if f.meanings == nil {
				continue
			}
			mask := otherMask
			if strings.HasPrefix(f.meanings[0], "hour") {
				mask = hourMask
			}
			copy(rest[f.start:], strings.Repeat(mask, f.end-f.start))
			found = append(found, f)
		}
	}
	slices.SortFunc(found, func(a, b figure) int { return a.start - b.start })
	return found
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // absent digits are zero
	return n
}

func hour(h, minutes, half string) []string {
	n := number(h)
	if half != "" {
		n %= 12
	}
	if half == "p" {
		n += 12
	}
	return []string{fmt.Sprintf("hour %d:%02d", n, number(minutes))}
}

func date(day, month, year string) []string {
	m := cmp.Or(number(month), 1+slices.IndexFunc(monthNames, func(names string) bool {
		return slices.Contains(strings.Split(names, "|"), month)
	}))
	yearless := fmt.Sprintf("date %d/%d", number(day), m)
	if len(year) == 2 {
		year = "20" + year
	}
	if year == "" {
		return []string{yearless}
	}
	return []string{yearless + "/" + year, yearless}
}

// amount takes a last separator for a decimal one, unless three digits follow it and a 0 does not come alone before.
func amount(text, currency string) []string {
	whole, fraction := text, ""
	if at := strings.LastIndexAny(text, ".,"); at >= 0 && (len(text)-at != 4 || text[:at] == "0") {
		whole, fraction = text[:at], text[at+1:]
	}
	return []string{currencies[currency] + " " + strings.TrimLeft(digitsOf(whole), "0") + "." + strings.TrimRight(fraction, "0")}
}

// phone lets a number with its country code and the same number without one bear each other out.
func phone(text string) []string {
	digits := digitsOf(strings.ReplaceAll(text, "(0)", ""))
	if !strings.HasPrefix(text, "+") && !strings.HasPrefix(text, "00") {
		return []string{"phone " + strings.TrimPrefix(digits, "0")}
	}
	digits = strings.TrimPrefix(digits, "00")
	meanings := []string{"phone +" + digits}
	for code := 1; code <= 3 && code < len(digits); code++ {
		meanings = append(meanings, "phone "+digits[code:])
	}
	return meanings
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
}
