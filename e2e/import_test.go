package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheStarterPassesItsOwnTrialsAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "new")
	for _, args := range [][]string{{"init"}, {"check"}, {"test", "--complete"}, {"drill"}} {
		if stdout, stderr, code := run(t, nil, append(args, dir)...); code != 0 {
			t.Fatalf("aval %s: exit %d\n%s%s", args, code, stdout, stderr)
		}
	}
	testkit.Check(t, os.Remove(filepath.Join(dir, "aval.yaml")))
	cases := filepath.Join(dir, "golden.yaml")
	testkit.Check(t, os.WriteFile(cases, []byte(`[{"name": "mine"}]`), 0o600))
	for _, args := range [][]string{{"init", dir}, {"import", "tools", cases, "-o", cases}} {
		_, stderr, code := run(t, nil, args...)
		kept, _ := os.ReadFile(cases)
		files, _ := os.ReadDir(dir)
		if code != 1 || !strings.Contains(stderr, "already there") || string(kept) != `[{"name": "mine"}]` || len(files) != 1 {
			t.Errorf("aval %s: exit %d, %s, leaving %s and %v", args, code, stderr, kept, files)
		}
	}
}

func TestAnImportedMCPServerWritesOnlyWithConsent(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	upstream := sdk.NewServer(&sdk.Implementation{Name: "notes"}, nil)
	type note struct {
		Text string `json:"text"`
	}
	for _, name := range []string{"notes.write", "notes.peek"} {
		sdk.AddTool(upstream, &sdk.Tool{Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: name == "notes.peek"}},
			func(_ context.Context, _ *sdk.CallToolRequest, n note) (*sdk.CallToolResult, note, error) {
				calls.Add(1)
				return nil, n, nil
			})
	}
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return upstream }, nil))
	t.Cleanup(site.Close)
	env := []string{"NOTES_KEY=fictitious-secret"}
	text, stderr, code := run(t, env, "import", "mcp", site.URL, "--header", "Authorization: Bearer ${NOTES_KEY}")
	if code != 0 || strings.Contains(text+stderr, "fictitious-secret") {
		t.Fatalf("exit %d\n%s%s", code, text, stderr)
	}

	c := newServer(t, text, env...).serve().openFor("ana")
	wantStatus(t, c.propose("notes_peek", `{"text": "a"}`), "blocked")
	id := wantStatus(t, c.propose("notes_write", `{"text": "a"}`), "awaiting_confirmation")
	before := calls.Load()
	if wantStatus(t, c.confirm(id), "succeeded"); before != 0 || calls.Load() != 1 {
		t.Errorf("%d calls before consent, %d in all", before, calls.Load())
	}

	for query, want := range map[string]string{
		"": `"function"`, "format=openai-responses&strict=true": `"strict":true`, "format=anthropic": `"input_schema"`,
		"format=gemini": `"functionDeclarations"`, "format=mcp": `"inputSchema"`,
		"format=other": "one of openai", "format=gemini&strict=true": "be false", "strict=yes": "be false",
	} {
		if r := c.call(c.agent, "GET /v1/tools?"+query, ""); !strings.Contains(r.body, want) {
			t.Errorf("%s: %d %s", query, r.code, r.body)
		}
	}
}
