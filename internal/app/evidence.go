package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	checkpointEvery = time.Minute
	summariseEvery  = 10 * time.Second
)

// addEvidence adds the chores that look after the log, what is kept, and the keys.
func (s *Server) addEvidence() {
	s.Audit = evidence.New(s.Store)
	always := func(d time.Duration) func() time.Duration { return func() time.Duration { return d } }
	sweepEvery := func() time.Duration {
		return min(max(s.Gate.Catalog().Retention.Payloads/10, time.Second), 10*time.Minute)
	}
	sweep := func(ctx context.Context) error { return s.Audit.Sweep(ctx, s.Gate.Catalog()) }
	s.chores = append(s.chores,
		s.repeat("no checkpoint of the log was made", always(checkpointEvery), s.checkpoint),
		s.repeat("the log could not be indexed", always(summariseEvery), s.Audit.Summarise),
		s.repeat("retention could not finish", sweepEvery, sweep),
		s.repeat("the keys could not be brought up to date", always(time.Second), s.Store.FollowKeys),
	)
}

// repeat returns a chore that does work at once, and again after each pause. A failure is logged once a minute at most.
func (s *Server) repeat(failure string, pause func() time.Duration, work func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		var logged time.Time
		for ctx.Err() == nil {
			err := work(ctx)
			// The store logs its own outage.
			if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) && time.Since(logged) >= time.Minute {
				s.config.Log.Error(failure, "error", err)
				logged = time.Now()
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause()):
			}
		}
	}
}

func (s *Server) checkpoint(ctx context.Context) error {
	note, err := s.Audit.Checkpoint(ctx)
	if err != nil || s.config.Checkpoints == "" || note.Seq == s.copied {
		return err
	}
	if err := evidence.WriteCheckpoint(s.config.Checkpoints, note); err != nil {
		return fmt.Errorf("copying it outside: %w", err)
	}
	s.copied = note.Seq
	return nil
}

// checkpointAtShutdown signs the last events, once nothing else writes.
func (s *Server) checkpointAtShutdown() {
	ctx, cancel := context.WithTimeout(context.Background(), drainPatience)
	defer cancel()
	if err := s.checkpoint(ctx); err != nil {
		s.config.Log.Error("no checkpoint of the log was made at shutdown", "error", err)
	}
}
