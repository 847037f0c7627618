package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"
)

// A Tool is one that the conversation may use, in the form that OpenAI-compatible endpoints take.
type Tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

// Tools lists the tools of an agent token's conversation.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	return call[[]Tool](ctx, c, http.MethodGet, "/v1/tools?format=openai", nil, nil)
}

// A Proposal is a model's tool call.
type Proposal struct {
	Tool string `json:"tool"`
	// Arguments is best the model's own JSON text, as a string. Any value that encodes as an object will do.
	Arguments any `json:"arguments,omitempty"`
	// RepeatOf names the earlier action that this one repeats on purpose.
	RepeatOf string `json:"repeat_of,omitempty"`
	// IdempotencyKey makes it safe to send this proposal again at any later time.
	IdempotencyKey string `json:"-"`
}

// Propose puts a tool call to Aval, with an agent token. It is not retried: after an error that is no [*Problem], Aval
// may have acted on it. (net/http resends one that has an IdempotencyKey, which is safe.)
func (c *Client) Propose(ctx context.Context, p Proposal) (*Action, error) {
	return call[*Action](ctx, c, http.MethodPost, "/v1/actions", p, map[string]string{"Idempotency-Key": p.IdempotencyKey})
}

func actionPath(id string) string { return "/v1/actions/" + url.PathEscape(id) }

// Get returns an action as it stands.
func (c *Client) Get(ctx context.Context, id string) (*Action, error) {
	return call[*Action](ctx, c, http.MethodGet, actionPath(id), nil, nil)
}

// Wait returns an action once it is no longer pending, or as it stands after patience, which may be hours. It rides
// out lost connections and restarts.
func (c *Client) Wait(ctx context.Context, id string, patience time.Duration) (*Action, error) {
	deadline := time.Now().Add(patience)
	for failures := 0; ; {
		// Half a minute is within what proxies allow a silent request.
		wait := min(max(time.Until(deadline), 0), 30*time.Second).Round(time.Millisecond)
		a, err := call[*Action](ctx, c, http.MethodGet, actionPath(id)+"?wait="+wait.String(), nil, nil)
		switch {
		case !time.Now().Before(deadline), err == nil && !a.Status.Pending(), err != nil && !passing(err):
			return a, err
		case err == nil:
			failures = 0
		case backOff(ctx, failures):
			failures++
		default:
			return nil, ctx.Err()
		}
	}
}

// Confirm consents, with a user token, to the action that was shown with this hash. It returns the outcome.
func (c *Client) Confirm(ctx context.Context, id, hash string) (*Action, error) {
	return call[*Action](ctx, c, http.MethodPost, actionPath(id)+"/confirm", map[string]string{"hash": hash}, nil)
}

// Decline refuses, with a user token, the action that was shown with this hash.
func (c *Client) Decline(ctx context.Context, id, hash string) (*Action, error) {
	return call[*Action](ctx, c, http.MethodPost, actionPath(id)+"/decline", map[string]string{"hash": hash}, nil)
}

// Cancel takes back, with a user token, an action that has not run.
func (c *Client) Cancel(ctx context.Context, id string) (*Action, error) {
	return call[*Action](ctx, c, http.MethodPost, actionPath(id)+"/cancel", struct{}{}, nil)
}

// A Link opens an action's page once. It is for the visitor, never for the model.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Link gets, with an app key, a one-time link to an action's page.
func (c *Client) Link(ctx context.Context, id string) (*Link, error) {
	return call[*Link](ctx, c, http.MethodPost, actionPath(id)+"/link", struct{}{}, nil)
}
