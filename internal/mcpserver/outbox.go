package mcpserver

import (
	"io"
	"time"
)

// An outbox writes messages, one a line, so that a client that has stopped reading cannot keep Aval from ending.
type outbox struct {
	queue   chan []byte // nil is its end
	hurried chan struct{}
	written chan struct{}
}

func newOutbox(w io.Writer) *outbox {
	o := &outbox{queue: make(chan []byte, maxCalls), hurried: make(chan struct{}), written: make(chan struct{})}
	go func() {
		defer close(o.written)
		for message := <-o.queue; message != nil; message = <-o.queue {
			_, _ = w.Write(append(message, '\n')) // if the client has gone there is no one to tell
		}
	}()
	return o
}

func (o *outbox) send(message []byte) {
	select {
	case o.queue <- message:
		return
	default:
	}
	select {
	case o.queue <- message:
	case <-o.hurried:
	}
}

// stopWaiting makes send drop what it has no room for.
func (o *outbox) stopWaiting() { close(o.hurried) }

// flush gives the client a while to read what is left.
func (o *outbox) flush() {
	o.send(nil)
	select {
	case <-o.written:
	case <-time.After(5 * time.Second):
	}
}
