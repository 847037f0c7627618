package door

import (
	"net/http"

	"golang.org/x/text/language"
)

var spoken = language.NewMatcher([]language.Tag{language.English, language.French, language.Portuguese})

// Language returns the language of Aval's that the browser likes best or, if it asks for none of them, fallback.
func Language(r *http.Request, fallback string) string {
	const longest = 200
	header := r.Header.Get("Accept-Language")
	wanted, _, _ := language.ParseAcceptLanguage(header[:min(len(header), longest)]) // a malformed one asks for nothing
	tag, _, confidence := spoken.Match(wanted...)
	if confidence == language.No {
		return fallback
	}
	base, _ := tag.Base()
	return base.String()
}
