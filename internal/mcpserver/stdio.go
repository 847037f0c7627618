package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

const (
	// maxCalls is how many requests a client may have under way.
	maxCalls = 256
	// partingGrace is how long reads and waits go on once the session has ended. Dispatched effects always finish.
	partingGrace = 2 * time.Second
)

var (
	errLongLine = &mcpwire.Error{Code: mcpwire.InvalidRequest, Message: "a message may be up to 1 MiB; this one was not read"}
	errBusy     = &mcpwire.Error{Code: mcpwire.InternalError, Message: "256 requests are under way; try again when one has ended"}
)

// A session is one client, on a pair of pipes.
type session struct {
	*Server
	client   Client // as initialize left it
	out      *outbox
	requests underWay
	slots    chan struct{}
	handling sync.WaitGroup
}

// ServeStdio serves a local client, one message a line, until its input or ctx ends. It returns once the requests
// under way are answered. If ctx ended first, a read of in is left waiting.
func (s *Server) ServeStdio(ctx context.Context, local *Local, in io.Reader, out io.Writer) {
	t := &session{Server: s, out: newOutbox(out), slots: make(chan struct{}, maxCalls)}
	t.client = Client{Send: t.out.send, local: local}
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	t.listen(ctx, requests, in)
	parting := time.AfterFunc(partingGrace, func() {
		endRequests()
		t.out.stopWaiting()
		s.Log.Info("the session is over; waiting for what is under way")
	})
	defer parting.Stop()
	t.handling.Wait()
	t.out.flush()
}

// A line is a message, or the ends of one that is too long.
type line struct {
	text  []byte
	whole bool
}

func (t *session) listen(ctx, requests context.Context, in io.Reader) {
	lines := make(chan line)
	go readLines(ctx, in, lines)
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for listed := t.Gate.Catalog(); ; {
		select {
		case <-ctx.Done():
			return
		case l, more := <-lines:
			if !more {
				return
			}
			t.take(requests, l)
		case <-tick.C:
			// A client with no handshake is told that the list may not be kept.
			if now := t.Gate.Catalog(); now != listed && t.client.Revision != "" {
				listed = now
				t.out.send(mcpwire.Request(nil, "notifications/tools/list_changed", []byte("{}")))
			}
		}
	}
}

func readLines(ctx context.Context, in io.Reader, lines chan<- line) {
	defer close(lines)
	for r := bufio.NewReaderSize(in, 64<<10); ; {
		text, whole, err := mcpwire.ReadLine(r, door.MaxBody)
		if err != nil {
			return
		}
		if whole && len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		select {
		case lines <- line{text, whole}:
		case <-ctx.Done():
			return
		}
	}
}

// take does what must follow the order of the lines, and leaves the rest to a goroutine.
func (t *session) take(ctx context.Context, l line) {
	m, failure := mcpwire.Message{}, errLongLine
	if l.whole {
		m, failure = Read(l.text)
	}
	if failure != nil {
		if m.ID == nil {
			m.ID = idAtEdge(l.text)
		}
		t.out.send(failure.Response(m.ID))
		return
	}
	c, isRequest := t.client, m.ID != nil && m.Method != ""
	var err error
	if c.Caller, err = auth.Authenticate(ctx, t.Store, c.local.Token); err != nil {
		if isRequest {
			t.out.send(t.trouble(ctx, err).Response(m.ID))
		}
		return
	}
	ctx = audit.WithRequest(ctx, action.NewID("req", time.Now()))
	switch {
	case m.Method == "notifications/cancelled":
		t.requests.stop(c.request(m.Params["requestId"]), errCancelled)
	case m.Method == "initialize" && isRequest:
		t.answer(ctx, &c, m)
		if !c.stateless() {
			t.client.Revision, t.client.Asks = c.Revision, c.Asks
		}
	case m.Method == "":
		t.handling.Go(func() { _, _ = t.Handle(ctx, &c, m) }) // the call that asked tells what came of the answer
	case !isRequest:
	case len(t.slots) == cap(t.slots):
		t.out.send(errBusy.Response(m.ID))
	default:
		t.slots <- struct{}{}
		// From here, since a cancellation can be on the very next line. Handle sets the real limit.
		ctx, done := t.requests.start(ctx, c.request(m.ID), time.Hour)
		t.handling.Go(func() {
			defer func() { done(); <-t.slots }()
			t.answer(ctx, &c, m)
		})
	}
}

func (t *session) answer(ctx context.Context, c *Client, m mcpwire.Message) {
	switch result, failure := t.Handle(ctx, c, m); {
	case failure != nil:
		t.out.send(failure.Response(m.ID))
	case result != nil:
		t.out.send(mcpwire.Response(m.ID, result))
	}
}

const (
	idMember    = `\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`
	shortMember = `\s*"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*`
)

var edgeID = regexp.MustCompile(`^\s*\{(?:` + shortMember + `,)*` + idMember + `,|,` + idMember + `(?:,` + shortMember + `)*\}\s*$`)

// idAtEdge finds the id of a request that cannot be read, before or after its params, so that its sender need not wait.
func idAtEdge(text []byte) any {
	m := edgeID.FindSubmatch(text)
	if m == nil {
		return nil
	}
	id, _ := exact.Parse(slices.Concat(m[1], m[2])) // nil if it is none
	return id
}
