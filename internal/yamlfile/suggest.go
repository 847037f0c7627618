package yamlfile

import (
	"strings"

	"github.com/aval-gateway/aval/internal/spelling"
)

const maxListed = 12

// Suggest hints at the known name that the wrong one resembles. Failing that, it lists them after "<what> are:".
func (p *Problem) Suggest(wrong, what string, known []string) {
	switch hint := spelling.Hint(wrong, known); {
	case hint != "":
		p.Hint = hint
	case len(known) > 2*maxListed:
		p.Hintf("%s include: %s", what, strings.Join(known[:maxListed], ", "))
	case len(known) > 0:
		p.Hintf("%s are: %s", what, strings.Join(known, ", "))
	}
}
