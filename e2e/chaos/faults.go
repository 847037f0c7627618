//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"time"
)

const (
	kills     = "kills"
	drops     = "times all connections were dropped"
	stalls    = "times all connections stalled"
	freezes   = "nodes frozen past their lease"
	restarts  = "database restarts"
	fullDisks = "full disks"
	deaths    = "nodes that a full disk ended"
)

var faultNames = []string{kills, drops, stalls, freezes, restarts, fullDisks, deaths}

// A fault comes once in so many kills, and at least once in a run that has atLeast of them.
type fault struct {
	name           string
	every, atLeast int
	cause          func(context.Context) error
}

func (c *cluster) faults(r *report) []fault {
	var faults []fault
	for _, p := range []*proxy{c.toShop, c.toData} {
		if p != nil {
			faults = append(faults,
				fault{drops, 5, 1, func(context.Context) error { p.drop(); return nil }},
				fault{stalls, 50, 1, func(context.Context) error { p.stall(1500 * time.Millisecond); return nil }})
		}
	}
	faults = append(faults, fault{freezes, 100, 20, c.freeze})
	if c.postgres != nil {
		faults = append(faults,
			fault{restarts, 40, 1, func(context.Context) error { return errors.Join(c.postgres.crash(), c.postgres.start()) }},
			// Longer than a node waits for the database.
			fault{stalls, 200, 20, func(context.Context) error { c.toData.stall(11 * time.Second); return nil }})
	}
	if c.disk == nil {
		r.leftOut = "the full disk, which needs the right to mount a tmpfs"
		return faults
	}
	return append(faults, fault{fullDisks, 70, 1, func(ctx context.Context) error { return c.fillDisk(ctx, r) }})
}

// torment spreads the kills over the actions, and the other faults over the kills.
func (c *cluster) torment(ctx context.Context, crowd *crowd, r *report) error {
	faults := c.faults(r)
	for round := range c.kills {
		// However slow the nodes are to start, each kill finds some work under way.
		due := max(int64((round+1)*c.actions/c.kills), crowd.actions.Load()+5)
		if !await(ctx, func() bool { return crowd.actions.Load() >= due }) {
			return errors.Join(ctx.Err(), errors.New("the nodes have stopped taking actions"))
		}
		c.anyNode().kill()
		r.faults[kills]++
		for i, f := range faults {
			every := min(f.every, c.kills)
			if c.kills >= f.atLeast && round%every == (i+1)*every/(len(faults)+1) {
				if err := f.cause(ctx); err != nil {
					return fmt.Errorf("%s: %w", f.name, err)
				}
				r.faults[f.name]++
			}
		}
		if err := c.revive(ctx); err != nil {
			return err
		}
		if (round+1)%20 == 0 {
			fmt.Fprintf(c.progress, "%d kills, %d actions\n", round+1, crowd.actions.Load())
		}
	}
	return nil
}

func (c *cluster) liveNode() *node {
	for i := range c.nodes {
		if n := c.nodes[i].Load(); n.alive() {
			return n
		}
	}
	return c.anyNode()
}

// freeze pauses a node until the others have taken over its actions. It wakes up believing that they are still its own.
func (c *cluster) freeze(context.Context) error {
	process := c.liveNode().cmd.Process
	err := process.Signal(syscall.SIGSTOP)
	time.Sleep(6500 * time.Millisecond)
	return errors.Join(err, process.Signal(syscall.SIGCONT))
}

// fillDisk keeps the disk full until a node says so, and a little longer. PostgreSQL may stop of it.
func (c *cluster) fillDisk(ctx context.Context, r *report) error {
	if err := c.revive(ctx); err != nil {
		return err
	}
	if err := c.disk.fill(ctx); err != nil {
		return err
	}
	if !await(ctx, func() bool { return c.liveNode().readiness() == http.StatusServiceUnavailable }) {
		return errors.New("no node's /readyz reported it")
	}
	time.Sleep(500 * time.Millisecond)
	for i := range c.nodes {
		if !c.nodes[i].Load().alive() {
			r.faults[deaths]++
		}
	}
	if err := c.disk.free(); err != nil || c.postgres == nil {
		return err
	}
	return c.postgres.start()
}
