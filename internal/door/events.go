package door

import (
	"bytes"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Heartbeat is the longest silence on a stream. It is under the idle timeout of common proxies.
	Heartbeat = 20 * time.Second
	// writePatience is how long a reader may take over one event before it is dropped. It loses nothing: it can resume.
	writePatience = 10 * time.Second
)

// LastEventID returns the position from which a client resumes, or 0.
func LastEventID(r *http.Request) (int64, error) {
	text := r.Header.Get("Last-Event-ID")
	if text == "" {
		return 0, nil
	}
	id, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, BadRequest("Last-Event-ID must be the id of an event of this stream")
	}
	return int64(id), nil
}

// Events is a reply of server-sent events. After its first failure it writes nothing more.
type Events struct {
	w       http.ResponseWriter
	control *http.ResponseController
	err     error
}

// StartEvents starts such a reply.
func StartEvents(w http.ResponseWriter) *Events {
	h := w.Header()
	h["Content-Type"], h["Cache-Control"], h["X-Content-Type-Options"] = []string{"text/event-stream"}, noStore, noSniff
	h.Set("X-Accel-Buffering", "no") // or nginx would hold events back
	e := &Events{w: w, control: http.NewResponseController(w)}
	_ = e.control.SetReadDeadline(time.Time{}) // a writer that has no deadlines has none to lift
	return e
}

// Send adds an event whose data is JSON. An id of 0 leaves the client's position as it is.
func (e *Events) Send(name string, id int64, data any) {
	event := bytes.NewBufferString("event: " + name + "\n")
	if id > 0 {
		event.WriteString("id: " + strconv.FormatInt(id, 10) + "\n")
	}
	event.WriteString("data: ")
	if err := json.MarshalWrite(event, data, jsontext.AllowInvalidUTF8(true)); err != nil {
		e.err = err
	}
	event.WriteString("\n\n")
	e.write(event.Bytes())
}

// Beat adds a comment, which shows the client and the proxies between that the stream lives.
func (e *Events) Beat() { e.write([]byte(":\n\n")) }

func (e *Events) write(text []byte) {
	if e.err == nil {
		_ = e.control.SetWriteDeadline(time.Now().Add(writePatience))
		_, e.err = e.w.Write(text)
	}
}

// Flush sends what was added, and reports whether the client still reads.
func (e *Events) Flush() bool {
	if e.err == nil {
		e.err = e.control.Flush()
	}
	if e.err == nil {
		_ = e.control.SetWriteDeadline(time.Time{}) // over HTTP/2 it would end an idle stream
	}
	return e.err == nil
}
