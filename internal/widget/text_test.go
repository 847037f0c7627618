package widget

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func joined(texts ...text) (s string) {
	for _, t := range texts {
		s += strings.Join(t, "")
	}
	return s
}

func TestOnlyTheWordsThatChangedAreMarked(t *testing.T) {
	for _, c := range [][3]string{
		{"at 09:00 with Dr Moreau", "at 11:00 with Dr Moreau", "09:00 → 11:00"},
		{"pay 10 now", "pay 1000 now", "10 → 1000"},
		{"no fee is due", "fee is due", "no fee → fee"},
		{"", "a note", " → a note"},
	} {
		if got := changeOf(c[0], c[1]); joined(got.Before)+" → "+joined(got.Now) != c[2] {
			t.Errorf("%q: %+v", c, got)
		}
	}
}

func TestAChangeLosesNothingOfEitherText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.StringMatching(`[aé ]{0,8}`)
		before, now := texts.Draw(t, "before"), texts.Draw(t, "now")
		if c := changeOf(before, now); joined(c.Start, c.Now, c.End) != now || joined(c.Start, c.Before, c.End) != before {
			t.Fatalf("%+v", c)
		}
	})
}
