// Package httponce sends HTTP requests to backends. It keeps the promise that one Send of an effect is at most one
// delivery, which takes care: left to itself, net/http sends some requests twice.
package httponce

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/telemetry"
)

const (
	maxIdleConnections = 1024
	// An effect sent on a connection that the server is closing ends as unknown, so we close first. The least patient
	// of the common servers wait two seconds.
	maxIdleTime     = 1500 * time.Millisecond
	maxReplyHeaders = 256 << 10
	pingAfter       = 15 * time.Second
)

// A Transport keeps the connections to one backend. Use it only through Send.
type Transport struct{ *http.Transport }

// New returns a Transport that gives up connecting after timeout.
func New(timeout time.Duration) Transport {
	return Transport{&http.Transport{
		Proxy:                  refuseReplay,
		DialContext:            (&net.Dialer{Timeout: timeout}).DialContext,
		TLSClientConfig:        &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(0)},
		TLSHandshakeTimeout:    timeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: pingAfter},
		MaxIdleConnsPerHost:    maxIdleConnections,
		IdleConnTimeout:        maxIdleTime,
		MaxResponseHeaderBytes: maxReplyHeaders,
	}}
}

// Headers returns those of every request to a backend at base, for which the catalogue sets own.
func Headers(base *url.URL, own map[string]string) http.Header {
	headers := http.Header{"Accept": {"application/json"}, "User-Agent": {"aval"}}
	if base.User != nil { // http.Client would do this, but RoundTrip does not
		password, _ := base.User.Password()
		headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password)))
	}
	for name, value := range own {
		headers.Set(name, value)
	}
	return headers
}

// An attempt is one request with one grant.
type attempt struct {
	effect    bool
	connected atomic.Bool // from then on, some of it may have reached the backend
	reused    atomic.Bool // the connection had served before
}

type attemptKey struct{}

// Send delivers the request that build makes, whose body must come from [SetBody]. A read that meets a stale
// connection is built and sent once more. If sent is false, none of the last attempt reached the backend.
func (t Transport) Send(
	ctx context.Context, effect bool, build func() (*http.Request, error),
) (resp *http.Response, sent bool, err error) {
	a, resp, err := t.try(ctx, effect, build)
	if err != nil && !effect && a.reused.Load() && ctx.Err() == nil {
		t.CloseIdleConnections() // those that waited beside a stale connection are likely stale too
		a, resp, err = t.try(ctx, effect, build)
	}
	return resp, a.connected.Load(), err
}

// try goes through RoundTrip because http.Client follows redirects, which would send an effect again.
func (t Transport) try(ctx context.Context, effect bool, build func() (*http.Request, error)) (*attempt, *http.Response, error) {
	a := &attempt{effect: effect}
	req, err := build()
	if err != nil {
		return a, nil, err
	}
	if parent := telemetry.Traceparent(ctx); parent != "" {
		req.Header.Set("Traceparent", parent)
	}
	ctx = httptrace.WithClientTrace(context.WithValue(ctx, attemptKey{}, a), &httptrace.ClientTrace{
		GotConn: func(conn httptrace.GotConnInfo) {
			a.connected.Store(true)
			a.reused.Store(conn.Reused)
		},
	})
	resp, err := t.RoundTrip(req.WithContext(ctx))
	return a, resp, err
}

// SetBody gives req a body that net/http cannot get back, even if it is empty. That is all that stops an effect
// from being sent twice: when a connection or a stream breaks, net/http resends requests that have no Body, or have a
// GetBody. Do not tidy this into http.NewRequest, which sets GetBody, or into http.NoBody.
func SetBody(req *http.Request, body string) {
	req.Body, req.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	if body != "" {
		return
	}
	// With a Body, a length of 0 means "unknown" to net/http, which would send it in chunks, and some servers refuse
	// those. So turn chunks off, and give the length in lower case, which HTTP/1 passes on. HTTP/2 needs neither.
	req.TransferEncoding = []string{"identity"}
	if req.Method != http.MethodGet && req.Method != http.MethodHead && req.Method != http.MethodDelete {
		req.Header["content-length"] = []string{"0"} // net/http drops the canonical spelling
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
