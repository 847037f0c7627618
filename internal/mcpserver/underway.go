package mcpserver

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/exact"
)

var errCancelled = errors.New("the client cancelled the call")

// underWay holds the calls that this node is working on, so that a later message can end one's wait.
type underWay struct {
	mu    sync.Mutex
	stops map[request]*context.CancelCauseFunc
}

// A request names a call or a question, among those of all clients.
type request struct {
	conversation, session string
	id                    any
}

func (c *Client) request(id any) request {
	switch id.(type) {
	case string, exact.Number:
	default:
		id = nil // it names nothing, and may not even be comparable
	}
	return request{c.Caller.Conversation.ID, c.Session, id}
}

// start returns the context of a wait, and what to call when that is over.
func (u *underWay) start(ctx context.Context, r request, patience time.Duration) (context.Context, func()) {
	ctx, release := context.WithTimeout(ctx, patience)
	ctx, stop := context.WithCancelCause(ctx)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.stops == nil {
		u.stops = map[request]*context.CancelCauseFunc{}
	}
	u.stops[r] = &stop
	return ctx, func() {
		release()
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.stops[r] == &stop {
			delete(u.stops, r)
		}
	}
}

func (u *underWay) stop(r request, why error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if stop := u.stops[r]; stop != nil {
		(*stop)(why)
	}
}
