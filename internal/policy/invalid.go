package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/i18n"
)

// The limits of an explanation, which must stay short whatever was sent.
const (
	maxFaults     = 5
	maxNameLength = 40
	maxPathLength = 160
	maxWantLength = 1000
)

// Invalid means that the model's arguments do not fit the tool. Hand the model [Invalid.Explain].
type Invalid struct {
	faults []fault
	more   bool
}

// A fault is one thing wrong with the arguments. It holds no value that was sent.
type fault struct {
	path   string  // empty for the arguments as a whole
	key    string  // of its message
	want   string  // what the schema expects
	either []fault // if set, mending any one of these may do
}

func newInvalid(faults []fault) *Invalid {
	faults = ordered(faults)
	return &Invalid{faults: slices.Clone(faults[:min(len(faults), maxFaults)]), more: len(faults) > maxFaults}
}

// ordered sorts faults by path and drops repeats, in place.
func ordered(faults []fault) []fault {
	slices.SortFunc(faults, compareFaults)
	return slices.CompactFunc(faults, func(a, b fault) bool { return compareFaults(a, b) == 0 })
}

func compareFaults(a, b fault) int {
	if order := cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.key, b.key), strings.Compare(a.want, b.want)); order != 0 {
		return order
	}
	return slices.CompareFunc(a.either, b.either, compareFaults)
}

// Error names no argument, so that it may be logged.
func (e *Invalid) Error() string { return "the arguments do not fit the tool's schema" }

// Explain says where the first faults are and what is expected there. It quotes no value that was sent.
func (e *Invalid) Explain(locale string) string {
	return i18n.Say(locale, "argument.invalid") + "\n- " + strings.Join(e.sentences(locale), "\n- ")
}

func (e *Invalid) sentences(locale string) []string {
	var sentences []string
	for _, f := range e.faults {
		sentences = append(sentences, f.say(locale)+".")
	}
	if e.more {
		sentences = append(sentences, i18n.Say(locale, "argument.more"))
	}
	return sentences
}

func (f fault) say(locale string) string {
	if f.either != nil {
		choices := make([]string, len(f.either))
		for i, choice := range f.either {
			choices[i] = choice.say(locale)
		}
		return strings.Join(choices, i18n.Say(locale, "argument.or"))
	}
	place := i18n.Say(locale, "argument.whole")
	if f.path != "" {
		place = strconv.Quote(f.path) // a name that was sent cannot start a line of its own
	}
	return i18n.Say(locale, f.key, "Path", place, "Want", cut(f.want, maxWantLength))
}

// pathOf writes the steps to a value as in items[0].id.
func pathOf(steps []string, more ...string) string {
	var path strings.Builder
	for i, step := range slices.Concat(steps, more) {
		step = cut(step, maxNameLength)
		switch {
		case path.Len() > 4*maxPathLength: // enough, even in runes of four bytes
		case step == "" || i > 0 && strings.Trim(step, "0123456789") == "":
			path.WriteString("[" + step + "]")
		case i > 0:
			path.WriteString("." + step)
		default:
			path.WriteString(step)
		}
	}
	return cut(path.String(), maxPathLength)
}

func cut(text string, runes int) string {
	for i := range text {
		if runes--; runes < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
