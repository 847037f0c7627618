package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// StartTraces sends spans to an OTLP/HTTP collector, until Close. Call it before anything is served.
func (t *Telemetry) StartTraces(ctx context.Context, collector string, log *slog.Logger) error {
	u, err := url.Parse(collector)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the trace collector is not a URL such as http://127.0.0.1:4318")
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(u.JoinPath("v1/traces").String()))
	if err != nil {
		return err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "aval")), resource.WithFromEnv())
	if err != nil {
		return err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(error) { log.Warn("some spans did not reach the trace collector") }))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	t.tracer, t.shutdown = provider.Tracer("github.com/aval-gateway/aval"), provider.Shutdown
	return nil
}

// Close sends the last spans, if the collector takes them at once.
func (t *Telemetry) Close() {
	if t.shutdown != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		_ = t.shutdown(ctx)
	}
}

func (t *Telemetry) start(ctx context.Context, name string, kind trace.SpanKind) (context.Context, trace.Span) {
	if t.tracer == nil {
		return ctx, noop.Span{}
	}
	return t.tracer.Start(ctx, name, trace.WithSpanKind(kind))
}

// Only traceparent is passed on: tracestate and baggage can hold any text.
const header = "traceparent"

type callerKey struct{}

// Resume returns a context within the trace of a traceparent, unless ctx is in a caller's trace already or the
// traceparent is not well-formed.
func Resume(ctx context.Context, traceparent string) context.Context {
	if traceparent == "" || ctx.Value(callerKey{}) != nil {
		return ctx
	}
	resumed := propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{header: traceparent})
	if resumed == ctx {
		return ctx
	}
	return context.WithValue(resumed, callerKey{}, true)
}

// Traceparent returns the header that puts a call in the trace of ctx, or "".
func Traceparent(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[header]
}
