package httpcall

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httponce"
	"github.com/aval-gateway/aval/internal/exact"
)

func (c *client) Send(ctx context.Context, call backend.Call) backend.Outcome {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	var req *http.Request
	resp, sent, err := c.transport.Send(ctx, call.IsEffect(), func() (_ *http.Request, err error) {
		req, err = c.newRequest(call)
		return req, err
	})
	switch {
	case err == nil:
		defer func() { _ = resp.Body.Close() }()
		return backend.Judge(call, c.readReply(ctx, resp, req.Header.Get(grant.Header)))
	case !sent:
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	default:
		return call.Unsure(backend.WhyBroken(ctx))
	}
}

func (c *client) newRequest(call backend.Call) (*http.Request, error) {
	r := call.Request
	u, err := c.address(r.Path)
	if err != nil {
		return nil, err
	}
	token, err := call.Grant(grant.Digest(r.Method, u.RequestURI(), []byte(r.Body)))
	if err != nil {
		return nil, err
	}
	header := make(http.Header, len(c.headers)+len(r.Headers)+3)
	if r.Body != "" {
		header.Set("Content-Type", "application/json")
	}
	maps.Copy(header, c.headers)
	for name, value := range r.Headers {
		header.Set(name, value)
	}
	header.Set(grant.Header, token)
	if call.IsEffect() {
		header.Set("Idempotency-Key", call.Action)
	}
	req := &http.Request{Method: r.Method, URL: u, Header: header}
	if call.IsEffect() || r.Body != "" {
		httponce.SetBody(req, r.Body)
	}
	return req, nil
}

func (c *client) readReply(ctx context.Context, resp *http.Response, token string) backend.Reply {
	r := backend.Reply{Status: resp.StatusCode, GrantRefusal: resp.Header.Get(grant.RefusedHeader)}
	if r.Status < http.StatusOK { // the body of a 101 is the connection itself, which no timeout ends
		return r
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, c.maxReply+1))
	switch {
	case int64(len(body)) > c.maxReply:
		r.Unread = action.ReplyTooLarge
	case err != nil:
		r.Unread = backend.WhyBroken(ctx)
	case len(bytes.TrimSpace(body)) > 0:
		result, err := exact.Parse(body)
		if err != nil {
			r.Unread = action.ReplyUnreadable
			break
		}
		r.Result = c.secrets.WithGrant(token).Remove(result)
	}
	return r
}
