package door

import (
	"net/http"
	"slices"
	"strings"
)

// AllowOrigins lets the pages of the listed sites use the routes that a visitor's browser needs. It allows no cookies:
// such a page must hold a token.
func AllowOrigins(origins func() []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if origin == "" || !forBrowsers(r.URL.Path) { // those routes' replies are never cached, so they need no Vary
			next.ServeHTTP(w, r)
			return
		}
		allowed, h := slices.Contains(origins(), origin), w.Header()
		if allowed {
			h.Set("Access-Control-Allow-Origin", origin)
		}
		switch {
		case r.Method != http.MethodOptions:
			next.ServeHTTP(w, r)
		case allowed:
			h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID")
			h.Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
		default:
			Problem{Status: http.StatusForbidden, Code: "origin", Detail: "this site is not among the catalogue's `origins`"}.Write(w)
		}
	})
}

func forBrowsers(path string) bool {
	return path == "/v1/events" || path == "/widget/cards" || strings.HasPrefix(path, "/v1/actions/")
}
