package load

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// The generator is only worth trusting if no bad reply counts as a call.
func TestOnlyTheRightReplyPasses(t *testing.T) {
	const (
		good   = `{"id":1,"result":{"content":[{"text":"served-abc"}]}}`
		plain  = "application/json"
		stream = "text/event-stream"
	)
	tests := []struct {
		name, mode        string
		status            int
		contentType, body string
		ok                bool
	}{
		{"result", "mcp", 200, plain, good, true},
		{"streamed result", "mcp", 200, stream, "data: {\"method\":\"x\"}\n\nevent: message\ndata: " + good + "\n\n", true},
		{"bad status", "mcp", 500, plain, good, false},
		{"another request's ID", "mcp", 200, plain, `{"id":2,"result":{"content":[{"text":"served-abc"}]}}`, false},
		{"another call's item", "mcp", 200, plain, `{"id":1,"result":{"content":[{"text":"served-xyz"}]}}`, false},
		{"tool error", "mcp", 200, plain, `{"id":1,"result":{"isError":true,"content":[{"text":"served-abc"}]}}`, false},
		{"protocol error", "mcp", 200, plain, `{"id":1,"error":{"code":1,"message":"served-abc"}}`, false},
		{"cut short", "mcp", 200, plain, good[:len(good)-1], false},
		{"empty", "mcp", 202, plain, "", false},
		{"item", "http", 200, plain, `{"receipt":"served-abc"}`, true},
		{"echoed argument", "http", 200, plain, `{"error":"abc denied"}`, false},
		{"bad status", "http", 403, plain, `{"receipt":"served-abc"}`, false},
	}
	for _, tt := range tests {
		t.Run(tt.mode+"/"+tt.name, func(t *testing.T) {
			srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", tt.contentType)
				w.WriteHeader(tt.status)
				_, _ = io.WriteString(w, tt.body)
			}))
			defer srv.Close()
			c, err := newCaller(&Config{
				URL: srv.URL, Mode: tt.mode, Revision: statelessRevision, Tool: "get_item", Args: "{}", Expect: "served-{id}",
			}, 0)
			if err != nil {
				t.Fatal(err)
			}
			defer c.close()
			if err := c.call("abc"); (err == nil) != tt.ok {
				t.Errorf("call returned %v, want success: %v", err, tt.ok)
			}
		})
	}
}
