// Package client calls Aval from an app, a model loop or a runner. It decides nothing: a refusal is an [Action] with
// a status, and an error means that the request was wrong ([*Problem]) or went unanswered.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// requestTimeout outlasts the longest call that a catalogue can ask for, with its checks.
const requestTimeout = 5 * time.Minute

// A Client speaks to Aval with one credential. It is safe for concurrent use.
type Client struct {
	// HTTP sends the requests. A replacement must have no Timeout, which would cut waits and streams short.
	HTTP *http.Client

	url, secret string
}

// New returns a client of the Aval at url. secret is a key, or one of a conversation's tokens.
func New(url, secret string) *Client {
	return &Client{url: strings.TrimRight(url, "/"), secret: strings.TrimSpace(secret), HTTP: sharedHTTP}
}

var sharedHTTP = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 128,
		IdleConnTimeout: time.Minute, // less than Aval's, so that it is never Aval that closes first
	},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// WithToken returns a client that has another credential and the same connections.
func (c *Client) WithToken(token string) *Client {
	return &Client{HTTP: c.HTTP, url: c.url, secret: strings.TrimSpace(token)}
}

// A Problem is Aval's answer to a request that is itself wrong, or that it could not serve.
type Problem struct {
	Status    int    `json:"status"`
	Code      string `json:"code"` // such as "credential" or "stale_hash"; empty if it was not Aval that answered
	Detail    string `json:"detail"`
	RequestID string `json:"-"` // the reference in the audit log
}

func (p *Problem) Error() string {
	return fmt.Sprintf("aval: %d: %s", p.Status, cmp.Or(p.Detail, http.StatusText(p.Status)))
}

// errSetup is a mistake in what the client was made with, which no retry mends.
var errSetup = errors.New("aval: the client is wrongly set up")

// send makes one request, and returns its reply if that is a success.
func (c *Client) send(ctx context.Context, method, path string, body []byte, header map[string]string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, fmt.Errorf("%w: the address must be a URL that starts with http:// or https://", errSetup)
	}
	if len(strings.Fields(c.secret)) != 1 {
		return nil, fmt.Errorf("%w: the key or token is missing, or holds a space", errSetup)
	}
	req.Header.Set("Authorization", "Bearer "+c.secret)
	req.Header.Set("Content-Type", "application/json")
	for name, value := range header {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	resp, err := c.HTTP.Do(req)
	if err != nil || resp.StatusCode < http.StatusMultipleChoices {
		return resp, err
	}
	defer resp.Body.Close()
	p := new(Problem)
	text, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<16))
	_ = json.Unmarshal(text, p) // a proxy's error page is no problem document
	p.Status, p.RequestID = resp.StatusCode, resp.Header.Get("Aval-Request-Id")
	return nil, p
}

// call sends in, unless it is nil, and decodes the reply.
func call[Out any](ctx context.Context, c *Client, method, path string, in any, header map[string]string) (out Out, err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return out, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	resp, err := c.send(ctx, method, path, body, header)
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusNoContent {
		err = json.Unmarshal(text, &out)
	}
	return out, err
}

func (c *Client) tell(ctx context.Context, method, path string, in any) error {
	_, err := call[struct{}](ctx, c, method, path, in, nil)
	return err
}

// passing reports whether the same request may do better later.
func passing(err error) bool {
	p, answered := errors.AsType[*Problem](err)
	if !answered {
		return !errors.Is(err, errSetup)
	}
	return p.Status >= 500 || p.Status == http.StatusTooManyRequests || p.Status == http.StatusRequestTimeout
}

// backOff sleeps longer with each failure in a row, and reports whether ctx is still live.
func backOff(ctx context.Context, failures int) bool {
	select {
	case <-time.After(100 * time.Millisecond << min(failures, 5)):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
