package app

import (
	"context"
	"fmt"
	"math"
	"net/http"

	"github.com/aval-gateway/aval/internal/action"
)

// observe turns on the metrics and traces that were asked for. It comes before the store is opened.
func (s *Server) observe(ctx context.Context) error {
	if listener := s.config.MetricsListener; listener != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", s.telemetry.StartMetrics())
		s.config.Store.Committed = s.telemetry.Committed
		s.addGauges()
		s.chores = append(s.chores, func(ctx context.Context) {
			server := newHTTPServer(mux)
			context.AfterFunc(ctx, func() { _ = server.Close() })
			_ = server.Serve(listener)
		})
	}
	if s.config.TraceCollector == "" {
		return nil
	}
	return s.telemetry.StartTraces(ctx, s.config.TraceCollector, s.config.Log)
}

func (s *Server) addGauges() {
	for name, holds := range map[string]func() bool{
		"aval_ready":           func() bool { return s.Store.Failure() == nil },
		"aval_reload_refused":  s.reloadRefused.Load,
		"aval_catalogs_differ": s.catalogsDiffer.Load,
		"aval_suspended": func() bool {
			stops, _ := s.Store.Read(context.Background()).Stops() // aval_ready tells of a failure
			return len(stops) > 0
		},
	} {
		s.telemetry.Gauge(name, func() float64 {
			if holds() {
				return 1
			}
			return 0
		})
	}
	for _, status := range action.Statuses {
		if status.Open() {
			s.telemetry.Gauge(fmt.Sprintf("aval_open_actions{status=%q}", status), func() float64 {
				n, err := s.Store.Read(context.Background()).CountOpenIn(status)
				if err != nil {
					return math.NaN()
				}
				return float64(n)
			})
		}
	}
}
