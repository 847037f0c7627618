package yamlfile

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxListed = 12

// Suggest hints at the known name that the wrong one resembles. Failing that, it lists them after "<what> are:".
func (p *Problem) Suggest(wrong, what string, known []string) {
	switch meant := Closest(wrong, known); {
	case meant != "":
		p.Hintf("did you mean `%s`?", meant)
	case len(known) > 2*maxListed:
		p.Hintf("%s include: %s", what, strings.Join(known[:maxListed], ", "))
	case len(known) > 0:
		p.Hintf("%s are: %s", what, strings.Join(known, ", "))
	}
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
