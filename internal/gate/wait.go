package gate

import (
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// Get returns an action to one of its parties.
func (g *Gate) Get(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	return g.Wait(ctx, c, id, 0)
}

// Wait is Get once the action is final or unknown, or patience is over, or ctx has ended.
func (g *Gate) Wait(ctx context.Context, c *auth.Caller, id string, patience time.Duration) (*View, error) {
	a, err := find(g.store.Read(ctx), c, id)
	if err == nil && patience > 0 && !a.Status.Settled() && !a.Lapsed(g.now()) {
		a, err = g.await(ctx, id, patience, func(a *action.Action) bool { return a.Status.Settled() })
	}
	if err == nil && a.Lapsed(g.now()) {
		a, err = g.change(ctx, c, id, func(*store.Tx, *action.Action) error { return nil })
	}
	if err != nil {
		return nil, err
	}
	return g.show(ctx, c, a, g.view(c, a))
}

// await returns the action once it is ready, or as it stands when the wait is over.
func (g *Gate) await(
	ctx context.Context, id string, patience time.Duration, ready func(*action.Action) bool,
) (*action.Action, error) {
	changed, stop := g.store.Watch(id)
	defer stop()
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		a, err := g.store.Read(context.WithoutCancel(ctx)).Action(id)
		if err != nil || ready(a) {
			return a, err
		}
		select {
		case <-changed:
		case <-waiting.Done():
			return a, nil
		}
	}
}
