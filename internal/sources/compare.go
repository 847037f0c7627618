package sources

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// foldFigures also blanks Markdown's emphasis, which can stand inside a figure.
func foldFigures(text string) string { return blanks.Replace(fold(text)) }

var blanks = strings.NewReplacer("*", " ", "_", " ", "\t", " ")

// unsupported returns the figures of text that none of the sheets holds, as they are written, each once.
func unsupported(text string, sheets []*Sheet) []string {
	held := map[string]bool{}
	for _, s := range sheets {
		folded := foldFigures(s.wording())
		for _, f := range figures(folded) {
			for _, meaning := range f.meanings {
				held[meaning] = true
			}
			held["bare "+f.meanings[0]] = true
		}
		for _, word := range words(folded) { // a short phone number looks like any other number
			held["phone "+word] = held["phone "+word] || len(word) <= 6
		}
	}
	var missing []string
	folded, runes := foldFigures(text), []rune(text)
	at, atRune := 0, 0
	for _, f := range figures(folded) {
		own := f.meanings[0]
		national := func(m string) bool { return held["bare "+m] } // the sheet gives the number with no country code
		if held[own] || strings.HasPrefix(own, "phone +") && slices.ContainsFunc(f.meanings, national) {
			continue
		}
		held[own] = true
		at, atRune = f.start, atRune+utf8.RuneCountInString(folded[at:f.start])
		missing = append(missing, string(runes[atRune:atRune+utf8.RuneCountInString(folded[f.start:f.end])]))
	}
	return missing
}

// meaning is the same for values of a fact that differ only in case, accents, spacing, order or how a figure is written.
func meaning(values []string) string {
	var all []string
	for _, value := range values {
		var parts []string
		folded, done := foldFigures(value), 0
		found := figures(folded)
		for _, f := range found {
			parts = append(append(parts, valueWord.FindAllString(folded[done:f.start], -1)...), f.meanings[0])
			done = f.end
		}
		parts = append(parts, valueWord.FindAllString(folded[done:], -1)...)
		if len(found) > 1 {
			parts = slices.DeleteFunc(parts, func(word string) bool { return slices.Contains(rangeWords, word) })
		}
		all = append(all, strings.Join(parts, " "))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

var (
	valueWord  = regexp.MustCompile(`^-\pN+|\pN+|\pL+|[\pS%]`)
	rangeWords = []string{"from", "to", "and", "de", "du", "a", "au", "et", "das", "as", "e"}
)

// quotes reports whether a passage stands in s, whole words only. Case, spacing, typography and emphasis do not count.
func quotes(s *Sheet, passage string) bool {
	tokens := func(text string) string {
		return " " + strings.Join(quoteToken.FindAllString(strings.Map(plain, text), -1), " ") + " "
	}
	wanted := tokens(strings.Trim(passage, "\"“”«» "))
	return strings.TrimSpace(wanted) != "" && strings.Contains(tokens(s.wording()), wanted)
}

// quoteToken keeps a number whole, so that "50 €" is no passage of "12,50 €".
var quoteToken = regexp.MustCompile("(?:\\pN(?:[.,:]\\pN)*|\\pL)+|[^\\s*_`]")
