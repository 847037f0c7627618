package evidence

import (
	"cmp"
	"strings"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/i18n"
)

// Describe tells one event in plain words.
func Describe(ev *audit.Event, locale string) string {
	if ev.Status == "" || ev.Kind == audit.Dispatched {
		return act(ev, locale)
	}
	return act(ev, locale) + " " + i18n.Say(locale, "audit.step.status", "Status", statusOf(ev, locale))
}

// act says who did what.
func act(ev *audit.Event, locale string) string {
	who := cmp.Or(ev.By.Name, word(locale, "audit.party.", cmp.Or(ev.By.Party, "aval")))
	if len(ev.By.Groups) > 0 {
		who += " (" + strings.Join(ev.By.Groups, ", ") + ")"
	}
	pairs := []any{"Who", who, "Attempt", ev.Attempt, "Kind", strings.ReplaceAll(string(ev.Kind), "_", " ")}
	key := "audit.kind." + string(ev.Kind)
	if text := i18n.Say(locale, key, pairs...); text != key {
		return text
	}
	return i18n.Say(locale, "audit.step.other", pairs...)
}

// statusOf gives the status after an event, with its reason and the action that replaces it.
func statusOf(ev *audit.Event, locale string) string {
	text := word(locale, "audit.status.", string(ev.Status))
	if ev.Code != "" {
		text += " (" + word(locale, "audit.code.", string(ev.Code)) + ")"
	}
	if ev.ReplacedBy != "" {
		text += " → " + ev.ReplacedBy
	}
	return text
}

// word translates a name of the log. One that has no translation, as from a later release, stands as it is.
func word(locale, prefix, name string) string {
	if text := i18n.Say(locale, prefix+name); text != prefix+name {
		return text
	}
	return name
}
