package widget

import (
	"strings"

	"github.com/aval-gateway/aval/internal/i18n"
)

// A text alternates between what reads as it is and the code of a character that could not be seen.
type text []string

func reveal(s string) (t text) {
	for _, span := range i18n.Reveal(s) {
		if span.Hidden == (len(t)%2 == 0) {
			t = append(t, "")
		}
		t = append(t, span.Text)
	}
	return t
}

// A row is one thing shown.
type row struct {
	Label  string  `json:"label"`
	Text   text    `json:"text"`
	Change *change `json:"change,omitempty"`
}

// A change cuts a row's text around the words that were different in the action that this one replaces.
type change struct {
	Start  text `json:"start"`
	Now    text `json:"now"`
	End    text `json:"end"`
	Before text `json:"before"` // what stood in the place of Now
}

// changeOf leaves unmarked the words that both texts start and end with. If words were only added or only removed, it
// marks a neighbour too, so that neither side is blank.
func changeOf(before, now string) *change {
	was, is := strings.Split(before, " "), strings.Split(now, " ")
	spare := min(len(was), len(is)) - 1
	start, end := 0, 0
	for start < spare && was[start] == is[start] {
		start++
	}
	for start+end < spare && was[len(was)-1-end] == is[len(is)-1-end] {
		end++
	}
	from := len(strings.Join(is[:start], " ")) + min(start, 1)
	marked := strings.Join(is[start:len(is)-end], " ")
	return &change{
		Start: reveal(now[:from]), Now: reveal(marked), End: reveal(now[from+len(marked):]),
		Before: reveal(strings.Join(was[start:len(was)-end], " ")),
	}
}
