package telemetry

import (
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/aval-gateway/aval/internal/audit"
)

var seconds = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60}

// StartMetrics turns metrics on, before anything is served, and returns their page in Prometheus's text format.
func (t *Telemetry) StartMetrics() http.Handler {
	t.metrics = metrics.NewSet()
	metrics.ExposeMetadata(true)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		t.metrics.WritePrometheus(w)
		metrics.WriteProcessMetrics(w)
	})
}

// Gauge adds a metric that is read when it is asked for.
func (t *Telemetry) Gauge(name string, read func() float64) { t.metrics.NewGauge(name, read) }

// Committed counts the events of a transaction that began at a time.
func (t *Telemetry) Committed(events []audit.Event, began time.Time) {
	t.observe(began, "aval_commit_duration_seconds")
	for _, ev := range events {
		name := fmt.Sprintf("aval_events_total{kind=%q,tool=%q,status=%q,code=%q}", ev.Kind, ev.Tool, ev.Status, ev.Code)
		t.metrics.GetOrCreateCounter(name).Inc()
	}
}

func (t *Telemetry) observe(started time.Time, name string, labels ...any) {
	if t.metrics != nil {
		t.metrics.GetOrCreatePrometheusHistogramExt(fmt.Sprintf(name, labels...), seconds).UpdateDuration(started)
	}
}
