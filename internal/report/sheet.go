package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A Sheet is what a team can show of its project: what the catalogue enforces, what the team has declared, and what
// the trials found. It says nothing that it cannot trace to one of those. Its text is not escaped.
type Sheet struct {
	Language, Title, Made string
	Disclaimer            string
	AttentionTitle        string
	Attention             []Line // every gap further down, by part
	AllClear              string // said if there is none
	Parts                 []Part
}

// A Part is the project, the checklist, or one action.
type Part struct {
	Title, Lead string
	Groups      []Group
}

// A Group is the evidence under one of the functions of NIST's AI Risk Management Framework.
type Group struct {
	Title string
	Rows  []Row
}

// A Row answers one question.
type Row struct {
	Label string
	Lines []Line
}

// A Line is one statement.
type Line struct {
	Mark Mark
	Word string // Mark, in the sheet's language
	Text string
	Code string // an expression, a request or a command
}

// A Mark says how a statement stands.
type Mark string

// The marks. The results of trials are marks too.
const (
	missing Mark = "missing"
	overdue Mark = "overdue"
	stale   Mark = "stale"
	signed  Mark = "signed"
	failed       = Mark(golden.Failed)
	passed       = Mark(golden.Passed)
)

var gaps = []Mark{failed, overdue, stale, missing}

// Tone is the class that colours a mark. Its word says the same.
func (m Mark) Tone() string {
	switch m {
	case failed, overdue:
		return "bad"
	case missing, stale, Mark(golden.Accepted):
		return "caution"
	case passed, signed:
		return "good"
	}
	return "quiet"
}

// A writer makes one Sheet.
type writer struct {
	cat     *catalog.Catalog
	plain   *Plain
	locale  string
	now     time.Time // in the catalogue's zone
	reports []*golden.Report
}

// NewSheet describes cat as it stands at now. Of the reports of each kind, it shows the latest.
func NewSheet(cat *catalog.Catalog, locale string, now time.Time, reports []*golden.Report) *Sheet {
	zone, _ := i18n.Zone(cat.Timezone) // checked at load
	w := &writer{cat, InPlainWords(cat, locale), locale, now.In(zone), latest(reports)}
	s := &Sheet{
		Language: w.say("language"), Title: w.say("title"), Disclaimer: w.say("disclaimer"),
		Made:           w.say("made", "Date", w.moment(now), "Digest", cat.Digest[:12]),
		AttentionTitle: w.say("attention"), AllClear: w.say("all_clear"),
		Parts: []Part{w.project(), w.checklist()},
	}
	if name := cat.Governance.Name.In(locale); name != "" {
		s.Title += " · " + name
	}
	for _, class := range w.plain.Classes {
		for _, tool := range class.Tools {
			s.Parts = append(s.Parts, w.action(cat.Tools[tool.Name], tool))
		}
	}
	for _, mark := range gaps {
		for _, part := range s.Parts {
			if labels := part.marked(mark); labels != nil {
				s.Attention = append(s.Attention, w.marked(mark, w.pair(part.Title, strings.Join(labels, " · "))))
			}
		}
	}
	return s
}

// marked returns the labels of the rows that have a mark.
func (p Part) marked(mark Mark) (labels []string) {
	for _, group := range p.Groups {
		for _, row := range group.Rows {
			if slices.ContainsFunc(row.Lines, func(l Line) bool { return l.Mark == mark }) {
				labels = append(labels, row.Label)
			}
		}
	}
	return labels
}

func (w *writer) project() Part {
	g := w.cat.Governance
	var allowed, forbidden []Line
	for _, class := range w.plain.Classes {
		var names []string
		for _, tool := range class.Tools {
			names = append(names, tool.Name)
		}
		allowed = append(allowed, Line{Text: w.pair(class.Title, strings.Join(names, ", "))})
	}
	for _, f := range w.plain.Forbidden {
		forbidden = append(forbidden, Line{Text: w.say("forbidden_to", "What", f.What, "Who", f.To)})
	}
	if forbidden == nil {
		forbidden = []Line{w.absent("forbidden")}
	}
	return Part{Title: w.say("project"), Groups: []Group{
		w.group("govern",
			w.row("responsible", w.declared("responsible", g.Responsible)),
			w.row("traces", w.declared("traces", g.Traces)),
			w.row("review", w.review(g.Review))),
		w.group("map",
			w.row("use", w.declared("use", g.Use)),
			w.row("allowed", append(allowed, w.line("nothing_else"))...),
			w.row("forbidden", forbidden...),
			w.row("provider", w.declared("provider", g.Provider))),
		w.group("measure", w.row("trials", w.allTrials()...)),
		w.group("manage",
			w.row("handoffs", lines(w.plain.Handoffs)...),
			w.row("suspend", Line{Text: w.say("suspend_all"), Code: "aval suspend"}, w.declared("suspend", g.Suspend))),
	}}
}

