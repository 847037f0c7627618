package catalog

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Env looks up a ${VARIABLE}, as [os.LookupEnv] does. A nil Env means that no secrets are needed: variables need not be
// set, and the values that hold one are left out unchecked.
type Env func(name string) (string, bool)

// variable matches an escaped "${", a variable with its default, or a "${" that starts neither.
var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^{}]*)?\}|\$\{`)

// fillVariables works on parsed values, so that no variable can change the catalogue's structure.
func (l *loader) fillVariables() {
	for _, file := range l.files {
		for _, s := range sections {
			if s.key == "backends" || s.key == "notifications" || s.key == "origins" || s.key == "site" {
				file.Get(s.key).Scalars(l.fill)
			} else {
				file.Get(s.key).Scalars(refuseVariables)
			}
		}
	}
}

func (l *loader) fill(n *yamlfile.Node, text string) {
	n.Takes(variableForm)
	var filled strings.Builder
	complete, done := true, 0
	for _, m := range variable.FindAllStringSubmatchIndex(text, -1) {
		value, ok := l.valueOf(n, text, m)
		filled.WriteString(text[done:m[0]] + value)
		complete, done = complete && ok, m[1]
	}
	switch result := filled.String() + text[done:]; {
	case done == 0:
	case !complete:
		n.Replace("")
	case result == "":
		n.Errorf("the value is empty once its variables are filled in")
		n.Replace("")
	default:
		n.Replace(result)
	}
}

// valueOf returns what stands in for one match of variable.
func (l *loader) valueOf(n *yamlfile.Node, text string, m []int) (value string, ok bool) {
	switch {
	case text[m[0]:m[1]] == "$${":
		return "${", true
	case m[2] < 0:
		n.ErrorAt(runesBefore(text, m[0]), "`${` does not start a variable").
			Hintf("write ${NAME} or ${NAME:-default}, or $${ for the two characters")
		return "", false
	case l.env == nil:
		return "", false
	}
	name := text[m[2]:m[3]]
	value, set := l.env(name)
	switch {
	case value != "":
		return value, true
	case m[4] >= 0:
		return text[m[4]+len(":-") : m[5]], true
	case set:
		n.ErrorAt(runesBefore(text, m[0]), "the variable %s is empty", name).
			Hintf("give it a value in Aval's environment")
	default:
		n.ErrorAt(runesBefore(text, m[0]), "the variable %s is not set", name).Hintf("set it in Aval's environment")
	}
	return "", false
}

func refuseVariables(n *yamlfile.Node, text string) {
	for _, m := range variable.FindAllStringSubmatchIndex(text, -1) {
		if m[2] >= 0 {
			n.ErrorAt(runesBefore(text, m[0]), "${%s} is not filled in here", text[m[2]:m[3]]).
				Hintf("variables work only under `backends`, `notifications`, `origins` and `site`, so that no secret can reach the model")
			n.Replace("")
			return
		}
	}
}

func runesBefore(text string, at int) int { return utf8.RuneCountInString(text[:at]) }
