package door

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/testkit"
)

// hurried brings each write deadline forward.
type hurried struct{ http.ResponseWriter }

func (h hurried) Unwrap() http.ResponseWriter { return h.ResponseWriter }

func (h hurried) SetWriteDeadline(at time.Time) error {
	if !at.IsZero() {
		at = at.Add(100*time.Millisecond - writePatience)
	}
	return http.NewResponseController(h.ResponseWriter).SetWriteDeadline(at)
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	dropped := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for events := StartEvents(hurried{w}); events.Flush(); {
			events.Send("action", 1, strings.Repeat("x", 1<<20))
		}
		close(dropped)
	}))
	defer server.Close()
	conn, err := net.Dial("tcp", server.Listener.Addr().String())
	testkit.Check(t, err)
	defer conn.Close()
	_, _ = fmt.Fprint(conn, "GET / HTTP/1.1\r\nHost: aval\r\n\r\n")
	select {
	case <-dropped:
	case <-time.After(time.Minute):
		t.Error("the server still waits for it")
	}
}
