// Package clock has a clock that moves only when it is told to, for trials and tests.
package clock

import (
	"sync/atomic"
	"time"
)

// A Manual clock is safe for concurrent use.
type Manual struct {
	start   time.Time
	elapsed atomic.Int64
}

// At returns a clock that stands at start.
func At(start time.Time) *Manual { return &Manual{start: start} }

// Now returns the clock's time.
func (c *Manual) Now() time.Time { return c.start.Add(time.Duration(c.elapsed.Load())) }

// Advance moves the clock on.
func (c *Manual) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }
