package mcpcall

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/aval-gateway/aval/internal/mcpwire"
)

// A stream is the server-sent events that answer one request, over one connection or several.
type stream struct {
	lastEvent string
	retry     time.Duration
}

// endPatience is how long a stream may take to end after its response. One that ends leaves its connection for reuse.
const endPatience = 20 * time.Millisecond

// follow reads a stream up to the response to r. A server may hang up and send the rest later; asking for that does
// not repeat the call.
func (e *endpoint) follow(ctx context.Context, resp *http.Response, r *request) (mcpwire.Message, error) {
	s := stream{retry: 100 * time.Millisecond}
	m, err := e.readEvents(ctx, resp.Body, &s, r)
	for errors.Is(err, errBroken) && s.lastEvent != "" && e.session.revision != mcpwire.Stateless {
		select {
		case <-ctx.Done():
			return m, errBroken
		case <-time.After(s.retry):
		}
		rest, failure := e.send(ctx, http.MethodGet, nil, &request{}, s.lastEvent)
		if failure != nil {
			break // err stands: that this request was not sent says nothing of the call
		}
		if s.lastEvent = ""; isStream(rest) {
			m, err = e.readEvents(ctx, rest.Body, &s, r)
		}
		_ = rest.Body.Close()
	}
	return m, err
}

func (e *endpoint) readEvents(ctx context.Context, body io.ReadCloser, s *stream, r *request) (mcpwire.Message, error) {
	limit := int(e.session.config.MCP.MaxReply)
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, 1024), limit+len("data: \r\n"))
	var data []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if data = append(append(data, value...), '\n'); len(data) > limit+1 {
				return mcpwire.Message{}, errTooLarge
			}
		case "id":
			s.lastEvent = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				s.retry = time.Duration(ms) * time.Millisecond
			}
		}
		if len(lines.Bytes()) > 0 || len(bytes.TrimSpace(data)) == 0 {
			continue
		}
		m, bad := mcpwire.Parse(data)
		switch data = data[:0]; {
		case bad != nil:
			return m, errUnreadable
		case m.Method != "":
			e.session.hear(ctx, m, r)
		case m.ID == r.id:
			defer time.AfterFunc(endPatience, func() { _ = body.Close() }).Stop()
			_, _ = io.Copy(io.Discard, body)
			return m, nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return mcpwire.Message{}, errTooLarge
	}
	return mcpwire.Message{}, errBroken
}

// listen keeps a stream open for as long as the server offers one. Its end may be a restart, with other tools.
func (e *endpoint) listen() {
	method, r, body := http.MethodGet, &request{}, []byte(nil)
	if e.session.revision == mcpwire.Stateless {
		r = e.session.subscription()
		method, body = http.MethodPost, e.session.encode(r, nil)
	}
	open := func() bool {
		resp, err := e.send(e.life, method, body, r, "")
		if err != nil {
			return true
		}
		defer resp.Body.Close()
		if isStream(resp) {
			_, _ = e.readEvents(e.life, resp.Body, &stream{}, r)
			e.session.changes.Add(1)
		}
		return isStream(resp)
	}
	go func() {
		for open() {
			select {
			case <-e.life.Done():
				return
			case <-time.After(relistenAfter):
			}
		}
	}()
}

const relistenAfter = 5 * time.Second
