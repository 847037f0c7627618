package door

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/sources"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Problem is the answer to a request that is itself wrong, or that Aval could not serve (RFC 9457).
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Code   string `json:"code" doc:"A stable name for the problem."`
	Detail string `json:"detail" doc:"What is wrong. It quotes nothing of the request."`
}

func (p *Problem) Error() string { return p.Detail }

// BadRequest is the problem of a request that cannot be read.
func BadRequest(detail string) *Problem {
	return &Problem{Status: http.StatusBadRequest, Code: "malformed", Detail: detail}
}

var problems = []struct {
	err    error
	status int
	code   string
}{
	{auth.ErrCredential, http.StatusUnauthorized, "credential"},
	{gate.ErrForbidden, http.StatusForbidden, "forbidden"},
	{account.ErrNotAllowed, http.StatusForbidden, "forbidden"},
	{gate.ErrOwnRequest, http.StatusForbidden, "own_request"},
	{gate.ErrNotFound, http.StatusNotFound, "not_found"},
	{gate.ErrStaleHash, http.StatusConflict, "stale_hash"},
	{sources.ErrChanged, http.StatusConflict, "sheet_changed"},
	{sources.ErrReadOnly, http.StatusConflict, "read_only"},
	{gate.ErrNotYet, http.StatusConflict, "not_confirmed"},
	{gate.ErrMovedOn, http.StatusConflict, "moved_on"},
	{gate.ErrClaimed, http.StatusConflict, "claimed"},
	{gate.ErrUserNamed, http.StatusConflict, "user_named"},
	{gate.ErrConversationOver, http.StatusConflict, "conversation_over"},
	{gate.ErrTooManyFeeds, http.StatusTooManyRequests, "too_many_streams"},
	{gate.ErrRevoked, http.StatusConflict, "revoked"},
}

// Explain returns what a caller may be told of err. An error that is not the caller's is logged instead of told.
func Explain(r *http.Request, log *slog.Logger, err error) *Problem {
	return ExplainIn(r.Context(), log, err)
}

// ExplainIn is Explain for the request of ctx, whatever its transport.
func ExplainIn(ctx context.Context, log *slog.Logger, err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if input, ok := errors.AsType[*gate.InputError](err); ok {
		return &Problem{Status: http.StatusUnprocessableEntity, Code: "invalid", Detail: input.Error()}
	}
	if refusal, ok := errors.AsType[account.Refusal](err); ok && refusal != account.ErrNotAllowed {
		return &Problem{Status: http.StatusUnprocessableEntity, Code: string(refusal), Detail: refusal.Error()}
	}
	if mistakes, ok := errors.AsType[yamlfile.Problems](err); ok { // of a sheet, which only staff can ask about
		return &Problem{Status: http.StatusUnprocessableEntity, Code: "mistakes", Detail: mistakes.Error()}
	}
	for _, known := range problems {
		if errors.Is(err, known.err) {
			return &Problem{Status: known.status, Code: known.code, Detail: known.err.Error()}
		}
	}
	if ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
		log.Error("request failed", "request", audit.RequestOf(ctx), "error", err)
	}
	return &Problem{
		Status: http.StatusServiceUnavailable, Code: "unavailable",
		Detail: "Aval could not record this request, so take nothing as confirmed. It is safe to send it again.",
	}
}

// Write answers with p.
func (p Problem) Write(w http.ResponseWriter) {
	switch p.Status {
	case http.StatusUnauthorized:
		if w.Header().Get("WWW-Authenticate") == "" {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	p.Title = http.StatusText(p.Status)
	body, _ := json.Marshal(p) // its text is Aval's own
	write(w, p.Status, []string{"application/problem+json"}, body)
}
