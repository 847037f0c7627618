// Package runner calls functions in the team's own process, which connects outwards and asks for work. A call passes
// through the store, where handing it over is one committed change: so one runner gets it, once, on whichever node.
package runner

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	// Method stands for the HTTP method in the digest of a runner's grant, as the tool's name does for the path.
	Method = "RUN"
	// Withheld is the status with which Aval itself answers a call that it gave to no runner. No runner can report it.
	Withheld = 0
	// maxOffer is the longest that a call waits to be taken. Its grant must outlast that.
	maxOffer = 30 * time.Second
	// pollEvery is how often the store is asked for what other nodes have done.
	pollEvery = 50 * time.Millisecond
)

// A Report is what a runner says became of a call.
type Report struct {
	Status   int            `json:"status" doc:"As in HTTP: 200 if it is done, a 4xx if nothing happened, 500 if that is not known."`
	Result   jsontext.Value `json:"result,omitzero"`
	TooLarge bool           `json:"too_large,omitzero" doc:"The result is left out because the report would be over 1 MiB."`
}

// Judge says what the report proves.
func (r *Report) Judge(call backend.Call) backend.Outcome {
	reply := backend.Reply{Status: r.Status}
	if r.TooLarge {
		reply.Unread = action.ReplyTooLarge
	} else if len(r.Result) > 0 {
		var err error
		if reply.Result, err = exact.Parse(r.Result); err != nil {
			reply.Unread = action.ReplyUnreadable
		}
	}
	return backend.Judge(call, reply)
}

type client struct {
	config *catalog.Backend
	store  *store.Store
}

// New returns the backend whose calls wait in s.
func New(config *catalog.Backend, s *store.Store) backend.Backend { return &client{config, s} }

func (c *client) Resolve(tool *catalog.Tool, scope *expr.Scope) (action.Request, error) {
	return backend.ResolveNamed(Method, tool, scope)
}

func (c *client) Close() {}

func (c *client) Absent(ctx context.Context) bool {
	present, err := c.store.Read(ctx).HasRunner(c.config.Name, c.store.Now())
	return err == nil && !present
}

func (c *client) Rehearse(call backend.Call, made backend.Reply) backend.Outcome {
	switch made.Broken {
	case "":
		return backend.Judge(call, made)
	case action.NotSent:
		return noRunner
	}
	return call.Unsure(made.Broken)
}

var noRunner = backend.Outcome{Kind: backend.Failed, Code: action.NoRunner}

func (c *client) Send(ctx context.Context, call backend.Call) backend.Outcome {
	if c.Absent(ctx) {
		return noRunner
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	now, r := c.store.Now(), call.Request
	offer := &store.RunnerCall{
		ID: action.NewID("call", now), Tool: r.Path, Arguments: r.Body, Action: call.Action, Deadline: now.Add(c.config.Timeout).UTC(),
	}
	var err error
	if offer.Grant, err = call.Grant(grant.Digest(r.Method, r.Path, []byte(r.Body))); err != nil {
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	}
	var report Report
	err = c.store.Write(func(tx *store.Tx) error {
		return tx.Offer(c.config.Name, offer, call.IsEffect(), now.Add(min(c.config.Timeout, maxOffer)))
	})
	answered := err == nil && Poll(ctx, c.store, offer.ID, func() bool {
		return c.store.Read(ctx).CallAnswer(offer.ID, &report) == nil
	})
	if !answered {
		return c.giveUp(ctx, call, offer.ID)
	}
	_ = c.store.Write(func(tx *store.Tx) error { return tx.ForgetCall(offer.ID) }) // or it is swept up later
	if report.Status == Withheld {
		return noRunner
	}
	return report.Judge(call)
}

// giveUp takes the call back. Only if that succeeds is it certain that no runner has it.
func (c *client) giveUp(ctx context.Context, call backend.Call, id string) backend.Outcome {
	err := c.store.Write(func(tx *store.Tx) error {
		if err := tx.WithdrawOffer(id); err != nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return err
		}
		return tx.ExpectRunner(c.config.Name, tx.Now) // later calls need not wait to learn the same
	})
	if err != nil {
		return call.Unsure(backend.WhyBroken(ctx))
	}
	return noRunner
}

// Poll asks done until it reports true or ctx ends: at once when this node touches the subject, and often enough to
// notice other nodes.
func Poll(ctx context.Context, s *store.Store, subject string, done func() bool) bool {
	changed, stop := s.Watch(subject)
	defer stop()
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for !done() {
		select {
		case <-changed:
		case <-tick.C:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
