package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
)

const maxNamed = 15 // trials that passed or were skipped, in one line; every other is named

// kindOf tells apart the runs of which one does not replace another: a few cases cannot hide the failure of the rest.
func kindOf(r *golden.Report) string {
	switch {
	case r.Command == "drill":
		return "drill"
	case slices.ContainsFunc(r.Trials, func(t *golden.Trial) bool { return t.Rate != nil }):
		return "model"
	case r.Unreached == nil:
		return "some"
	}
	return "test"
}

// latest keeps the latest report of each kind and model; of two with one date, the one given last.
func latest(reports []*golden.Report) (kept []*golden.Report) {
	for _, r := range reports {
		i := slices.IndexFunc(kept, func(k *golden.Report) bool {
			return kindOf(k) == kindOf(r) && k.Model == r.Model && (k.Unreached == nil) == (r.Unreached == nil)
		})
		if i < 0 {
			kept = append(kept, r)
		} else if !r.Date.Before(kept[i].Date) {
			kept[i] = r
		}
	}
	slices.SortStableFunc(kept, func(a, b *golden.Report) int { return cmp.Compare(kindOf(b), kindOf(a)) })
	return kept
}

func (w *writer) allTrials() (lines []Line) {
	for _, r := range w.reports {
		if len(r.Trials) > 0 {
			lines = append(lines, w.tally(r, r.Trials)...)
		}
		if u := r.Unreached; u.Any() && kindOf(r) == "test" {
			lines = append(lines, w.marked(missing, w.say("unreached", "List", strings.Join(slices.Concat(u.Tools, u.Rules, u.Kinds), ", "))))
		}
	}
	if !slices.ContainsFunc(w.reports, func(r *golden.Report) bool { return r.Unreached != nil }) {
		lines = append(lines, w.notRun("test"))
	}
	return lines
}

func (w *writer) trialsOf(t *catalog.Tool) (lines []Line) {
	tried := map[string]bool{"drill": t.Effect != action.Execute} // only effects are drilled
	for _, r := range w.reports {
		if trials := r.Of(t.Name); len(trials) > 0 {
			tried[r.Command] = true
			lines = slices.Concat(lines, w.tally(r, trials), w.results(r, trials))
		}
	}
	for _, command := range []string{"test", "drill"} {
		if !tried[command] {
			lines = append(lines, w.notRun(command))
		}
	}
	return lines
}

func (w *writer) notRun(command string) Line {
	line := w.marked(missing, w.say("not_run."+command))
	line.Code = "aval " + command
	return line
}

// tally says when some trials of r were run, and how many ended in each way. Old results are never marked as passed.
func (w *writer) tally(r *golden.Report, trials []*golden.Trial) []Line {
	some := golden.Report{Trials: trials}
	counts := []string{}
	for _, result := range []golden.Result{golden.Passed, golden.Failed, golden.Accepted, golden.Skipped} {
		if n := some.Count(result); n > 0 || result == golden.Failed {
			counts = append(counts, w.say("count."+string(result), "Count", n))
		}
	}
	title := strings.TrimSpace(w.say("run."+kindOf(r)) + " " + r.Model)
	text := w.pair(title+", "+w.moment(r.Date), strings.Join(counts, ", "))
	var lines []Line
	switch {
	case some.Count(golden.Failed) > 0:
		lines = []Line{w.marked(failed, text)}
	case some.Count(golden.Passed) == 0:
		lines = []Line{w.marked(missing, text)}
	case r.Behaviour == w.cat.Behaviour:
		lines = []Line{w.marked(passed, text)}
	default:
		lines = []Line{{Text: text}}
	}
	if r.Behaviour != w.cat.Behaviour {
		lines = append(lines, w.marked(stale, w.say("stale", "Digest", fmt.Sprintf("%.12s", r.Catalog))))
	}
	return lines
}

func (w *writer) results(r *golden.Report, trials []*golden.Trial) (lines []Line) {
	names := map[golden.Result][]string{}
	for _, t := range trials {
		name := w.trialName(r, t)
		switch {
		case t.Result == golden.Passed || t.Result == golden.Skipped:
			names[t.Result] = append(names[t.Result], name)
		case t.Detail != "":
			lines = append(lines, w.marked(Mark(t.Result), w.pair(name, t.Detail)))
		default:
			lines = append(lines, w.marked(Mark(t.Result), name))
		}
	}
	for _, result := range []golden.Result{golden.Passed, golden.Skipped} {
		list := names[result]
		if len(list) > maxNamed {
			list = append(list[:maxNamed], w.say("more", "Number", len(list)-maxNamed))
		}
		if list != nil {
			lines = append(lines, Line{Text: w.pair(w.say("mark."+string(result)), strings.Join(list, " · "))})
		}
	}
	return lines
}

// trialName translates the drill's trials. A case keeps the name that the team gave it.
func (w *writer) trialName(r *golden.Report, t *golden.Trial) string {
	name := t.Name
	if key := "trial." + strings.ReplaceAll(name, " ", "_"); r.Command == "drill" && !strings.HasSuffix(w.say(key), key) {
		name = w.say(key)
	}
	if t.Rate != nil {
		name += fmt.Sprintf(" (%.0f/%d)", *t.Rate*float64(t.Runs), t.Runs)
	}
	return name
}
