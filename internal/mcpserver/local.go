package mcpserver

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/gate"
)

// Local is the one client of a gateway that runs on a person's own machine.
type Local struct {
	Token    string // the agent token of its conversation
	PageOnly bool   // the person is asked on the page, even if the client has forms
	// OpenPage shows the person an action's page, and keeps from the client what opens it.
	OpenPage func(ctx context.Context, action string) error

	mu    sync.Mutex
	shown map[showing]time.Time
}

// A showing is an action at one point of its exchange with staff.
type showing struct {
	action   string
	messages int
}

// showAgainAfter keeps a model that insists from filling the browser with one page.
const showAgainAfter = time.Minute

func (c *Client) takesForms() bool { return c.Asks.Form && (c.local == nil || !c.local.PageOnly) }

// askOnPage waits a while for the answer, so that a prompt one gives the model its result in the same call.
func (s *Server) askOnPage(ctx context.Context, c *Client, v *gate.View) (*gate.View, error) {
	if err := c.local.show(ctx, v, true); err != nil {
		return nil, err
	}
	return s.Gate.WaitForUser(ctx, c.Caller, v.ID, s.patience())
}

// show opens an action's page once or, with again, once more if that was a while ago: the person may have closed it.
func (l *Local) show(ctx context.Context, v *gate.View, again bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	this := showing{v.ID, len(v.Messages)}
	if at, ok := l.shown[this]; ok && (!again || time.Since(at) < showAgainAfter) {
		return nil
	}
	if l.OpenPage(ctx, v.ID) != nil {
		return toolError("desktop.not_asked")
	}
	if l.shown == nil {
		l.shown = map[showing]time.Time{}
	}
	maps.DeleteFunc(l.shown, func(_ showing, at time.Time) bool { return time.Since(at) > gate.PageSessionLife })
	l.shown[this] = time.Now()
	return nil
}
