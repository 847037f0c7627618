package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/testkit"
)

// serveFixture puts every tool of the conformance suite's own server behind Aval. It returns the address of a proxy
// that adds a token, which the suite cannot do.
func serveFixture(t *testing.T) string {
	fixture := filepath.Join(t.TempDir(), "everything-server")
	if out, err := exec.Command("go", "build", "-o", fixture, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	address := freeAddress(t)
	upstream := exec.CommandContext(t.Context(), fixture, "-http", address)
	testkit.Check(t, upstream.Start())
	t.Cleanup(func() { _ = upstream.Wait() })

	text := "version: 1\nbackends: {fixture: {mcp: {url: 'http://" + address + "'}}}\ntools:\n"
	eventually(t, "the fixture's tools", func() bool {
		config := catalog.NewMCPBackend("fixture", catalog.MCPBackend{URL: "http://" + address})
		tools, err := mcpcall.List(t.Context(), config, mcpcall.Options{})
		for name, d := range tools {
			text += fmt.Sprintf("  %s: {purpose: %q, input: %s, effect: read, risk: low, data: public, owner: tests,"+
				" call: {backend: fixture}, returns: all, rules: [{id: any, then: allow}]}\n",
				name, d.Tool["description"], exact.Marshal(d.Tool["inputSchema"]))
		}
		return err == nil
	})
	s := newServer(t, text).serve()
	target, _ := url.Parse(s.url)
	token := s.openFor("ines").agent
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		if r.Out.Body != nil { // net/http closes the incoming body when a stream starts, which can break the proxy's copy
			body, _ := io.ReadAll(r.Out.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL + "/mcp"
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// The scenarios that fail must be exactly those that the manual lists as not offered.
func TestMCPConformance(t *testing.T) {
	t.Parallel()
	path, endpoint := mcpPath(t), serveFixture(t)
	manual, err := os.ReadFile("../docs/mcp.md")
	testkit.Check(t, err)
	_, notOffered, _ := strings.Cut(string(manual), "| Scenarios |")

	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			results := t.TempDir()
			suite := exec.CommandContext(t.Context(), "mcp/node_modules/.bin/conformance",
				"server", "--url", endpoint, "--requirements", revision, "--output-dir", results)
			suite.Env = append(os.Environ(), path)
			out, _ := suite.CombinedOutput() // it fails for what is not offered

			passed, scored := 0, scoredScenarios(t, revision)
			for _, scenario := range scored {
				failures := failuresOf(t, results, scenario, out)
				switch listed := strings.Contains(notOffered, "`"+scenario+"`"); {
				case failures != "" && !listed:
					t.Errorf("%s fails:%s", scenario, failures)
				case failures == "" && listed:
					t.Errorf("%s passes, but the manual says that it is not offered", scenario)
				case failures == "":
					passed++
				}
			}
			if row := fmt.Sprintf("| %s | %d | %d |", revision, len(scored), passed); !strings.Contains(string(manual), row) {
				t.Errorf("the manual lacks the row %s", row)
			}
		})
	}
}

func scoredScenarios(t *testing.T, revision string) []string {
	text, err := os.ReadFile("mcp/node_modules/@modelcontextprotocol/conformance/requirements/" + revision + ".yaml")
	testkit.Check(t, err)
	section := regexp.MustCompile(`(?ms)^server:\n(.*?)^client:`).FindSubmatch(text)[1]
	var names []string
	for _, match := range regexp.MustCompile(`(?m)^  - (\S+)`).FindAllSubmatch(section, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func failuresOf(t *testing.T, results, scenario string, printed []byte) (failures string) {
	files, _ := filepath.Glob(filepath.Join(results, "server-"+scenario+"-2*", "checks.json"))
	if len(files) != 1 {
		t.Fatalf("%s did not run once:\n%s", scenario, printed)
	}
	text, err := os.ReadFile(files[0])
	testkit.Check(t, err)
	var checks []struct{ ID, Status, ErrorMessage string }
	testkit.Check(t, json.Unmarshal(text, &checks))
	for _, check := range checks {
		if check.Status == "FAILURE" {
			failures += "\n  " + check.ID + ": " + check.ErrorMessage
		}
	}
	return failures
}
