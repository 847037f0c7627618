package mcpcall

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httponce"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// An endpoint is a link over streamable HTTP.
type endpoint struct {
	session   *session
	url       *url.URL
	uri       string
	headers   http.Header
	hidden    backend.Secrets
	transport httponce.Transport
	ownGrant  func(digest string) (string, error)
	id        []string // of the session, if the server gave one

	life context.Context
	end  context.CancelFunc
}

func openHTTP(s *session, opts Options) error {
	u, err := url.Parse(s.config.MCP.URL)
	if err != nil || u.Host == "" {
		return errors.New("the server has no address")
	}
	e := &endpoint{
		session: s, url: u, uri: u.RequestURI(), ownGrant: opts.Grant,
		headers: httponce.Headers(u, s.config.MCP.Headers), transport: httponce.New(s.config.Timeout),
	}
	e.headers.Set("Accept", "application/json, text/event-stream")
	e.headers.Set("Content-Type", "application/json")
	e.hidden = backend.FindSecrets(u, e.headers)
	e.life, e.end = context.WithCancel(context.Background())
	s.link = e
	return nil
}

func (e *endpoint) secrets() backend.Secrets { return e.hidden }

// send makes one HTTP request for r. The caller closes the reply's body.
func (e *endpoint) send(ctx context.Context, method string, body []byte, r *request, lastEvent string) (*http.Response, error) {
	effect, mint := false, e.ownGrant
	if r.call != nil {
		effect, mint = r.call.IsEffect(), r.call.Grant
	}
	resp, sent, err := e.transport.Send(ctx, effect, func() (_ *http.Request, err error) {
		req := &http.Request{Method: method, URL: e.url, Header: e.headersFor(r)}
		if mint != nil {
			r.grant, err = mint(grant.Digest(method, e.uri, body))
			req.Header[grant.Header] = []string{r.grant}
		}
		if effect {
			req.Header["Idempotency-Key"] = []string{r.call.Action}
		}
		if lastEvent != "" {
			req.Header.Set("Last-Event-ID", lastEvent)
		}
		if body != nil {
			httponce.SetBody(req, string(body))
		}
		return req, err
	})
	switch {
	case err == nil:
		return resp, nil
	case sent:
		return nil, errors.Join(errBroken, ctx.Err())
	}
	return nil, fmt.Errorf("%w: %w", errNotSent, err) // it names the host at most
}

func (e *endpoint) headersFor(r *request) http.Header {
	h := make(http.Header, len(e.headers)+5)
	maps.Copy(h, e.headers)
	if e.id != nil {
		h[mcpwire.HeaderSession] = e.id
	}
	revision := e.session.revision
	if revision != "" {
		h[mcpwire.HeaderRevision] = []string{revision}
	}
	if revision != mcpwire.Stateless {
		return h
	}
	if h[mcpwire.HeaderMethod] = []string{r.method}; r.call != nil {
		h[mcpwire.HeaderName] = []string{mcpwire.EncodeHeader(r.call.Request.Path)}
	}
	if r.mirrors != nil {
		arguments, _ := exact.Parse([]byte(r.call.Request.Body)) // Resolve wrote them
		for _, mirror := range r.mirrors {
			if text, ok := mirror.Text(arguments); ok {
				h[mirror.Header] = []string{mcpwire.EncodeHeader(text)}
			}
		}
	}
	return h
}

func (e *endpoint) exchange(ctx context.Context, r *request) (mcpwire.Message, error) {
	if r.id == nil && e.session.revision == mcpwire.Stateless {
		return mcpwire.Message{}, nil // to close the request was to cancel it
	}
	resp, err := e.send(ctx, http.MethodPost, e.session.encode(r, nil), r, "")
	if err != nil {
		return mcpwire.Message{}, err
	}
	defer resp.Body.Close()
	if r.method == "initialize" {
		e.id = resp.Header[mcpwire.HeaderSession]
	}
	switch {
	case resp.StatusCode/100 != 2:
		return e.refusal(resp, r)
	case r.id == nil:
		return mcpwire.Message{}, nil
	case isStream(resp):
		return e.follow(ctx, resp, r)
	}
	m, err := e.readMessage(resp)
	if err == nil && (m.ID != r.id || m.Method != "") {
		err = errUnreadable
	}
	return m, err
}

func isStream(resp *http.Response) bool {
	return resp.StatusCode == http.StatusOK && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream")
}

func (e *endpoint) readMessage(resp *http.Response) (mcpwire.Message, error) {
	if resp.StatusCode < http.StatusOK { // the body of a 101 is the connection itself, which no timeout ends
		return mcpwire.Message{}, errUnreadable
	}
	limit := e.session.config.MCP.MaxReply
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	switch {
	case int64(len(body)) > limit:
		return mcpwire.Message{}, errTooLarge
	case err != nil:
		return mcpwire.Message{}, errBroken
	}
	m, bad := mcpwire.Parse(body)
	if bad != nil {
		return m, errUnreadable
	}
	return m, nil
}

// refusal reads any reply but a 2xx.
func (e *endpoint) refusal(resp *http.Response, r *request) (mcpwire.Message, error) {
	status := &statusError{Status: resp.StatusCode, GrantRefusal: resp.Header.Get(grant.RefusedHeader)}
	m, err := e.readMessage(resp)
	answered := err == nil && m.ID == r.id && m.Error != nil
	switch {
	case status.GrantRefusal != "" || status.Status != http.StatusBadRequest && status.Status != http.StatusNotFound:
		return m, status
	case status.Status == http.StatusNotFound && e.id != nil:
	case answered && m.Error.Code != mcpwire.HeaderMismatch && m.Error.Code != mcpwire.UnsupportedRevision:
		return m, nil // a tool may have run and thrown this
	}
	// Many servers say 400 of a session that they have lost. One that was replaced by an older one says it too.
	return m, forgotten{status}
}

// A statusError is a reply that came from HTTP, not from MCP. Its 404 says nothing of what a tool looked for.
type statusError backend.Reply

func (e *statusError) Error() string {
	return fmt.Sprintf("the server answered with HTTP status %d", e.Status)
}

func (e *statusError) outcome(call backend.Call) backend.Outcome {
	switch {
	case backend.Reply(*e).Refused() && e.GrantRefusal != grant.ErrReused.Code:
		return failed(action.BackendRefused)
	case e.Status/100 == 3:
		return call.Unsure(action.Redirected)
	}
	return call.Unsure(action.BackendError)
}

// forgotten is a status that calls for a new session.
type forgotten struct{ *statusError }

func (forgotten) Is(target error) bool { return target == errForgotten }

func (e *endpoint) respond(ctx context.Context, response []byte) {
	if resp, err := e.send(ctx, http.MethodPost, response, &request{}, ""); err == nil {
		_ = resp.Body.Close()
	}
}

func (e *endpoint) close() {
	if e.end(); e.id != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if resp, err := e.send(ctx, http.MethodDelete, nil, &request{}, ""); err == nil {
			_ = resp.Body.Close()
		}
	}
	e.transport.CloseIdleConnections()
}
