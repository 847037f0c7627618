// Package mcpcall calls the tools of MCP servers, over streamable HTTP and over standard input and output. One Send is
// one request, and an effect is sent again only if the server has said that it did not take it.
//
// A server that is down, slow or confused costs only its own calls: all waiting is bounded by its own timeout.
package mcpcall

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
)

// Options are what a backend takes from its surroundings. All are optional.
type Options struct {
	Log *slog.Logger
	// Grant mints the grant for an HTTP request that Aval makes for itself, such as the listing of tools.
	Grant func(digest string) (string, error)
}

const (
	// A server may take this many timeouts to start, since that can mean installing it.
	startTimeouts = 3
	// restAfterFailure keeps a server that cannot start from being started for every call.
	restAfterFailure = time.Second
)

var errClosed = errors.New("the backend is closed")

type client struct {
	config *catalog.Backend
	Options
	life    context.Context
	end     context.CancelFunc
	current atomic.Pointer[session]

	mu       sync.Mutex
	renewal  *renewal       // the one under way, or the last if that failed
	sessions sync.WaitGroup // those that are not closed yet
}

// A renewal brings the session and its listing up to date, once for all the calls that wait.
type renewal struct {
	done  chan struct{}
	err   error
	retry time.Time // set once it has failed
}

// New returns the backend that config.MCP describes. It connects when it is first used.
func New(config *catalog.Backend, opts Options) backend.Publisher {
	c := &client{config: config, Options: opts}
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// List connects to a server, returns the definitions of its tools by name, and disconnects.
func List(ctx context.Context, config *catalog.Backend, opts Options) (map[string]*backend.Definition, error) {
	c := New(config, opts).(*client)
	defer c.Close()
	if err := c.renew(ctx); err != nil {
		return nil, err
	}
	return c.Definitions(ctx)
}

func (c *client) Definitions(ctx context.Context) (map[string]*backend.Definition, error) {
	s := c.current.Load()
	if !s.fresh() {
		ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
		defer cancel()
		var err error
		if s, err = c.acquire(ctx); err != nil {
			return nil, err
		}
		s.inUse.RUnlock()
	}
	return s.listing.Load().definitions, nil
}

// acquire returns a session with a listing that is recent enough. The caller must unlock its inUse.
func (c *client) acquire(ctx context.Context) (*session, error) {
	if s := c.current.Load(); s.fresh() && s.inUse.TryRLock() {
		return s, nil
	}
	if err := c.renew(ctx); err != nil {
		return nil, err
	}
	if s := c.current.Load(); s != nil && s.inUse.TryRLock() {
		return s, nil
	}
	return nil, errNotSent
}

func (c *client) renew(ctx context.Context) error {
	c.mu.Lock()
	if c.life.Err() != nil {
		c.mu.Unlock()
		return errClosed
	}
	r := c.renewal
	if r == nil || !r.retry.IsZero() && time.Now().After(r.retry) {
		r = &renewal{done: make(chan struct{})}
		c.renewal = r
		c.sessions.Go(func() { c.finish(r, c.relistOrConnect()) }) // it outlasts a caller who gives up
	}
	c.mu.Unlock()
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return fmt.Errorf("waiting for the server: %w", ctx.Err())
	}
}

func (c *client) finish(r *renewal, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.err, c.renewal = err, nil; err != nil && c.life.Err() == nil {
		r.retry, c.renewal = time.Now().Add(restAfterFailure), r
		c.Log.Warn("cannot reach an MCP server", "backend", c.config.Name, "error", err)
	}
	close(r.done)
}

func (c *client) relistOrConnect() error {
	if s := c.current.Load(); s != nil {
		if s.fresh() || !s.lost.Load() && s.relist(c.life) == nil {
			return nil
		}
		c.retire(s)
	}
	ctx, cancel := context.WithTimeout(c.life, startTimeouts*c.config.Timeout)
	defer cancel()
	s, err := connect(ctx, c.config, c.Options)
	if err != nil {
		return err
	}
	c.current.Store(s)
	c.sessions.Go(func() {
		select {
		case <-s.retired:
		case <-c.life.Done():
			c.retire(s)
		}
		s.inUse.Lock() // for good, once the calls under way have finished
		s.close()
	})
	return nil
}

func (c *client) retire(s *session) {
	c.current.CompareAndSwap(s, nil)
	s.retire()
}

// Close returns once the calls under way have finished, and no process is left.
func (c *client) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.sessions.Wait()
}
