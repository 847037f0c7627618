package app

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aval-gateway/aval/internal/door"
)

// pipes is a listener in memory, so that deadlines follow a test's clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }

// request sends text to a server. The channel is closed when that lets go of the connection.
func request(t *testing.T, text string) (net.Conn, chan struct{}) {
	server := newHTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/file" {
			_ = door.Download(w, "file", "text/plain", func(out io.Writer) (err error) {
				for i := 0; i < 100 && err == nil; i++ {
					_, err = out.Write(make([]byte, 8<<10))
				}
				return err
			})
		} else if _, err := door.Body(w, r); err == nil {
			door.WriteJSON(w, []byte("{}"))
		}
	}))
	closed := make(chan struct{})
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	listener := make(pipes)
	go func() { _ = server.Serve(listener) }()
	client, served := net.Pipe()
	listener <- served
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	go func() { _, _ = io.WriteString(client, text) }()
	return client, closed
}

func TestASlowClientIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		reads bool
		after time.Duration
	}{
		"unfinished headers": {"GET / HTTP/1.1\r\n", true, 10 * time.Second},
		"endless headers":    {"GET / HTTP/1.1\r\nX: " + strings.Repeat("x", 70<<10), true, 0},
		"unfinished body":    {"POST / HTTP/1.1\r\nHost: aval\r\nContent-Length: 9\r\n\r\n", true, 30 * time.Second},
		"idle":               {"GET / HTTP/1.1\r\nHost: aval\r\n\r\n", true, 2 * time.Minute},
		"unread reply":       {"GET / HTTP/1.1\r\nHost: aval\r\n\r\n", false, 5 * time.Minute},
		"unread download":    {"GET /file HTTP/1.1\r\nHost: aval\r\n\r\n", false, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			client, closed := request(t, c.text)
			if c.reads {
				go func() { _, _ = io.Copy(io.Discard, client) }()
			}
			select {
			case <-closed:
			case <-time.After(time.Hour):
			}
			if took := time.Since(started).Truncate(time.Second); took != c.after {
				t.Errorf("%s: held for %s, want %s", name, took, c.after)
			}
		})
	}
}

func TestASteadyDownloadMayTakeAnyTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := request(t, "GET /file HTTP/1.1\r\nHost: aval\r\n\r\n")
		for i := range 100 {
			time.Sleep(10 * time.Second)
			if _, err := io.CopyN(io.Discard, client, 8<<10); err != nil {
				t.Fatalf("piece %d: %v", i, err)
			}
		}
	})
}
