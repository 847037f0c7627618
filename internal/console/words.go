package console

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/report"
)

// A speaker gives templates their words in one language.
type speaker struct {
	console  *Console
	language string
}

func (c *Console) speaker(language string) speaker { return speaker{c, language} }

func (s speaker) functions() template.FuncMap {
	return template.FuncMap{
		"t": s.say, "word": s.word, "label": s.label, "text": revealed, "plain": i18n.Visible, "join": join,
		"day": s.day, "when": s.when, "ago": s.ago, "left": s.left, "urgent": s.urgent, "count": capped, "tone": tone,
		"title": s.title, "standing": s.standing, "why": s.why, "gist": gist,
		"static": func(name string) string { return root + "static/" + name + "?v=" + staticVersion() },
	}
}

func (s speaker) say(key string, pairs ...any) string { return i18n.Say(s.language, key, pairs...) }

// word says one of a family of codes. One from a later version, which has no words, is at least made readable.
func (s speaker) word(family string, code any) string {
	name := fmt.Sprint(code)
	key := family + "." + name
	if said := s.say(key); said != key {
		return said
	}
	return report.Label(name)
}

// label makes the name of a tool or rule readable. Only Aval's own tools can be translated.
func (s speaker) label(name string) string {
	switch name {
	case catalog.AskForPerson:
		return s.say("console.ask_for_person")
	case catalog.AnswerStaff:
		return s.say("console.answer_staff")
	}
	return report.Label(name)
}

// revealed is how text that a user or a model wrote enters a page: as text, with its hidden characters shown.
func revealed(text string) template.HTML {
	var markup strings.Builder
	for _, span := range i18n.Reveal(text) {
		if span.Hidden {
			markup.WriteString(`<mark class="hidden-character">` + span.Text + `</mark>`)
		} else {
			markup.WriteString(template.HTMLEscapeString(span.Text))
		}
	}
	return template.HTML("<bdi>" + markup.String() + "</bdi>")
}

func join(items []string) string { return i18n.Visible(strings.Join(items, ", ")) }

func capped(n int) string {
	if n >= gate.MaxCount {
		return strconv.Itoa(gate.MaxCount) + "+"
	}
	return strconv.Itoa(n)
}

func (s speaker) zone() *time.Location {
	zone, _ := i18n.Zone(s.console.Gate.Catalog().Timezone) // checked at load
	return zone
}

func (s speaker) when(t time.Time) string {
	return i18n.DateTime(s.language, t.Truncate(time.Minute).In(s.zone()))
}

// day says a date that is written as 2006-01-02.
func (s speaker) day(date string) string {
	t, _ := time.Parse(time.DateOnly, date) // the gate wrote it
	return i18n.Date(s.language, t)
}

func (s speaker) ago(t time.Time) string {
	if since := s.console.Store.Now().Sub(t); since >= time.Minute {
		return s.say("console.ago", "Time", report.Span(s.language, roughly(since)))
	}
	return s.say("console.just_now")
}

func (s speaker) left(until time.Time) string {
	if left := until.Sub(s.console.Store.Now()); left >= time.Minute {
		return s.say("console.left", "Time", report.Span(s.language, roughly(left)))
	}
	return s.say("console.last_minute")
}

// roughly rounds down, so that nobody is promised time that they do not have.
func roughly(d time.Duration) time.Duration {
	switch {
	case d >= 48*time.Hour:
		return d.Truncate(24 * time.Hour)
	case d >= 6*time.Hour:
		return d.Truncate(time.Hour)
	}
	return d.Truncate(time.Minute)
}

func (s speaker) urgent(until time.Time) bool {
	return until.Sub(s.console.Store.Now()) < 15*time.Minute
}

// tone is the colour of a status. Its words say the same.
func tone(status action.Status) string {
	switch {
	case status == action.Succeeded:
		return "good"
	case status == action.Unknown, status == action.HandedOff, status == action.Suspended:
		return "caution"
	case status.Open():
		return "waiting"
	case status == action.Failed, status == action.Blocked, status == action.Rejected, status == action.Invalid:
		return "bad"
	}
	return "quiet"
}

// title names an action in a few words: as its user saw it, if they did.
func (s speaker) title(v *gate.View) string {
	cat := s.console.Gate.Catalog()
	switch {
	case v.Summary != nil:
		return v.Summary.What
	case v.Letter != nil:
		return cmp.Or(v.Letter.Subject, s.say("letter.draft"))
	case cat.Tools[v.Tool] != nil:
		return strings.TrimSuffix(cat.Tools[v.Tool].Purpose.In(s.language), ".")
	case cat.Forbids(v.Tool) != nil:
		return strings.TrimSuffix(cat.Forbids(v.Tool).What.In(s.language), ".")
	case v.Case != nil && v.Case.Reason != "":
		return s.why(v.Case.Reason)
	case v.Tool != "":
		return s.label(v.Tool)
	}
	return s.why(action.OutsideCatalog)
}

// gist is the start of the longest text in an action that has no summary, such as a draft or a request for a person.
func gist(v *gate.View) (longest string) {
	for _, m := range v.Messages[:min(len(v.Messages), 1)] {
		longest = m.Text
	}
	for _, name := range slices.Sorted(maps.Keys(v.Review.Given)) {
		if text, ok := v.Review.Given[name].(string); ok && len(text) > len(longest) {
			longest = text
		}
	}
	return fmt.Sprintf("%.200s", longest)
}

// standing is where an action stands, in two or three words.
func (s speaker) standing(v *gate.View) string {
	switch {
	case v.Code == action.ToSend:
		return s.say("console.queue.outbox")
	case v.Code == action.DoneByHand:
		return s.say("review.done_by_hand")
	case v.Status == action.Approved && (v.Code == action.Stopped || v.Code == action.Paused):
		return s.say("review.held")
	}
	return s.word("review.status", v.Status)
}

// why gives the reason for a status or a case: in the log's words, unless the console has plainer ones.
func (s speaker) why(code action.Code) string {
	if key := "review.code." + string(code); s.say(key) != key {
		return s.say(key)
	}
	words := []rune(s.word("audit.code", code))
	return strings.ToUpper(string(words[:min(len(words), 1)])) + string(words[min(len(words), 1):])
}
