//go:build linux

package mcpcall_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/testkit"
)

// The tests' own binary is the server, when it is started with an argument that says so.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serveStdio(os.Args[2])
	}
	m.Run()
}

func note(file string, what any) {
	f, _ := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fmt.Fprintln(f, what)
	f.Close()
}

// serveStdio is a stubborn server: it has a child, and leaves neither when asked nor at the end of its input.
func serveStdio(manner string) {
	signal.Ignore(syscall.SIGTERM)
	child := exec.Command("/bin/sleep", "600")
	child.Stdout = os.Stdout
	_ = child.Start()
	note("pids", fmt.Sprint(os.Getpid(), " ", child.Process.Pid))
	fmt.Println("a line of log")
	if manner == "broken" {
		fmt.Fprintln(os.Stderr, "cannot log in with", os.Getenv("API_KEY"))
		os.Exit(3)
	}
	u := newUpstream("Does it.")
	go func() { <-u.arrived; note("arrived", ""); <-u.cancelled; note("cancelled", "") }()
	u.before = func(r *mcp.CallToolRequest) *mcp.CallToolResult {
		switch arguments := string(r.Params.Arguments); {
		case strings.Contains(arguments, "crash"):
			note("crashes", "x")
			os.Exit(1)
		case strings.Contains(arguments, "large"):
			return textResult(strings.Repeat("x", 300_000))
		case strings.Contains(arguments, "odd"):
			return &mcp.CallToolResult{StructuredContent: json.RawMessage(`{"n": 1e999}`)}
		case strings.Contains(arguments, "env"):
			note("grant", r.Params.Meta[grant.MetaKey])
			text, _ := json.Marshal(slices.Sorted(slices.Values(os.Environ())))
			return textResult(string(text))
		}
		return nil
	}
	if manner != "silent" {
		_ = u.Run(context.Background(), &mcp.StdioTransport{})
	}
	time.Sleep(10 * time.Minute)
	os.Exit(0)
}

// A folder is where a server runs and leaves its notes.
type folder string

func (f folder) server(manner, timeout string) string {
	self, _ := os.Executable()
	return fmt.Sprintf(`{command: [%q, serve, %s], dir: %q, timeout: %s, max_reply: 100 kB, env: {API_KEY: s3cret-s3cret, PLACE: /srv/notes}}`,
		self, manner, f, timeout)
}

func (f folder) words(file string) []string {
	text, _ := os.ReadFile(filepath.Join(string(f), file))
	return strings.Fields(string(text))
}

func (f folder) has(file string) bool {
	_, err := os.Stat(filepath.Join(string(f), file))
	return err == nil
}

// alive counts the processes that were started and are neither gone nor zombies.
func (f folder) alive() (n int) {
	for _, pid := range f.words("pids") {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
			n++
		}
	}
	return n
}

func TestAProcessGetsItsEnvironmentAndItsGrant(t *testing.T) {
	t.Parallel()
	dir := folder(t.TempDir())
	w := newWorld(t, dir.server("well", "1m"), http.NotFoundHandler())
	w.expect("buy", `{"id": 9007199254740993, "price": 19.10}`, `succeeded {"id":9007199254740993,"price":19.10}`)
	w.expect("look", `{"env": 1}`, `succeeded ["API_KEY=[removed]","PLACE=/srv/notes"]`)

	verifier, token := verifierOf(t, w.World), dir.words("grant")[0]
	if _, err := verifier.VerifyCall(t.Context(), token, "do/it", []byte(`{"env":2}`)); err == nil {
		t.Error("the grant fits other arguments")
	}
	if claims, err := verifier.VerifyCall(t.Context(), token, "do/it", []byte(`{"env":1}`)); err != nil || claims.User != "ines" {
		t.Errorf("%+v, %v", claims, err)
	}

	passesProgress(w)
	ctx, cancel := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	waiting.Go(func() {
		_, _ = w.Gate.Propose(ctx, w.As(w.conv.AgentToken), gate.Proposal{Tool: "look", Arguments: `{"hang": true}`})
	})
	eventually(t, "the call", func() bool { return dir.has("arrived") })
	w.expect("look", "{}", "succeeded {}") // beside the one that hangs
	w.expect("look", `{"large": 1}`, "failed reply_too_large")
	w.expect("look", `{"odd": 1}`, "failed reply_unreadable")
	cancel()
	waiting.Wait()
	eventually(t, "the cancellation", func() bool { return dir.has("cancelled") })
	if started := len(dir.words("pids")); started != 2 {
		t.Errorf("%d processes were started", started)
	}
}

func TestACrashOrAReloadLeavesNoProcess(t *testing.T) {
	t.Parallel()
	dir := folder(t.TempDir())
	w := newWorld(t, dir.server("well", "1m"), newUpstream("Does it.").handler(true))
	if w.expect("buy", `{"crash": 1}`, "unknown connection_lost"); len(dir.words("crashes")) != 1 {
		t.Error("an effect was sent again")
	}
	if w.expect("look", `{"crash": 1}`, "failed connection_lost"); len(dir.words("crashes")) != 3 {
		t.Error("a read was not tried twice")
	}
	w.expect("look", "{}", "succeeded {}")
	eventually(t, "the dead servers' children to end", func() bool { return dir.alive() == 2 })
	w.Load(catalogOn(overHTTP))
	eventually(t, "the server and its child to end", func() bool { return dir.alive() == 0 })
	w.expect("look", "{}", "succeeded {}")
}

func TestAServerThatHangsInItsHandshakeIsEndedAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	dir := folder(t.TempDir())
	w := newWorld(t, overHTTP, newUpstream("Does it.").handler(true))
	both := catalogOn(overHTTP + "}, hung: {mcp: " + dir.server("silent", "1s"))
	w.Load(strings.Replace(both, "backend: up", "backend: hung", 1))
	w.expect("look", "{}", "suspended check_failed")
	w.expect("buy", "{}", "succeeded {}")
	eventually(t, "the server to start", func() bool { // a busy machine can take several tries
		w.expect("look", "{}", "suspended check_failed")
		return dir.has("pids")
	})
	eventually(t, "the server and its child to end", func() bool { return dir.alive() == 0 })
}

func TestAFailureToStartIsExplained(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	testkit.Check(t, err)
	for want, command := range map[string][]string{
		`(exit status 3); it printed: "cannot log in with [removed]"`: {self, "serve", "broken"},
		"executable file not found":                                   {"no-such-server"},
	} {
		server := catalog.MCPBackend{Command: command, Dir: t.TempDir(), Env: map[string]string{"API_KEY": "s3cret-s3cret"}}
		if _, err := mcpcall.List(t.Context(), catalog.NewMCPBackend("up", server), mcpcall.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
