package mcpcall

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"slices"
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

	waiting sync.Map // a request's id → chan delivery
}

// A delivery is a message about a request, or why its response could not be read.
type delivery struct {
	mcpwire.Message
	err error
}

type outgoing struct {
	line    []byte
	written chan error
}

// maxUnheard is how many notices of progress may wait for one call. More are dropped, so that no call holds up another.
const maxUnheard = 16

func (p *pipes) exchange(ctx context.Context, r *request) (mcpwire.Message, error) {
	meta, err := r.sign()
	if err != nil {
		return mcpwire.Message{}, errNotSent
	}
	if r.id == nil {
		return mcpwire.Message{}, p.send(ctx, p.session.encode(r, meta))
	}
	inbox := make(chan delivery, maxUnheard+1)
	p.waiting.Store(r.id, inbox)
	defer p.waiting.Delete(r.id)
	if err := p.send(ctx, p.session.encode(r, meta)); err != nil {
		return mcpwire.Message{}, err
	}
	for {
		select {
		case d := <-inbox:
			if d.Method == "" {
				return d.Message, d.err
			}
			p.session.hear(ctx, d.Message, r)
		case <-p.ended:
			if len(inbox) == 0 { // its last words may be the response
				return mcpwire.Message{}, errBroken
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
	lines, limit := bufio.NewReaderSize(stdout, 64<<10), int(p.session.config.MCP.MaxReply)
	for {
		line, whole, err := mcpwire.ReadLine(lines, limit)
		if err != nil {
			p.session.retire()
			close(p.ended)
			return
		}
		// One bad reply fails its own call alone. A line that is no reply at all is the server's log.
		if !whole {
			p.post(idAtEdge(line), delivery{err: errTooLarge})
		} else if m, bad := mcpwire.Parse(line); bad != nil {
			p.post(idAtEdge(line), delivery{err: errUnreadable})
		} else {
			p.deliver(m)
		}
	}
}

var edgeID = regexp.MustCompile(
	`^\{\s*(?:"jsonrpc":\s*"2.0",\s*)?"id":\s*(\d+),\s*"(?:jsonrpc|result|error)"|"jsonrpc":\s*"2.0",\s*"id":\s*(\d+)\s*\}\s*$`)

// idAtEdge finds the id of a response that cannot be parsed, where servers write it: first or last.
func idAtEdge(line []byte) any {
	if m := edgeID.FindSubmatch(line); m != nil {
		return exact.Number(slices.Concat(m[1], m[2]))
	}
	return nil
}

func (p *pipes) deliver(m mcpwire.Message) {
	switch m.Method {
	case "":
		p.post(m.ID, delivery{Message: m})
	case "notifications/progress":
		p.post(mcpwire.At[exact.Number](m.Params, "progressToken"), delivery{Message: m})
	default:
		ctx, cancel := context.WithTimeout(context.Background(), p.session.config.Timeout)
		defer cancel()
		p.session.hear(ctx, m, nil)
	}
}

// post hands d to the request with this id, if that still waits. The last place is kept for the response.
func (p *pipes) post(id any, d delivery) {
	room := maxUnheard
	if d.Method == "" {
		room++
	}
	waiting, _ := p.waiting.Load(id)
	if inbox, ok := waiting.(chan delivery); ok && len(inbox) < room {
		inbox <- d
	}
}
