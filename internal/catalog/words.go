package catalog

import (
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// localized holds one value for all locales, or one for each.
type localized[T any] struct {
	locales []string // nil if one value serves all
	values  []T
}

// IsZero reports whether the words are absent.
func (l localized[T]) IsZero() bool { return len(l.values) == 0 }

func (l localized[T]) pick(locale string) T {
	if len(l.values) == 1 {
		return l.values[0]
	}
	return l.values[i18n.Pick(locale, l.locales)]
}

// Text is fixed words, in one language or several.
type Text struct{ localized[string] }

// In returns the words that best suit locale. Absent words are "".
func (t Text) In(locale string) string {
	if t.IsZero() {
		return ""
	}
	return t.pick(locale)
}

// Words are a template, in one language or several.
type Words struct{ localized[*expr.Template] }

// Outline returns the words that best suit locale, with an ellipsis for what is filled in.
func (w Words) Outline(locale string) string {
	if w.IsZero() {
		return ""
	}
	return w.pick(locale).Outline()
}

// QuoteFacts reports whether anything that read() gives can be in the words.
func (w Words) QuoteFacts() bool {
	return slices.ContainsFunc(w.values, func(t *expr.Template) bool { return len(t.Uses().Facts)+len(t.Uses().Reads) > 0 })
}

// Render fills in the words that best suit the scope's locale. Absent words render as "".
func (w Words) Render(s *expr.Scope) (string, error) {
	if w.IsZero() {
		return "", nil
	}
	return w.pick(s.Subject.Locale).Render(s)
}

// readLocalized reads one string, or a map that has each of the wanted locales.
func readLocalized[T any](n *yamlfile.Node, wanted []string, read func(*yamlfile.Node) T) (l localized[T]) {
	if n == nil {
		return l
	}
	if n.Takes(textForm); !n.IsMap() {
		return localized[T]{values: []T{read(n)}}
	}
	allLocales := true
	for _, value := range n.Pairs() {
		switch locale := readLocale(value.Key()); {
		case locale == "":
			allLocales = false
		case slices.Contains(l.locales, locale):
			value.Key().Errorf("the locale %s is given twice", locale)
		default:
			at := len(l.locales)
			if len(wanted) > 0 && locale == wanted[0] {
				at = 0 // the first is for readers of all other languages
			}
			l.locales, l.values = slices.Insert(l.locales, at, locale), slices.Insert(l.values, at, read(value))
		}
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(w string) bool { return slices.Contains(l.locales, w) })
	if allLocales && len(missing) > 0 {
		n.Key().Errorf("the text is missing in %s", strings.Join(missing, ", ")).
			Hintf("write it in each of the catalogue's locales, or as one string for all")
	}
	return l
}

func (l *loader) text(n *yamlfile.Node) Text {
	return Text{readLocalized(n, l.locales, func(n *yamlfile.Node) string {
		text := n.Text()
		if at := strings.Index(text, "{{"); at >= 0 {
			n.ErrorAt(runesBefore(text, at), "this text is fixed, so {{ }} is not filled in").
				Hintf("templates work in `say`, `summary` and `errors`")
		}
		return strings.TrimSpace(text)
	})}
}

func (r *reader) words(n *yamlfile.Node, at place) Words {
	return Words{readLocalized(n, r.locales, func(n *yamlfile.Node) *expr.Template {
		return r.compile(n, asTemplate, at).template
	})}
}
