package mcpcall

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// MetaIdempotencyKey is the key of _meta that holds an effect's idempotency key, where there are no headers.
const MetaIdempotencyKey = "aval/idempotency-key"

// pipes carry messages, one a line, to and from a process.
type pipes struct {
	session *session
	outbox  chan outgoing
	ended   chan struct{} // closed once nothing more can be read
	why     error         // it ended

	waiting sync.Map // a request's id → chan mcpwire.Message
}

type outgoing struct {
	line    []byte
	written chan error
}

// maxUnheard is how many notices of progress may wait for one call. More are dropped, so that no call holds up another.
const maxUnheard = 32

func (p *pipes) exchange(ctx context.Context, r *request) (mcpwire.Message, error) {
	meta, err := r.sign()
	if err != nil {
		return mcpwire.Message{}, errNotSent
	}
	if r.id == nil {
		return mcpwire.Message{}, p.send(ctx, p.session.encode(r, meta))
	}
	inbox := make(chan mcpwire.Message, maxUnheard+1)
	p.waiting.Store(r.id, inbox)
	defer p.waiting.Delete(r.id)
	if err := p.send(ctx, p.session.encode(r, meta)); err != nil {
		return mcpwire.Message{}, err
	}
	for {
		select {
		case m := <-inbox:
			if m.Method == "" {
				return m, nil
			}
			p.session.hear(ctx, m, r)
		case <-p.ended:
			if len(inbox) == 0 { // its last words may be the response
				return mcpwire.Message{}, p.why
			}
		case <-ctx.Done():
			return mcpwire.Message{}, ctx.Err()
		}
	}
}

// sign returns what a call carries in _meta for want of headers.
func (r *request) sign() (meta object, err error) {
	if r.call == nil {
		return nil, nil
	}
	r.grant, err = r.call.Grant(grant.CallDigest(r.call.Request.Path, []byte(r.call.Request.Body)))
	if meta = (object{grant.MetaKey: r.grant}); r.call.IsEffect() {
		meta[MetaIdempotencyKey] = r.call.Action
	}
	return meta, err
}

// send hands a line to write, since a write to a process that has stopped reading cannot be given up.
func (p *pipes) send(ctx context.Context, message []byte) error {
	out := outgoing{append(message, '\n'), make(chan error, 1)}
	select {
	case p.outbox <- out:
	case <-p.ended:
		return errNotSent
	case <-ctx.Done():
		return errNotSent
	}
	select {
	case err := <-out.written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pipes) write(stdin io.Writer) {
	for {
		select {
		case <-p.ended:
			return
		case out := <-p.outbox:
			n, err := stdin.Write(out.line)
			if err != nil {
				p.session.retire()
				if err = errBroken; n == 0 {
					err = errNotSent
				}
			}
			out.written <- err
		}
	}
}

func (p *pipes) respond(ctx context.Context, response []byte) { _ = p.send(ctx, response) }

func (p *pipes) listen() {
	if s := p.session; s.revision == mcpwire.Stateless {
		ctx, cancel := context.WithTimeout(context.Background(), s.config.Timeout)
		defer cancel()
		_ = p.send(ctx, s.encode(s.subscription(), nil)) // the listing that follows fails if this does
	}
}

func (p *pipes) read(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, int(p.session.config.MCP.MaxReply)+len("\r\n"))
	for lines.Scan() {
		if m, bad := mcpwire.Parse(lines.Bytes()); bad == nil { // many servers let a line of their log through
			p.deliver(m)
		}
	}
	if p.why = errBroken; errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.why = errTooLarge
	}
	p.session.retire()
	close(p.ended)
}

func (p *pipes) deliver(m mcpwire.Message) {
	id, room := m.ID, maxUnheard+1
	switch m.Method {
	case "":
	case "notifications/progress":
		id, room = mcpwire.At[exact.Number](m.Params, "progressToken"), maxUnheard
	default:
		ctx, cancel := context.WithTimeout(context.Background(), p.session.config.Timeout)
		defer cancel()
		p.session.hear(ctx, m, nil)
		return
	}
	waiting, _ := p.waiting.Load(id)
	if inbox, ok := waiting.(chan mcpwire.Message); ok && len(inbox) < room {
		inbox <- m
	}
}
