package catalog

import (
	"cmp"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

const day = 24 * time.Hour

func (l *loader) readVersion(key string) {
	l.files[0].Need(key, "start the file with `version: 1`")
	for _, file := range l.files {
		if version := file.Get(key).Text(); version != "" && version != "1" {
			file.Get(key).Errorf("unknown version %q", version).Hintf("this Aval reads `version: 1`")
		}
	}
}

func (l *loader) readLocales(key string) {
	before := l.report.Len()
	for _, n := range l.setting(key).OneOrMore() {
		if locale := readLocale(n); slices.Contains(l.Locales, locale) {
			n.Errorf("the locale %s is listed twice", locale)
		} else if locale != "" {
			l.Locales = append(l.Locales, locale)
		}
	}
	if l.Locales == nil {
		l.Locales = []string{"en"}
	}
	if l.report.Len() == before {
		l.locales = l.Locales
	}
}

func readLocale(n *yamlfile.Node) string {
	tag := n.Text()
	locale, ok := i18n.Locale(tag)
	if !ok {
		if tag != "" {
			n.Errorf("%q is not a locale", tag).Hintf("write it like en, fr or pt-BR")
		}
		return ""
	}
	return locale
}

func (l *loader) readTimezone(key string) {
	n := l.setting(key)
	l.Timezone = cmp.Or(n.Text(), "UTC")
	if _, err := i18n.Zone(l.Timezone); err != nil {
		n.Errorf("unknown time zone %q", l.Timezone).Hintf("use an IANA name, such as Europe/Paris")
	}
}

func (l *loader) readRetention(key string) {
	n, before := l.setting(key), l.report.Len()
	f := n.Fields("payloads", "events")
	l.Retention = Retention{
		Payloads: cmp.Or(f.Get("payloads").Duration(), 30*day),
		Events:   cmp.Or(f.Get("events").Duration(), 400*day),
	}
	if l.report.Len() == before && l.Retention.Events < l.Retention.Payloads {
		n.Key().Errorf("events must be kept at least as long as payloads").
			Hintf("the defaults are 30d for `payloads` and 400d for `events`")
	}
}
