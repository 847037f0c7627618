package widget

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A card is an action as the script draws it: card/types.d.ts describes the same. Its values are text already, since
// JavaScript would round a long number.
type card struct {
	ID       string        `json:"id"`
	Tool     string        `json:"tool"`
	Status   action.Status `json:"status"`
	Open     bool          `json:"open"`
	Replaces string        `json:"replaces,omitempty"`
	Language string        `json:"language"`

	Tone     tone   `json:"tone"`
	Headline string `json:"headline"`
	Notice   string `json:"notice,omitempty"`
	Title    *row   `json:"title,omitempty"`
	Answers  []row  `json:"answers"`
	Values   []row  `json:"values"`
	Warnings []text `json:"warnings"`
	Case     string `json:"case,omitempty"` // where it stands with staff
	Letters  []row  `json:"letters"`        // what staff, the user and the agent wrote
	Message  text   `json:"message"`

	MillisecondsLeft int64    `json:"milliseconds_left,omitzero"` // not a time: the visitor's clock may be wrong
	Buttons          []button `json:"buttons"`
}

func (wd *Widget) cardEvent(c *auth.Caller, u *gate.Update) any {
	// What was refused outright, or only read, is for the chatbot to tell. A page must show its action whatever it is.
	if c.Party != auth.User || c.Page == "" && u.Hash == "" && len(u.Warnings) == 0 && u.Status != action.HandedOff {
		return nil
	}
	return newCard(&u.View, c.Conversation.Subject.Locale, wd.Store.Now())
}

// readyEvent holds the words that the script needs besides those of each card.
func readyEvent(c *auth.Caller) any {
	locale, words := "en", map[string]string{}
	if c.Conversation != nil {
		locale = c.Conversation.Subject.Locale
	}
	for _, name := range []string{
		"values", "details", "warning", "before", "new", "time_left", "time_over", "close", "back", "offline", "unsent", "ended",
	} {
		words[name] = i18n.Say(locale, "card."+name)
	}
	words["language"] = i18n.Say(locale, "card.language")
	return words
}

func newCard(v *gate.View, locale string, now time.Time) *card {
	say := func(name string) string { return i18n.Say(locale, "card."+name) }
	look := lookOf(v)
	c := &card{
		ID: v.ID, Tool: v.Tool, Status: v.Status, Open: v.Status.Open(), Replaces: v.Replaces, Language: say("language"),
		Tone: look.tone, Headline: say("headline." + look.headline), Message: reveal(v.Message), Buttons: buttonsOf(v, say),
	}
	if look.message != "" {
		c.Message = text{say("message." + look.message)}
	}
	if v.Status == action.AwaitingConfirmation || v.Status == action.NeedsInfo {
		c.MillisecondsLeft = max(v.ExpiresAt.Sub(now).Milliseconds(), 1)
	}
	for _, warning := range v.Warnings {
		c.Warnings = append(c.Warnings, reveal(warning))
	}
	if v.Case != nil && v.Case.State != "" {
		c.Case, c.Open = say("case."+string(v.Case.State)), c.Open || v.Case.State != action.CaseClosed
	}
	for _, m := range v.Messages {
		c.Letters = append(c.Letters, row{Label: say("from." + m.From), Text: reveal(m.Text)})
	}
	if v.Summary != nil {
		c.describe(v, say)
	}
	return c
}

// describe adds what the person consents to: the four answers and every value.
func (c *card) describe(v *gate.View, say func(string) string) {
	before := map[string]string{}
	if v.Status.Waiting() && len(v.Differences) > 0 { // staff can correct an action that then needs no confirmation
		c.Notice = say("changed")
		for _, d := range v.Differences {
			before[d.Field] = d.Before
		}
	}
	newRow := func(field, label, value string) row {
		r := row{Label: label, Text: reveal(value)}
		if was, changed := before[field]; changed {
			r.Change = changeOf(was, value)
		}
		return r
	}
	title := newRow("what", "", v.Summary.What)
	c.Title, c.Answers = &title, []row{
		newRow("object", say("object"), v.Summary.Object),
		newRow("consequences", say("consequences"), v.Summary.Consequences),
		newRow("undo", say("undo"), v.Summary.Undo),
	}
	if was, changed := before["warnings"]; changed {
		now := text{say("warnings_changed")}
		c.Answers = append(c.Answers, row{Label: say("warning"), Text: now, Change: &change{Now: now, Before: reveal(was)}})
	}

	values := map[string]string{}
	for field := range before {
		if name, ok := strings.CutPrefix(field, "arguments."); ok {
			values[name] = say("removed")
		}
	}
	for name, value := range v.Arguments {
		if values[name] = exact.Text(value); strings.TrimSpace(values[name]) == "" {
			values[name] = string(exact.Marshal(value)) // in quotes, or there would be nothing to see
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		c.Values = append(c.Values, newRow("arguments."+name, i18n.Visible(name), values[name]))
	}
}
