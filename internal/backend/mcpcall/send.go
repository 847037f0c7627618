package mcpcall

import (
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
)

const callMethod = "tools/call"

// Resolve gives a request whose Path is the server's name for the tool, and whose Body is the arguments.
func (c *client) Resolve(tool *catalog.Tool, scope *expr.Scope) (action.Request, error) {
	return backend.ResolveNamed(callMethod, tool, scope)
}

func (c *client) Send(ctx context.Context, call backend.Call) backend.Outcome {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	outcome, again := c.try(ctx, &call)
	if again && ctx.Err() == nil {
		outcome, _ = c.try(ctx, &call)
	}
	return outcome
}

// try makes one attempt, and reports whether another, on a new session, is both safe and worth making.
func (c *client) try(ctx context.Context, call *backend.Call) (_ backend.Outcome, again bool) {
	s, err := c.acquire(ctx)
	if err != nil {
		return failed(action.NotSent), false
	}
	defer s.inUse.RUnlock()
	tools, name := s.listing.Load(), call.Request.Path
	if now := tools.definitions[name]; now == nil || now.Digest != call.Pin { // the server may have restarted since the check
		return failed(action.Drifted), false
	}

	r := &request{id: s.newID(), method: callMethod, call: call, mirrors: tools.mirrors[name]}
	response, err := s.exchange(ctx, r)
	refusal, hasStatus := errors.AsType[*statusError](err)
	switch {
	case err == nil:
		return judge(*call, response, s.secrets().WithGrant(r.grant)), false
	case errors.Is(err, errForgotten):
		c.retire(s)
		return failed(action.NotSent), true
	case errors.Is(err, errNotSent):
		return failed(action.NotSent), s.lost.Load()
	case hasStatus:
		return refusal.outcome(*call), false
	case errors.Is(err, errTooLarge):
		return call.Unsure(action.ReplyTooLarge), false
	case errors.Is(err, errUnreadable):
		return call.Unsure(action.ReplyUnreadable), false
	case ctx.Err() != nil && !call.IsEffect(): // an effect that was cut short would be worse than one that is late
		go s.cancel(r)
	}
	return call.Unsure(backend.WhyBroken(ctx)), s.lost.Load() && !call.IsEffect()
}

func failed(code action.Code) backend.Outcome {
	return backend.Outcome{Kind: backend.Failed, Code: code}
}
