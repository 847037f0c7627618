package mcpserver

import (
	"net/http"
	"slices"
	"sync"

	"github.com/aval-gateway/aval/internal/door"
)

// A reply is plain JSON unless something has to be sent ahead of the response. Then it is a stream of events.
type reply struct {
	mu               sync.Mutex
	w                http.ResponseWriter
	streaming, ended bool
}

func (r *reply) send(message []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended {
		r.event(message)
	}
}

func (r *reply) event(message []byte) {
	if h := r.w.Header(); !r.streaming {
		h.Set("Content-Type", "text/event-stream")
		h.Set("Cache-Control", "no-store")
		h.Set("X-Accel-Buffering", "no")
		r.streaming = true
	}
	// If the client has gone there is no one to tell.
	if message != nil {
		_, _ = r.w.Write(slices.Concat([]byte("event: message\ndata: "), message, []byte("\n\n")))
	}
	_ = http.NewResponseController(r.w).Flush()
}

func (r *reply) end(status int, message []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch r.ended = true; {
	case r.streaming:
		r.event(message)
	case message == nil:
		r.w.WriteHeader(status)
	default:
		door.WriteJSONStatus(r.w, status, message)
	}
}
