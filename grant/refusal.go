package grant

import (
	"encoding/json"
	"errors"
	"net/http"
)

// RefusedHeader is the reply header that carries a [Refusal]'s code, so that Aval does not take a refused grant for
// the backend's own answer.
const RefusedHeader = "Aval-Grant-Refused"

// A Refusal is a reason not to serve a request. Its status is always a 4xx, because a 5xx would leave Aval unsure
// whether the effect happened.
type Refusal struct {
	Code   string
	Status int
	Detail string
}

func (r *Refusal) Error() string { return "grant: " + r.Detail }

// The reasons to refuse a request.
var (
	ErrMissing       = &Refusal{"missing", http.StatusUnauthorized, "the request has no " + Header + " header"}
	ErrInvalid       = &Refusal{"invalid", http.StatusUnauthorized, "the grant is not one that Aval signed"}
	ErrExpired       = &Refusal{"expired", http.StatusUnauthorized, "the grant has expired"}
	ErrEarly         = &Refusal{"early", http.StatusUnauthorized, "the grant is dated in the future; check both clocks"}
	ErrTooLong       = &Refusal{"too_long", http.StatusUnauthorized, "the grant lasts more than a minute"}
	ErrWrongAudience = &Refusal{"wrong_audience", http.StatusForbidden, "the grant is for another backend"}
	ErrWrongTool     = &Refusal{"wrong_tool", http.StatusForbidden, "the grant is for another tool"}
	ErrWrongRequest  = &Refusal{"wrong_request", http.StatusForbidden, "the grant is for another method, path, query or body"}
	ErrTooLarge      = &Refusal{"too_large", http.StatusRequestEntityTooLarge, "the request's body is too large"}
	ErrUnavailable   = &Refusal{"unavailable", http.StatusFailedDependency, "the grant cannot be checked just now"}

	// ErrReused is a 409, the 4xx that Aval does not take as proof that nothing happened: if a proxy sent the request
	// twice, the first one may well have had its effect.
	ErrReused = &Refusal{"reused", http.StatusConflict, "the grant has been used before"}
)

// Refuse answers a request with the error that [Verifier.Verify] returned, as a problem document (RFC 9457).
func Refuse(w http.ResponseWriter, err error) {
	refusal := ErrUnavailable
	errors.As(err, &refusal)
	if refusal.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", Header)
	}
	w.Header().Set(RefusedHeader, refusal.Code)
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(map[string]any{ // a failure means that the caller has gone
		"title": http.StatusText(refusal.Status), "status": refusal.Status, "code": refusal.Code, "detail": refusal.Detail,
	})
}
