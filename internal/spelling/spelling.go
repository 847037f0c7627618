// Package spelling finds the name that someone meant to type.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint asks whether the closest known name was meant. It returns "" if none is close.
func Hint(wrong string, known []string) string {
	if meant := Closest(wrong, known); meant != "" {
		return "did you mean `" + meant + "`?"
	}
	return ""
}

// Closest returns the known name of which wrong is most likely a misspelling, or "".
func Closest(wrong string, known []string) string {
	best, least := "", min(len(wrong)/4, 2)+2
	for _, name := range known {
		if len(wrong) > len(name)+least {
			continue
		}
		a, b := strings.ToLower(wrong), strings.ToLower(name)
		distance := levenshtein.ComputeDistance(a, b)
		if distance == 2 && sameLetters(a, b) {
			distance = 1 // two letters swapped are one slip
		}
		if distance < least && 2*distance < max(len(a), len(b)) {
			best, least = name, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}
