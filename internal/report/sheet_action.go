package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
)

// action is the part about one tool. What the team declared for the tool comes before what it declared for all.
func (w *writer) action(t *catalog.Tool, plain Tool) Part {
	own, all := w.cat.Governance.Tools[t.Name], w.cat.Governance.Duties
	use := []Line{{Text: plain.Purpose}}
	if !own.Use.IsZero() {
		use = append(use, w.declared("use", own.Use))
	}
	approvers, durations := w.consents(t)
	return Part{
		Title: t.Name, Lead: strings.Join([]string{w.say("effect." + string(t.Effect)), plain.Risk, plain.Audience}, " · "),
		Groups: []Group{
			w.group("govern",
				w.row("responsible", w.declared("responsible", own.Responsible, all.Responsible), w.line("owner", "Who", t.Owner)),
				w.row("rules", w.rules(plain.Rules)...),
				w.row("approvers", approvers...),
				w.row("consent", durations...),
				w.row("review", w.review(cmp.Or(own.Review, all.Review)))),
			w.group("map",
				w.row("use", use...),
				w.row("action", w.exactAction(t)...),
				w.row("data", w.data(t, plain)...),
				w.row("destinations", w.destinations(t)...)),
			w.group("measure", w.row("trials", w.trialsOf(t)...)),
			w.group("manage",
				w.row("limits", lines(limits(t, w.locale))...),
				w.row("on_error", append(w.onError(t), w.declared("on_error", own.OnError, all.OnError))...),
				w.row("suspend",
					Line{Text: w.say("suspend_tool"), Code: "aval suspend --tool " + t.Name},
					w.declared("suspend", own.Suspend, all.Suspend)),
				w.row("kept",
					w.line("kept_payloads", "Time", Span(w.locale, w.cat.Retention.Payloads)),
					w.line("kept_events", "Time", Span(w.locale, w.cat.Retention.Events)),
					w.declared("kept_elsewhere", own.KeptElsewhere, all.KeptElsewhere))),
		},
	}
}

func (w *writer) rules(rules []Rule) (lines []Line) {
	for _, r := range rules {
		when := "rule_when"
		if r.Condition == "" {
			when = "rule_always"
		}
		why := w.say("no_reason")
		if r.Why != "" {
			why = r.Why
		}
		lines = append(lines, Line{Text: w.say(when, "ID", r.ID, "Outcome", r.Outcome, "Why", why), Code: r.Condition})
	}
	return append(lines, w.line("strictest"))
}

func (w *writer) consents(t *catalog.Tool) (approvers, durations []Line) {
	for _, rule := range t.Rules {
		for i, need := range rule.Needs {
			who := w.say("the_visitor")
			if need.Group != "" {
				who = w.say("staff_of", "Count", need.Quorum, "Who", need.Group)
			}
			approvers = append(approvers, Line{Text: w.pair(rule.ID, who)})
			lasts := "lasts"
			if need.HandoffOnExpiry {
				lasts = "lasts_handoff"
			}
			if i == 0 { // the groups of one rule share its clocks
				durations = append(durations, Line{Text: w.pair(rule.ID,
					w.say(lasts, "Answer", Span(w.locale, need.AnswerWithin), "Valid", Span(w.locale, need.ValidFor)))})
			}
		}
	}
	if approvers == nil {
		return []Line{w.line("no_consent")}, []Line{w.line("not_applicable")}
	}
	return approvers, append(durations, w.line("used_once"))
}

func (w *writer) exactAction(t *catalog.Tool) []Line {
	lines := []Line{w.call(t)}
	if s := t.Summary; s != nil {
		var answers []string
		for _, words := range []catalog.Words{s.What, s.Object, s.Consequences, s.Undo} {
			if !words.IsZero() {
				answers = append(answers, words.Outline(w.locale))
			}
		}
		lines = append(lines, w.line("summary", "Text", strings.Join(answers, " / ")))
	}
	return lines
}

// call names a backend, and never gives its address or settings.
func (w *writer) call(t *catalog.Tool) Line {
	c := t.Call
	switch {
	case c == nil:
		return w.line("call.none")
	case t.Manual():
		return w.line("call.by_hand")
	case c.BuiltIn != "":
		return w.line("call."+string(c.BuiltIn), "Backend", c.Backend.Name)
	}
	return Line{Text: w.say("call.backend", "Backend", c.Backend.Name), Code: cmp.Or(c.Tool, c.Method+" "+c.Path)}
}

func (w *writer) data(t *catalog.Tool, plain Tool) []Line {
	data := []Line{{Text: plain.Data}}
	var given, bound []string
	for _, name := range slices.Sorted(maps.Keys(t.ArgumentData)) {
		list := &given
		if t.Bind[name] != nil {
			list = &bound
		}
		if category := t.ArgumentData[name]; category != t.Data {
			name += " (" + strings.ToLower(i18n.Say(w.locale, "plain.data."+category)) + ")"
		}
		*list = append(*list, name)
	}
	if given != nil {
		data = append(data, w.line("given", "List", strings.Join(given, ", ")))
	}
	if bound != nil {
		data = append(data, w.line("bound", "List", strings.Join(bound, ", ")))
	}
	if t.Call != nil {
		data = append(data, w.line("source", "Backend", t.Call.Backend.Name))
	}
	for _, name := range w.reads(t, nil) {
		other := w.cat.Tools[name]
		line := w.call(other)
		line.Text = w.say("reads", "Tool", name, "Data", strings.ToLower(i18n.Say(w.locale, "plain.data."+other.Data))) + " " + line.Text
		data = append(data, line)
	}
	if t.Untrusted || t.Call != nil && t.Call.Unvalidated {
		data = append(data, w.line("untrusted"))
	}
	return append(data, lines(sight(t, w.locale))...)
}

// reads adds the tools that t's checks can call, directly or through one another.
func (w *writer) reads(t *catalog.Tool, found []string) []string {
	for _, name := range t.Reads {
		if !slices.Contains(found, name) {
			found = w.reads(w.cat.Tools[name], append(found, name))
		}
	}
	return found
}

func (w *writer) destinations(t *catalog.Tool) []Line {
	switch {
	case t.Destinations != nil:
		return lines(destinations(t, w.locale))
	case t.Does(catalog.SendDraft): // the model chooses the recipient
		return []Line{w.absent("tools." + t.Name + ".destinations")}
	case t.Call == nil || t.Call.BuiltIn != "":
		return []Line{w.line("stays_inside")}
	}
	return []Line{w.line("backend_only", "Backend", t.Call.Backend.Name)}
}

func (w *writer) onError(t *catalog.Tool) []Line {
	lines := []Line{w.line("check_fails")}
	if t.Effect == action.Execute && !t.Manual() {
		lost := []string{w.say("reply_lost")}
		if t.Done != nil {
			lost = append(lost, w.say("reconciles"))
		}
		if t.Idempotent {
			lost = append(lost, w.say("resends"))
		}
		lines = append(lines, Line{Text: strings.Join(lost, " ")})
	}
	if f := t.Fallback; f != nil {
		offer := w.say("fallback." + string(f.Next))
		if words := f.Say.In(w.locale); words != "" {
			offer = strings.TrimSuffix(offer, ".") + " (" + strings.TrimSuffix(words, ".") + ")."
		}
		lines = append(lines, Line{Text: offer})
	}
	return lines
}
