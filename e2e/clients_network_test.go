package e2e

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A badNetwork stands between a client and Aval, and fails in the ways that a client must cope with.
type badNetwork struct {
	url         string
	aval        string
	runnerThere chan struct{}

	mu     sync.Mutex
	counts map[string]int
}

func newBadNetwork(t *testing.T, aval string) *badNetwork {
	n := &badNetwork{aval: aval, runnerThere: make(chan struct{}), counts: map[string]int{}}
	server := httptest.NewUnstartedServer(n)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) { n.count("connection "+state.String(), 1) }
	server.Start()
	t.Cleanup(server.Close)
	n.url = server.URL
	return n
}

func (n *badNetwork) count(what string, by int) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.counts[what] += by
	return n.counts[what]
}

func (n *badNetwork) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	path, nth := r.URL.Path, n.count(r.URL.RequestURI(), 1)
	take, longWait := strings.HasSuffix(path, "/take"), strings.HasPrefix(r.URL.RawQuery, "wait=30")
	switch {
	case nth == 1 && (take || longWait || strings.Contains(path, "/calls/")):
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		return
	case nth == 2 && longWait: // as when the wait is over
		_, _ = io.WriteString(w, `{"status": "running"}`)
		return
	case nth == 2 && take: // once this one is answered, Aval knows of the runner
		body = []byte(`{"wait": "1ms"}`)
		defer close(n.runnerThere)
	case path == "/v1/actions":
		select {
		case <-n.runnerThere:
		case <-r.Context().Done():
		}
	case r.Header.Get("Last-Event-ID") != "":
		n.count("resumed", 1)
	}
	out, _ := http.NewRequestWithContext(r.Context(), r.Method, n.aval+r.URL.RequestURI(), bytes.NewReader(body))
	out.Header = r.Header
	resp, err := http.DefaultTransport.RoundTrip(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer resp.Body.Close()
	if path == "/v1/actions" && bytes.Contains(body, []byte("lose the answer")) {
		n.count("lost", 1)
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(resp.StatusCode)
	if path == "/v1/events" {
		trickle(w, resp.Body, nth == 1)
		return
	}
	answer, _ := io.ReadAll(resp.Body)
	if take {
		answer = bytes.ReplaceAll(answer, []byte(`\"forged\"`), []byte(`\"ok\"`))
	}
	_, _ = w.Write(answer)
}

// trickle copies a stream a byte at a time. With cut, it breaks off in the middle of the first live action.
func trickle(w http.ResponseWriter, from io.Reader, cut bool) {
	var sent []byte
	for b := make([]byte, 1); ; sent = append(sent, b...) {
		if _, live, _ := bytes.Cut(sent, []byte("ready\n")); cut && bytes.Contains(live, []byte(`"status"`)) {
			panic(http.ErrAbortHandler)
		}
		if _, err := io.ReadFull(from, b); err != nil {
			return
		}
		_, _ = w.Write(b)
		_ = http.NewResponseController(w).Flush()
	}
}
