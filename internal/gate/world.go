package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/policy"
)

const (
	grantLife    = 60 * time.Second
	maxReadDepth = 8
	maxHistory   = 1000
)

var errNoBackend = errors.New("the backend is no longer configured")

// send makes the resolved call, with a grant for exactly those bytes that ends no later than notAfter, if that is set.
func (e *evaluation) send(ctx context.Context, notAfter time.Time) (outcome backend.Outcome) {
	// An effect has its record already.
	if e.tool.Effect == action.Read && e.gate.store.Failure() != nil {
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	}
	e.scope.Context = ctx
	who, config := e.scope.Subject, e.tool.Call.Backend
	ctx, done := e.gate.telemetry.Call(ctx, config.Name, e.tool.Name, e.actionID)
	defer func() { done(string(outcome.Code)) }()
	// An effect has waited for room before it was set running: to fail it now would waste its consent.
	if !e.gate.calls.enter(e.line(), e.tool.Effect != action.Read) {
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendBusy}
	}
	defer e.gate.calls.leave(e.line())
	return e.edition.connected[config.Name].Send(ctx, backend.Call{
		Tool: e.tool, Scope: &e.scope, Request: e.content.Request, Action: e.actionID, Pin: e.pin, Progress: e.progress,
		Grant: func(digest string) (string, error) {
			return e.gate.sign(grant.Claims{
				Audience: config.Audience, Tenant: who.Tenant, User: who.UserID, Verified: who.Verified,
				Tool: e.tool.Name, Target: e.target, Action: e.actionID, Digest: digest,
			}, notAfter)
		},
	})
}

func (g *Gate) sign(claims grant.Claims, notAfter time.Time) (string, error) {
	claims.ID, claims.IssuedAt = rand.Text(), g.now()
	if claims.Expires = claims.IssuedAt.Add(grantLife); !notAfter.IsZero() && notAfter.Before(claims.Expires) {
		claims.Expires = notAfter
	}
	keyID, key := g.store.Keys.GrantKey()
	return grant.Sign(keyID, key, claims)
}

// OwnGrants mints the grants of the requests that Aval makes to a backend for itself. They name no user and no tool.
func (g *Gate) OwnGrants(audience string) func(digest string) (string, error) {
	return func(digest string) (string, error) {
		return g.sign(grant.Claims{Audience: audience, Digest: digest}, time.Time{})
	}
}

// Read answers read() in an expression. It skips the tool's rules, since its result never reaches the model.
func (e *evaluation) Read(ctx context.Context, tool string, args map[string]any) (any, error) {
	fact := e.gate.evaluate(ctx, e.edition, &action.Action{ID: e.actionID, User: e.user}, e.scope.Subject, tool)
	fact.depth = e.depth + 1
	if fact.tool == nil || fact.tool.Effect != action.Read || fact.depth > maxReadDepth {
		return nil, fmt.Errorf("%s cannot be read here", tool)
	}
	// The cause is not wrapped: arguments that the catalogue's author got wrong are not the model's to correct.
	if policy.FactArguments(fact.tool, &fact.scope, args) != nil || fact.findTarget() != nil || fact.resolve() != nil {
		return nil, fmt.Errorf("%s does not take these arguments", tool)
	}
	switch outcome := fact.send(ctx, time.Time{}); outcome.Kind {
	case backend.Succeeded:
		if fact.exposureOf(outcome).Includes(action.Untrusted) {
			e.readOutside.Store(true)
		}
		return outcome.Result, nil
	case backend.NotFound:
		return nil, nil
	default:
		return nil, fmt.Errorf("reading %s: %s", tool, outcome.Code)
	}
}

// History answers history() in an expression, from the actions whose payload is still kept.
func (e *evaluation) History(ctx context.Context, tool string) ([]any, error) {
	earlier, err := e.gate.store.Read(ctx).Successes(e.user, tool, maxHistory)
	if err != nil {
		return nil, err
	}
	history := make([]any, 0, len(earlier))
	for _, a := range slices.Backward(earlier) {
		if a.Payload == nil {
			continue
		}
		var result any
		if a.Payload.Result != nil {
			if result, err = exact.Parse(a.Payload.Result); err != nil {
				return nil, err
			}
		}
		history = append(history, map[string]any{
			"id": a.ID, "conversation": a.Conversation, "time": a.StatusAt.Format(time.RFC3339Nano),
			"args": map[string]any(a.Payload.Content.Arguments), "result": result,
			"values": map[string]any(a.Payload.Remembered),
		})
	}
	return history, nil
}

// release returns the part of a result that the model may see, as JSON, or nil.
func (e *evaluation) release(result any) []byte {
	released, ok := policy.Release(e.tool, result)
	if !ok || result == nil {
		return nil
	}
	return exact.Marshal(released)
}

// releaseBlocks lets an MCP tool's own form of its result through, if the model may see all of it.
func (e *evaluation) releaseBlocks(o backend.Outcome) action.Blocks {
	if o.Content == nil || e.tool.Returns == nil || !e.tool.Returns.All {
		return action.Blocks{}
	}
	return action.Blocks{Content: exact.Marshal(o.Content), Unstructured: o.Unstructured}
}
