package i18n

import (
	"fmt"
	"strings"
	"unicode"
)

// A Span is a stretch of text, or one character that a reader could not have seen.
type Span struct {
	Text   string // for a hidden character its code, such as U+202E
	Hidden bool
}

// Reveal splits text around the characters that show as nothing, pass for a plain space, or change the direction of
// their neighbours. A person who consents to a text must be shown these.
func Reveal(text string) (spans []Span) {
	start, previous := 0, rune(0)
	for i, r := range text {
		if hidden(r, previous) && !strings.HasPrefix(text[i:], "\r\n") {
			if start < i {
				spans = append(spans, Span{Text: text[start:i]})
			}
			spans = append(spans, Span{Text: fmt.Sprintf("%U", r), Hidden: true})
			start = i + len(string(r))
		}
		previous = r
	}
	if start < len(text) {
		spans = append(spans, Span{Text: text[start:]})
	}
	return spans
}

// Visible is Reveal for plain text: each hidden character becomes its code in brackets, such as [U+202E].
func Visible(text string) string {
	var shown strings.Builder
	for _, span := range Reveal(text) {
		if span.Hidden {
			span.Text = "[" + span.Text + "]"
		}
		shown.WriteString(span.Text)
	}
	return shown.String()
}

func hidden(r, previous rune) bool {
	switch r {
	case ' ', '\n', '\t', '\u00a0', '\u202f': // French, and amounts of money, are written with no-break spaces
		return false
	case '\ufe0f': // after a symbol it only asks for colour
		return !unicode.Is(unicode.So, previous)
	case '\u2800': // the blank Braille pattern
		return true
	}
	return r < ' ' || r > '~' &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
