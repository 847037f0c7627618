// Package e2e drives the real binary, as its users do.
package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// binary is the path of aval, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "aval-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "aval")
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/aval").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building aval: %v\n%s", err, out))
	}
	m.Run()
}

// patience is how long a test waits for what must happen. It is long, for loaded machines; nothing is timed by it.
const patience = 90 * time.Second

// eventually waits until done reports true.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// An output is what a process has printed so far.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// A process is an aval that keeps running.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output output // both streams
	exited chan struct{}
}

func start(t testing.TB, env []string, args ...string) *process {
	t.Helper()
	return launch(t, exec.Command(binary, args...), env)
}

// launch starts any program, with env and its own Env added to the test's.
func launch(t testing.TB, cmd *exec.Cmd, env []string) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = slices.Concat(os.Environ(), cmd.Env, env), &p.output, &p.output
	testkit.Check(t, p.cmd.Start())
	go func() { _ = p.cmd.Wait(); close(p.exited) }()
	t.Cleanup(func() {
		if p.stop(syscall.SIGTERM); t.Failed() {
			t.Logf("%s printed:\n%s", cmd, p.output.String())
		}
	})
	return p
}

// prints waits for the process to print a match of pattern, and returns that match's last group.
func (p *process) prints(pattern string) string {
	p.t.Helper()
	var match []string
	re := regexp.MustCompile(pattern)
	eventually(p.t, "aval to print "+pattern, func() bool {
		select {
		case <-p.exited:
			if !re.MatchString(p.output.String()) {
				p.t.Fatalf("aval exited without printing %s", pattern)
			}
		default:
		}
		match = re.FindStringSubmatch(p.output.String())
		return match != nil
	})
	return match[len(match)-1]
}

// stop signals the process and waits for its end.
func (p *process) stop(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal)
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.cmd.Process.Kill()
		p.t.Errorf("aval did not end on %v", signal)
	}
}

// run runs a command to its end.
func run(t testing.TB, env []string, args ...string) (stdout, stderr string, exitCode int) {
	t.Helper()
	var out, errs strings.Builder
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// A server is `aval serve`, on a store of its own on the engine under test.
type server struct {
	*process
	url    string
	config string   // the catalogue's path
	dir    string   // the data directory
	data   []string // --data, and --database if there is one
	env    []string // NAME=value
	flags  []string // more flags for serve
	appKey string
}

// newServer writes a catalogue and makes an app key. Set flags if need be, then call serve.
func newServer(t testing.TB, catalogYAML string, env ...string) *server {
	t.Helper()
	opts := storetest.Options(t)
	s := &server{process: &process{t: t}, config: filepath.Join(t.TempDir(), "aval.yaml"), dir: opts.Dir, env: env}
	if s.data = []string{"--data", opts.Dir}; opts.Database != "" {
		s.data = append(s.data, "--database", opts.Database)
	}
	testkit.Check(t, os.WriteFile(s.config, []byte(catalogYAML), 0o600))
	s.appKey = s.aval("keys", "create", "--role", "app")
	return s
}

// serve starts the server, or starts it again after stop. Its address is new each time.
func (s *server) serve() *server {
	s.t.Helper()
	args := append([]string{"serve", "--config", s.config, "--listen", "127.0.0.1:0"}, s.data...)
	s.process = start(s.t, s.env, append(args, s.flags...)...)
	s.url = s.prints(`address\W+(https?://127\.0\.0\.1:\d+)`)
	return s
}

// aval runs a command that must succeed on the server's data, and returns what it prints.
func (s *server) aval(args ...string) string {
	s.t.Helper()
	stdout, stderr, code := run(s.t, s.env, append(args, s.data...)...)
	if code != 0 {
		s.t.Fatalf("aval %s: exit %d\n%s%s", strings.Join(args, " "), code, stdout, stderr)
	}
	return strings.TrimSpace(stdout)
}

// A reply is the API's answer.
type reply struct {
	code   int
	header http.Header
	body   string
	fields map[string]any
}

// text returns a top-level field that is a string, or "".
func (r reply) text(field string) string {
	text, _ := r.fields[field].(string)
	return text
}

// call makes a request such as "POST /v1/actions". headers are pairs of name and value.
func (s *server) call(secret, request, body string, headers ...string) reply {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	testkit.Check(s.t, err)
	req.Header.Set("Content-Type", "application/json")
	if secret != "" {
		req.Header.Set("Authorization", "Bearer "+secret)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		s.t.Errorf("%s: %v", request, err)
		return reply{}
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	r := reply{code: resp.StatusCode, header: resp.Header, body: string(text)}
	_ = json.Unmarshal(text, &r.fields) // not every reply is an object
	return r
}

// A conversation is both of its parties.
type conversation struct {
	*server
	id, agent, user string
}

func (s *server) open(body string) conversation {
	s.t.Helper()
	r := s.call(s.appKey, "POST /v1/conversations", cmp.Or(body, "{}"))
	if r.code != http.StatusOK {
		s.t.Fatalf("opening a conversation: %d %s", r.code, r.body)
	}
	return conversation{s, r.text("id"), r.text("agent_token"), r.text("user_token")}
}

func (s *server) openFor(user string) conversation {
	return s.open(fmt.Sprintf(`{"user": {"id": %q}}`, user))
}

func (c conversation) propose(tool, argumentsJSON string) reply {
	return c.call(c.agent, "POST /v1/actions", fmt.Sprintf(`{"tool": %q, "arguments": %s}`, tool, argumentsJSON))
}

// answer looks at an action as the holder of secret, then confirms, declines, approves or rejects it.
func (s *server) answer(secret, verb, id string) reply {
	hash := s.call(secret, "GET /v1/actions/"+id, "").text("hash")
	return s.call(secret, "POST /v1/actions/"+id+"/"+verb, fmt.Sprintf(`{"hash": %q}`, hash))
}

func (c conversation) confirm(id string) reply { return c.answer(c.user, "confirm", id) }

// wantStatus returns the id of the action in r, and ends the test unless it has this status.
func wantStatus(t testing.TB, r reply, status string) string {
	t.Helper()
	if r.code != http.StatusOK || r.text("status") != status {
		t.Fatalf("got %d %s; want status %s", r.code, r.body, status)
	}
	return r.text("id")
}
