package i18n

import (
	"errors"
	"strings"

	"golang.org/x/text/language"
)

const maxTagLength = 100

// Locale returns the canonical form of a BCP 47 tag, which may be written in any case and with underscores. It reports
// whether the tag is well-formed; Aval need not speak its language.
func Locale(tag string) (canonical string, ok bool) {
	if len(tag) > maxTagLength {
		return "", false
	}
	parsed, err := language.Parse(tag)
	if _, unregistered := errors.AsType[language.ValueError](err); err != nil && !unregistered {
		return "", false
	}
	return parsed.String(), true
}

// Pick returns the index of the available locale that best suits locale: the same one, else the bare language, else
// another of that language, else the first.
func Pick(locale string, available []string) int {
	lang, best := languageOf(locale), -1
	for i, candidate := range available {
		switch {
		case strings.EqualFold(candidate, locale):
			return i
		case strings.EqualFold(candidate, lang), best < 0 && strings.EqualFold(languageOf(candidate), lang):
			best = i
		}
	}
	return max(best, 0)
}

func languageOf(locale string) string {
	if i := strings.IndexAny(locale, "-_"); i >= 0 {
		return locale[:i]
	}
	return locale
}
