package grant

import (
	"context"
	"net/http"
)

type contextKey struct{}

// Middleware passes on the requests that have a good grant, and refuses the rest. A grant is good only once, so a
// request must pass through it only once.
func (v *Verifier) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		claims, err := v.Verify(r)
		if err != nil {
			if v.cfg.OnRefusal != nil {
				v.cfg.OnRefusal(r, err)
			}
			Refuse(w, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), contextKey{}, claims)))
	})
}

// ForTool keeps a route behind [Verifier.Middleware] for one tool, so that no other entry of the catalogue, with
// laxer rules, can be pointed at it.
func ForTool(tool string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch claims, ok := FromContext(r.Context()); {
		case !ok:
			Refuse(w, ErrMissing)
		case claims.Tool != tool:
			Refuse(w, ErrWrongTool)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// FromContext returns the claims that [Verifier.Middleware] accepted for this request.
func FromContext(ctx context.Context) (Claims, bool) {
	claims, ok := ctx.Value(contextKey{}).(Claims)
	return claims, ok
}
