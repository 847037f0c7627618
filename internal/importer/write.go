package importer

import (
	"bytes"
	"cmp"
	"slices"
)

const (
	maxPurpose = 1000
	maxWhat    = 200

	preamble = `# Read this before you serve it. The source's words reach the model, and risk, data and owner are guesses.
# Rules decide who may do what: every execute tool here asks its user to confirm, and checks nothing else.
`
	readRule = "rules: [{id: any-user, then: allow}]"
)

// write returns the catalogue, and the line on which each tool starts.
func write(source string, tools []*tool, skipped []Skip, owner string) (text []byte, starts []int) {
	w := &writer{}
	w.comment(0, "Imported from "+source+".")
	w.WriteString(preamble + "version: 1\n\n")
	backends := object{}
	for _, t := range tools {
		backends[t.backend.name] = t.backend.settings
	}
	w.block(0, "backends", backends)
	w.WriteString("\ntools:")
	line, counted := 1, 0
	for _, t := range tools {
		w.WriteString("\n")
		line, counted = line+bytes.Count(w.Bytes()[counted:], []byte("\n")), w.Len()
		starts = append(starts, line)
		w.tool(t, owner)
	}
	if len(skipped) > 0 {
		w.WriteString("\n# Not converted:\n")
	}
	for _, s := range skipped {
		w.comment(0, s.Operation+": "+s.Reason)
	}
	return w.Bytes(), starts
}

func (w *writer) tool(t *tool, owner string) {
	effect, risk := "execute", "medium"
	if t.reads {
		effect, risk = "read", "low"
	} else if t.destructive {
		risk = "high"
	}
	w.line(1, scalar(t.name)+":")
	for _, note := range slices.Compact(t.notes) {
		w.comment(2, note)
	}
	w.entry(2, "purpose", cmp.Or(fixedWords(t.purpose, maxPurpose), t.name))
	if t.claim != "" && !t.reads {
		w.comment(2, t.claim+" If that is so, it can be `effect: read`, with an `allow` rule and no summary.")
	}
	w.entry(2, "effect", effect)
	w.entry(2, "risk", risk)
	w.entry(2, "data", "personal")
	w.entry(2, "owner", owner)
	w.entry(2, "input", t.input)
	t.call["backend"] = t.backend.name
	w.entry(2, "call", t.call)
	w.line(2, "returns: all # or only the fields that the model may see")
	switch {
	case t.open:
		w.comment(2, "Open to every verified user, whoever the result belongs to. A `when` narrows that.")
		w.line(2, readRule)
	case t.reads:
		w.comment(2, t.claim+" It is blocked until a rule permits it. This one opens it to every verified user:")
		w.comment(2, readRule)
	default:
		w.line(2, "rules: [{id: ask-user, then: confirm}]")
		w.line(2, "summary: # what the user reads, above the arguments")
		w.entry(3, "what", cmp.Or(fixedWords(t.what, maxWhat), "Run "+t.name))
		w.entry(3, "object", cmp.Or(t.object, t.backend.name))
		w.entry(3, "consequences", "This may change or delete data.")
		w.entry(3, "undo", "It may not be possible to undo.")
	}
}
