package httpcall

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
)

// An attempt is one request with one grant.
type attempt struct {
	effect    bool
	grant     string
	connected atomic.Bool // from then on, some of it may have reached the backend
	reused    atomic.Bool // the connection had served before
}

type attemptKey struct{}

func (c *client) Send(ctx context.Context, call backend.Call) backend.Outcome {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()

	a, resp, err := c.try(ctx, call)
	if err != nil && !a.effect && a.reused.Load() && ctx.Err() == nil {
		c.transport.CloseIdleConnections() // those that waited beside a stale connection are likely stale too
		a, resp, err = c.try(ctx, call)
	}
	switch {
	case err == nil:
		return judge(call, c.readReply(ctx, resp, a.grant))
	case !a.connected.Load():
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	default:
		return unsure(call, whyBroken(ctx))
	}
}

// try goes through RoundTrip because http.Client follows redirects, which would send an effect again.
func (c *client) try(ctx context.Context, call backend.Call) (*attempt, *http.Response, error) {
	a := &attempt{effect: isEffect(call)}
	req, err := c.newRequest(call, a)
	if err != nil {
		return a, nil, err
	}
	ctx = httptrace.WithClientTrace(context.WithValue(ctx, attemptKey{}, a), &httptrace.ClientTrace{
		GotConn: func(conn httptrace.GotConnInfo) {
			a.connected.Store(true)
			a.reused.Store(conn.Reused)
		},
	})
	resp, err := c.transport.RoundTrip(req.WithContext(ctx))
	return a, resp, err
}

func isEffect(call backend.Call) bool { return call.Tool.Effect != action.Read }

func (c *client) newRequest(call backend.Call, a *attempt) (*http.Request, error) {
	r := call.Request
	u, err := c.address(r.Path)
	if err != nil {
		return nil, err
	}
	if a.grant, err = call.Grant(grant.Digest(r.Method, u.RequestURI(), []byte(r.Body))); err != nil {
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
	header.Set(grant.Header, a.grant)
	if a.effect {
		header.Set("Idempotency-Key", call.Action)
	}
	req := &http.Request{Method: r.Method, URL: u, Header: header}
	if a.effect || r.Body != "" {
		setBodyOnce(req, r.Body)
	}
	return req, nil
}

// setBodyOnce gives req a body that net/http cannot get back, even if it is empty. That is all that stops an effect
// from being sent twice: when a connection or a stream breaks, net/http resends requests that have no Body, or have a
// GetBody. Do not tidy this into http.NewRequest, which sets GetBody, or into http.NoBody.
func setBodyOnce(req *http.Request, body string) {
	req.Body, req.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	if body != "" {
		return
	}
	// With a Body, a length of 0 means "unknown" to net/http, which would send it in chunks, and some servers refuse
	// those. So turn chunks off, and give the length in lower case, which HTTP/1 passes on. HTTP/2 needs neither.
	req.TransferEncoding = []string{"identity"}
	if takesBody(req.Method) {
		req.Header["content-length"] = []string{"0"} //nolint:staticcheck // net/http drops the canonical spelling
	}
}

var errReplay = errors.New("a second attempt needs a new grant")

// refuseReplay is the transport's Proxy function, which is asked before every attempt. It never names a proxy. It
// stops net/http from replaying a read, whose grant may be used up; Send tries again instead.
func refuseReplay(req *http.Request) (*url.URL, error) {
	if a := req.Context().Value(attemptKey{}).(*attempt); !a.effect && a.connected.Load() {
		return nil, errReplay
	}
	return nil, nil
}

func whyBroken(ctx context.Context) action.Code {
	switch ctx.Err() {
	case context.DeadlineExceeded:
		return action.Timeout
	case context.Canceled:
		return action.Interrupted
	}
	return action.ConnectionLost
}

func (c *client) readReply(ctx context.Context, resp *http.Response, token string) reply {
	defer func() { _ = resp.Body.Close() }()
	r := reply{status: resp.StatusCode, grantRefusal: resp.Header.Get(grant.RefusedHeader)}
	if r.status < http.StatusOK { // the body of a 101 is the connection itself, which no timeout ends
		return r
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, c.maxReply+1))
	switch {
	case int64(len(body)) > c.maxReply:
		r.unread = action.ReplyTooLarge
	case err != nil:
		r.unread = whyBroken(ctx)
	case len(bytes.TrimSpace(body)) > 0:
		result, err := exact.Parse(body)
		if err != nil {
			r.unread = action.ReplyUnreadable
			break
		}
		r.result = c.secrets.withGrant(token).remove(result)
	}
	return r
}
