package mcpcall_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

func TestAnEndlessListOfToolsIsGivenUp(t *testing.T) {
	var pages atomic.Int64
	w := newWorld(t, overHTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch m, _ := mcpwire.Parse(body); m.Method {
		case "initialize":
			_, _ = w.Write(mcpwire.Response(m.ID, []byte(`{"protocolVersion": "2025-11-25"}`)))
		case "tools/list":
			if m.Params["cursor"] == nil {
				pages.Store(0)
			}
			page, tools := pages.Add(1), make([]string, 2500)
			for i := range tools {
				tools[i] = fmt.Sprintf(`{"name": "t%d_%d"}`, page, i)
			}
			_, _ = w.Write(mcpwire.Response(m.ID, []byte(`{"nextCursor": "more", "tools": [`+strings.Join(tools, ",")+`]}`)))
		}
	}))
	if v := w.Propose(w.conv, "look", `{}`); v.Status == action.Succeeded || pages.Load() != 5 {
		t.Errorf("%s, after %d pages", describe(v), pages.Load())
	}
}