// functionOf places each point of the checklist under one of NIST's functions.
var functionOf = map[string]string{
	"rights": "govern", "provider": "govern", "traces": "govern",
	"purpose": "map", "forbidden": "map", "sources": "map",
	"reviewer": "measure", "new_consent": "measure", "no_consent": "measure",
	"suspension": "manage",
}

func (w *writer) checklist() Part {
	part := Part{Title: w.say("checklist"), Lead: w.say("checklist_lead")}
	for _, function := range []string{"govern", "map", "measure", "manage"} {
		group := w.group(function)
		for _, point := range catalog.ChecklistPoints {
			if functionOf[point] == function {
				group.Rows = append(group.Rows, Row{w.say("point." + point), w.signOff(point)})
			}
		}
		part.Groups = append(part.Groups, group)
	}
	return part
}

// signOff counts a point as checked only with a person, and a day that has come.
func (w *writer) signOff(point string) []Line {
	s := w.cat.Governance.Checklist[point]
	who, line := s.By.In(w.locale), w.absent("governance.checklist."+point)
	switch {
	case who == "" && s.Date == "":
	case who == "":
		line.Text, line.Code = w.say("no_person", "Date", w.day(s.Date)), line.Code+".by"
	case s.Date == "":
		line.Text, line.Code = w.say("no_date", "Who", who), line.Code+".date"
	case s.Date > w.now.Format(time.DateOnly):
		line = w.marked(missing, w.say("planned", "Who", who, "Date", w.day(s.Date)))
	default:
		line = w.marked(signed, who+", "+w.day(s.Date))
	}
	if note := s.Note.In(w.locale); note != "" {
		return []Line{line, {Text: note}}
	}
	return []Line{line}
}

func (w *writer) review(day string) Line {
	switch {
	case day == "":
		return w.absent("governance.review")
	case day < w.now.Format(time.DateOnly):
		return w.marked(overdue, w.day(day))
	}
	return Line{Text: w.day(day)}
}

// declared gives the first of the team's texts that is there, or says which key to fill in.
func (w *writer) declared(key string, texts ...catalog.Text) Line {
	var said string
	for _, text := range texts {
		said = cmp.Or(said, text.In(w.locale))
	}
	if said == "" {
		return w.absent("governance." + key)
	}
	return Line{Text: said}
}

func (w *writer) absent(key string) Line {
	line := w.marked(missing, w.say("fill_in"))
	line.Code = key
	return line
}

func (w *writer) say(key string, pairs ...any) string {
	return i18n.Say(w.locale, "team."+key, pairs...)
}
func (w *writer) line(key string, pairs ...any) Line { return Line{Text: w.say(key, pairs...)} }
func (w *writer) pair(label, text string) string     { return w.say("pair", "Label", label, "Text", text) }
func (w *writer) row(key string, lines ...Line) Row  { return Row{w.say("row." + key), lines} }

func (w *writer) marked(mark Mark, text string) Line {
	return Line{Mark: mark, Word: w.say("mark." + string(mark)), Text: text}
}

func (w *writer) group(function string, rows ...Row) Group {
	return Group{w.say("function." + function), slices.DeleteFunc(rows, func(r Row) bool { return len(r.Lines) == 0 })}
}

func (w *writer) day(day string) string {
	t, _ := time.Parse(time.DateOnly, day) // checked at load
	return i18n.Date(w.locale, t)
}

func (w *writer) moment(t time.Time) string {
	return i18n.DateTime(w.locale, t.Truncate(time.Minute).In(w.now.Location()))
}

func lines(sentences []string) (lines []Line) {
	for _, text := range sentences {
		lines = append(lines, Line{Text: text})
	}
	return lines
}
