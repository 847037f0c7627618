package sources

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold drops case and accents, and makes spaces and dashes plain. It gives one character for each of text.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) {
			var buffer [utf8.UTFMax]byte
			if parts := norm.NFD.Properties(utf8.AppendRune(buffer[:0], r)).Decomposition(); parts != nil {
				r, _ = utf8.DecodeRune(parts)
			}
		}
		return plain(r)
	}, text)
}

// plain drops case and typography.
func plain(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Pd, r):
		return '-'
	case r == '’' || r == '‘':
		return '\''
	case r == '“' || r == '”':
		return '"'
	}
	return unicode.ToLower(r)
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var ligatures = strings.NewReplacer("œ", "oe", "æ", "ae")

func words(text string) []string {
	return strings.FieldsFunc(ligatures.Replace(fold(text)), func(r rune) bool { return !inWord(r) })
}

// nameKey is the same for names that differ only in case, accents or separators.
func nameKey(name string) string { return strings.Join(words(name), " ") }

func sameName(a, b string) bool { return nameKey(a) == nameKey(b) }

// plurals are the endings of regular plurals in English, French and Portuguese, without accents, and what they replace.
var plurals = [][2]string{
	{"s", ""}, {"es", ""}, {"ies", "y"}, {"ves", "f"}, {"ves", "fe"},
	{"ux", "u"}, {"aux", "al"}, {"aux", "ail"},
	{"oes", "ao"}, {"aes", "ao"}, {"is", "l"}, {"is", "il"}, {"eis", "il"}, {"ns", "m"},
}

// forms returns a word, and each singular that it could be the plural of. Two words match if they share a form, so no
// one has to say which language a text is in.
func forms(word string) []string {
	all := []string{word}
	if last := word[len(word)-1]; last != 's' && last != 'x' {
		return all
	}
	for _, p := range plurals {
		if stem, ok := strings.CutSuffix(word, p[0]); ok && len(stem)+len(p[1]) >= 3 {
			all = append(all, stem+p[1])
		}
	}
	return all
}

// fillers say nothing of what a question is about.
var fillers = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an and are at be can do does for from how i in is it my of on or s should the to what when where which with you your
		au aux avec ce ces d dans de des dois du en est et etes faut il j je l la le les ma mon ou par pour qu quand que
		quel quelle quelles quels qui sont sur un une vos votre vous
		ao aos as com como da das devo dos e em eu meu minha na nas no nos o os para por quais qual quando sao se um uma`) {
		set[word] = true
	}
	return set
}()
