// Package telemetry gives operators metrics and traces. It sends nothing anywhere unless it is told to, and it is given
// only names from the catalogue, ids and codes: never a value, a tenant or a user.
package telemetry

import (
	"context"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Telemetry is safe for concurrent use. The zero value measures nothing, and only passes trace context on.
type Telemetry struct {
	metrics  *metrics.Set // nil unless they are on
	tracer   trace.Tracer // likewise
	shutdown func(context.Context) error
}

// Requests measures the requests that next serves. The mux must be next itself, or get the same *http.Request.
func (t *Telemetry) Requests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if parent := r.Header["Traceparent"]; parent != nil {
			r = r.WithContext(Resume(r.Context(), parent[0]))
		}
		if t.metrics == nil && t.tracer == nil {
			next.ServeHTTP(w, r)
			return
		}
		started, reply := time.Now(), &statusRecorder{ResponseWriter: w, status: http.StatusOK}
		ctx, span := t.start(r.Context(), "request", trace.SpanKindServer)
		r = r.WithContext(ctx)
		next.ServeHTTP(reply, r)

		// The pattern, since the path is the caller's text.
		t.observe(started, "aval_request_duration_seconds{route=%q,code=\"%d\"}", r.Pattern, reply.status)
		if r.Pattern != "" {
			span.SetName(r.Pattern)
		}
		span.SetAttributes(attribute.Int("http.response.status_code", reply.status))
		if reply.status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets streams flush and set deadlines.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// Call measures one call to a backend. The code given to done is empty for a success.
func (t *Telemetry) Call(ctx context.Context, backend, tool, action string) (_ context.Context, done func(code string)) {
	if t.metrics == nil && t.tracer == nil {
		return ctx, func(string) {}
	}
	started := time.Now()
	ctx, span := t.start(ctx, "call "+tool, trace.SpanKindClient)
	return ctx, func(code string) {
		t.observe(started, "aval_backend_duration_seconds{backend=%q,code=%q}", backend, code)
		span.SetAttributes(attribute.String("aval.backend", backend), attribute.String("aval.action", action))
		if code != "" {
			span.SetStatus(codes.Error, code)
		}
		span.End()
	}
}
