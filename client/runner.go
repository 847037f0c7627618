package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/aval-gateway/aval/grant"
)

const (
	// takeWait is short because a request for calls is never abandoned: its answer may hold some. It bounds a stop.
	takeWait       = "2s"
	takeTimeout    = 30 * time.Second
	maxTaken       = 64
	maxResult      = 1<<20 - 1024 // a report's limit, less room for its other fields
	reportPatience = 2 * time.Minute
)

// A Call is one that Aval has permitted. Take the tenant and the user from its Grant.
type Call struct {
	Arguments json.RawMessage
	Grant     grant.Claims
	Deadline  time.Time // when Aval stops waiting; a later report still ends an effect
}

// A Func serves a tool. To return a value says that it is done, a [*Refusal] that nothing happened, and any other
// error, or a panic, that this is not known. Its context is not cancelled when the runner stops.
type Func func(ctx context.Context, call Call) (any, error)

// A Refusal says that a [Func] did nothing.
type Refusal struct {
	Status int // a 4xx; 404 if a read found nothing. The default is 422.
	Result any // for the catalogue's errors to look at
}

func (r *Refusal) Error() string { return "the call was refused" }

// A Runner is the functions of one runner backend.
type Runner struct {
	Backend     string
	Tools       map[string]Func
	Audience    string       // default: Backend
	Concurrency int          // default: 16
	Log         *slog.Logger // default: slog.Default()
}

type takenCall struct {
	ID, Tool, Arguments, Grant string
	Deadline                   time.Time
}

type report struct {
	Status   int             `json:"status"`
	Result   json.RawMessage `json:"result,omitempty"`
	TooLarge bool            `json:"too_large,omitempty"`
}

type serving struct {
	Runner
	client   *Client
	path     string
	verifier *grant.Verifier
}

// Serve runs r's functions for Aval, with a runner key, until ctx ends or Aval refuses the key. It returns once the
// calls that it has taken are done and reported.
func (c *Client) Serve(ctx context.Context, r Runner) error {
	if r.Concurrency < 0 {
		return errors.New("aval: a runner's concurrency cannot be negative")
	}
	r.Log = cmp.Or(r.Log, slog.Default())
	s := &serving{r, c, "/v1/runners/" + url.PathEscape(r.Backend), grant.NewVerifier(grant.Config{
		KeysURL: c.url + "/.well-known/jwks.json", Audience: cmp.Or(r.Audience, r.Backend), Client: c.HTTP,
	})}
	lasting := context.WithoutCancel(ctx)
	busy := make(chan struct{}, cmp.Or(r.Concurrency, 16))
	var running sync.WaitGroup
	defer running.Wait()
	for failures := 0; ; {
		busy <- struct{}{} // waits for room; only this loop takes any, so it is still there below
		if <-busy; ctx.Err() != nil {
			return nil
		}
		calls, err := s.take(lasting, min(cap(busy)-len(busy), maxTaken))
		if err != nil {
			if !passing(err) {
				return err
			}
			r.Log.Warn("aval: cannot take calls", "error", err)
			backOff(ctx, failures)
			failures++
			continue
		}
		failures = 0
		for _, taken := range calls {
			busy <- struct{}{}
			running.Go(func() {
				defer func() { <-busy }()
				s.report(lasting, taken.ID, s.run(lasting, taken))
			})
		}
	}
}

func (s *serving) take(ctx context.Context, limit int) ([]takenCall, error) {
	ctx, cancel := context.WithTimeout(ctx, takeTimeout)
	defer cancel()
	ask := map[string]any{"limit": limit, "wait": takeWait}
	taken, err := call[struct{ Calls []takenCall }](ctx, s.client, http.MethodPost, s.path+"/take", ask, nil)
	return taken.Calls, err
}

func (s *serving) run(ctx context.Context, taken takenCall) (r report) {
	fail := func(status int, cause any) report {
		s.Log.Error("aval: a call failed", "tool", taken.Tool, "call", taken.ID, "error", cause)
		return report{Status: status}
	}
	defer func() {
		if cause := recover(); cause != nil {
			r = fail(http.StatusInternalServerError, cause)
		}
	}()
	arguments := []byte(taken.Arguments)
	claims, err := s.verifier.VerifyRun(ctx, taken.Grant, taken.Tool, arguments)
	if err != nil {
		refusal := grant.ErrUnavailable
		errors.As(err, &refusal)
		return fail(refusal.Status, err)
	}
	serve := s.Tools[taken.Tool]
	if serve == nil {
		return fail(http.StatusMisdirectedRequest, "this runner has no such function")
	}
	r.Status = http.StatusOK
	result, err := serve(ctx, Call{arguments, claims, taken.Deadline})
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		if r.Status, result = cmp.Or(refusal.Status, http.StatusUnprocessableEntity), refusal.Result; r.Status/100 != 4 {
			return fail(http.StatusInternalServerError, "a refusal's status must be a 4xx")
		}
	} else if err != nil {
		return fail(http.StatusInternalServerError, err)
	}
	if r.Result, err = json.Marshal(result); err != nil || len(r.Result) > maxResult {
		r = fail(r.Status, cmp.Or(err, fmt.Errorf("its result has %d bytes", len(r.Result))))
		r.TooLarge = true // what happened stands, even if its result cannot be sent
	}
	return r
}

func (s *serving) report(ctx context.Context, id string, r report) {
	ctx, cancel := context.WithTimeout(ctx, reportPatience)
	defer cancel()
	for failures := 0; ; failures++ {
		err := s.client.tell(ctx, http.MethodPost, s.path+"/calls/"+url.PathEscape(id), r)
		p, answered := errors.AsType[*Problem](err)
		switch {
		case err == nil, answered && p.Status == http.StatusNotFound: // an earlier attempt arrived
			return
		case !passing(err) && !r.TooLarge: // it may be the result that Aval, or a proxy, cannot take
			r = report{Status: r.Status, TooLarge: true}
		case !passing(err) || !backOff(ctx, failures):
			s.Log.Error("aval: cannot report a call", "call", id, "status", r.Status, "error", err)
			return
		}
	}
}
