// Package load is a closed-loop load generator: each connection makes one call, checks the reply, then makes the next.
package load

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

const requestTimeout = 30 * time.Second

// A Config is the work to do. In Args, Body and Expect, {id} is new for every call.
type Config struct {
	URL                  string
	Mode                 string // mcp, http, or write for Aval's whole confirmed write
	Tool, Args, Revision string // of an MCP call
	Body                 string // of an HTTP call
	Expect               string // what every reply must contain
	Headers              []string
	Tokens               []string // bearer tokens, shared out among the connections
	PIDs                 []int    // the processes to charge for CPU and memory
	Conns                int
	Duration, Warmup     time.Duration
}

// A Report is of the good calls that ended in the measured time.
type Report struct {
	Attempts    int // with the warm-up
	CallsPerSec float64
	P99         time.Duration
	CPUPerCall  time.Duration
	PeakMiB     float64 // resident, since the processes started
	HeapMiB     float64 // resident and not a file's, at the end
}

// A caller makes checked calls, one at a time, on its own connection.
type caller interface {
	call(id string) error
	close()
}

func newCaller(cfg *Config, n int) (caller, error) {
	c, err := newConn(cfg.URL, cfg.Headers, requestTimeout)
	if err != nil {
		return nil, err
	}
	if cfg.Mode == "write" {
		return &writeCaller{conn: c, appKey: cfg.Tokens[0]}, nil
	}
	if len(cfg.Tokens) > 0 {
		c.headers = append(c.headers, bearer(cfg.Tokens[n%len(cfg.Tokens)]))
	}
	if cfg.Mode == "mcp" {
		return newMCPCaller(c, cfg)
	}
	return &httpCaller{conn: c, cfg: cfg, turn: n}, nil
}

func bearer(token string) string { return "Authorization: Bearer " + token }

// Run does the work. One failed call fails the run.
func Run(cfg *Config) (*Report, error) {
	callers := make([]caller, cfg.Conns)
	for i := range callers {
		c, err := newCaller(cfg, i)
		if err != nil {
			return nil, err
		}
		defer c.close()
		callers[i] = c
	}

	start := time.Now().Add(cfg.Warmup)
	end := start.Add(cfg.Duration)
	tallies := make([]tally, len(callers))
	var wg sync.WaitGroup
	for i, c := range callers {
		wg.Go(func() { tallies[i] = drive(c, start, end) })
	}
	time.Sleep(time.Until(start))
	cpuBefore, errBefore := cpuTime(cfg.PIDs)
	time.Sleep(time.Until(end))
	cpuAfter, errAfter := cpuTime(cfg.PIDs)
	wg.Wait()
	peak, errPeak := memory(cfg.PIDs, "VmHWM")
	heap, errHeap := memory(cfg.PIDs, "RssAnon")

	var all tally
	for _, t := range tallies {
		all.add(t)
	}
	calls := len(all.latencies)
	if all.failures > 0 || calls == 0 {
		return nil, errors.Join(fmt.Errorf("%d of %d calls failed", all.failures, all.attempts), all.firstErr)
	}
	slices.Sort(all.latencies)
	return &Report{
		Attempts: all.attempts, CallsPerSec: float64(calls) / cfg.Duration.Seconds(), P99: percentile(all.latencies, 0.99),
		CPUPerCall: (cpuAfter - cpuBefore) / time.Duration(calls), PeakMiB: float64(peak) / (1 << 20), HeapMiB: float64(heap) / (1 << 20),
	}, errors.Join(errBefore, errAfter, errPeak, errHeap)
}

// A tally is the outcome of a series of calls. Attempts and failures include
// the warm-up; latencies are those of good calls that ended in measured time.
type tally struct {
	latencies          []time.Duration
	attempts, failures int
	firstErr           error
}

func (t *tally) add(u tally) {
	t.latencies = append(t.latencies, u.latencies...)
	t.attempts += u.attempts
	t.failures += u.failures
	if t.firstErr == nil {
		t.firstErr = u.firstErr
	}
}

// drive makes calls until end, measuring from start.
func drive(c caller, start, end time.Time) tally {
	var t tally
	for {
		sent := time.Now()
		if sent.After(end) {
			return t
		}
		t.attempts++
		if err := c.call(newID()); err != nil {
			t.add(tally{failures: 1, firstErr: err})
			continue
		}
		if now := time.Now(); now.After(start) && now.Before(end) {
			t.latencies = append(t.latencies, now.Sub(sent))
		}
	}
}

// newID returns a fresh argument, so that no cache can answer a call. It has
// no digits, which a gateway's personal-data scanner might redact.
func newID() string {
	var b [12]byte
	for i := range b {
		b[i] = 'a' + byte(rand.IntN(26))
	}
	return string(b[:])
}

func expand(template, id string) string {
	return strings.ReplaceAll(template, "{id}", id)
}

// percentile returns the nearest-rank percentile, or 0 if there are no values.
func percentile(sorted []time.Duration, p float64) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(math.Ceil(p*float64(len(sorted))))-1]
}
