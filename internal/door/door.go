// Package door has what every HTTP door does alike: give the request a reference, learn who is calling, read a body
// within limits, and answer an error without echoing anything.
package door

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// MaxBody is the largest request body, in bytes.
const MaxBody = 1 << 20

// Referenced gives each request the reference that its events carry, and tells it in Aval-Request-Id.
func Referenced(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ref := action.NewID("req", time.Now())
		w.Header()["Aval-Request-Id"] = []string{ref}
		next.ServeHTTP(w, r.WithContext(audit.WithRequest(r.Context(), ref)))
	})
}

// Bearer returns the request's credential, or "".
func Bearer(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// Caller returns the holder of the request's credential.
func Caller(r *http.Request, s *store.Store) (*auth.Caller, error) {
	return auth.Authenticate(r.Context(), s, Bearer(r))
}

var errTooLarge = &Problem{Status: http.StatusRequestEntityTooLarge, Code: "too_large", Detail: "the body is over 1 MiB"}

// Body reads a request's body. Its error is a [*Problem].
func Body(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBody {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errTooLarge
	} else if err != nil {
		return nil, BadRequest("the body did not arrive whole")
	}
	return body, nil
}

var (
	jsonType = []string{"application/json"}
	noStore  = []string{"no-store"}
	noSniff  = []string{"nosniff"}
)

// WriteJSON answers with a body that is JSON already.
func WriteJSON(w http.ResponseWriter, body []byte) { write(w, http.StatusOK, jsonType, body) }

// WriteJSONStatus is WriteJSON with another status.
func WriteJSONStatus(w http.ResponseWriter, status int, body []byte) {
	write(w, status, jsonType, body)
}

func write(w http.ResponseWriter, status int, contentType []string, body []byte) {
	h := w.Header()
	h["Content-Type"], h["Cache-Control"], h["X-Content-Type-Options"] = contentType, noStore, noSniff
	w.WriteHeader(status)
	_, _ = w.Write(body) // if the client has gone there is no one to tell
}
