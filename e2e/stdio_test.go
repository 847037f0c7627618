package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aval-gateway/aval/internal/mcpwire"
	"github.com/aval-gateway/aval/internal/testkit"
)

var journalServer = []string{"--", os.Args[0], "--password=fictitious-argument"}

func (d *laptop) wantServersGone() {
	d.t.Helper()
	for _, m := range regexp.MustCompile(`started (\d+)`).FindAllStringSubmatch(d.read("journal"), -1) {
		pid, _ := strconv.Atoi(m[1])
		if p, err := os.FindProcess(pid); err == nil && p.Signal(syscall.Signal(0)) == nil {
			d.t.Errorf("the server %d is left behind", pid)
		}
	}
}

func TestStdioWrapsAServerAndAsksByForm(t *testing.T) {
	t.Parallel()
	for _, revision := range mcpwire.Revisions {
		t.Run(revision, func(t *testing.T) {
			d, asked := newLaptop(t), new(output)
			l := d.connect(revision, ticking(asked), journalServer...)
			mustHave(t, l.say("look", "this"), "look did this", "image/png")
			mustHave(t, asked.String(), `text = "this"`) // though the server says that it only reads
			testkit.Check(t, l.Close())
			d.wantServersGone()
			if journal := d.read("journal"); !regexp.MustCompile(`^started \d+ key=fictitious-key own=\nlook this\n$`).MatchString(journal) {
				t.Errorf("the server's journal:\n%s", journal)
			}
			testkit.Check(t, filepath.WalkDir(l.folder(), func(path string, _ fs.DirEntry, err error) error {
				if text, _ := os.ReadFile(path); strings.Contains(path+string(text)+l.stderr.String(), "fictitious-") {
					t.Errorf("a credential is in %s, or on standard error", path)
				}
				return err
			}))
			log, _, _ := run(t, nil, "audit", "list", "--json", "--data", l.folder()+"/data")
			mustHave(t, log, `"status":"succeeded"`)
		})
	}
}

func TestStdioFollowsClassesAndTheServersChanges(t *testing.T) {
	d, asked, heard := newLaptop(t), new(output), new(output)
	opts := ticking(asked)
	opts.ProgressNotificationHandler = func(context.Context, *mcp.ProgressNotificationClientRequest) { _, _ = fmt.Fprint(heard, "progress ") }
	opts.ToolListChangedHandler = func(context.Context, *mcp.ToolListChangedRequest) { _, _ = fmt.Fprint(heard, "list ") }
	l := d.connect(mcpwire.LastHandshake, opts, journalServer...)
	l.class("block", "write")
	l.class("read", "look")
	eventually(t, "the classes", func() bool {
		list, err := l.ListTools(t.Context(), nil)
		return err == nil && list.Tools[0].Annotations.ReadOnlyHint && strings.Contains(heard.String(), "list")
	})
	mustHave(t, l.say("write", "that"), "status: blocked")

	ctx, cancel := context.WithCancel(t.Context())
	slow := &mcp.CallToolParams{Name: "look", Arguments: map[string]any{"text": "slowly"}}
	slow.SetProgressToken("p")
	go func() { _, _ = l.CallTool(ctx, slow) }()
	eventually(t, "progress", func() bool { return strings.Contains(heard.String(), "progress") })
	mustHave(t, l.say("look", "meanwhile"), "look did meanwhile")
	cancel()
	d.await("journal", "cancelled")
	if asked.String() != "" {
		t.Errorf("the person was asked: %s", asked)
	}

	d.put("upgrade", "")
	eventually(t, "the new tool", func() bool { return strings.Contains(l.say("erase", "all"), "erase did all") })
	mustHave(t, asked.String(), `text = "all"`)
	mustHave(t, l.say("look", "again"), "status: suspended")
	shown, _, _ := run(t, nil, "check", l.folder(), "--data", l.folder()+"/data")
	mustHave(t, shown, `+ "Looks, and more."`)
	testkit.Check(t, os.Remove(l.folder()+"/tools/look.yaml"))
	eventually(t, "the new file", func() bool { return strings.Contains(l.say("look", "anew"), "look did anew") })
	mustHave(t, asked.String(), `text = "anew"`)
	if journal := d.read("journal"); strings.Count(journal, "started") != 1 || strings.Contains(journal, "write") {
		t.Errorf("the server's journal:\n%s", journal)
	}
}

func TestStdioLetsAnEffectFinishWhenItEnds(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"input", "signal", "client"} {
		t.Run(end, func(t *testing.T) {
			d := newLaptop(t)
			first := d.connect(mcpwire.LastHandshake, nil, journalServer...)
			first.class("allow", "write")
			testkit.Check(t, first.Close())

			l := d.command(journalServer...)
			in, err := l.cmd.StdinPipe()
			testkit.Check(t, err)
			out, err := l.cmd.StdoutPipe()
			testkit.Check(t, err)
			testkit.Check(t, l.cmd.Start())
			long := strings.Repeat("x", 2<<20)
			_, err = fmt.Fprintf(in, `not JSON`+"\r\n\n"+`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"a":%q}}
{"method":"tools/call","params":{"a":%q,"id":9},"jsonrpc":"2.0","id":"two"}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"write","arguments":{"text":"slowly"}}}
`, long, long)
			testkit.Check(t, err)
			replies := json.NewDecoder(out)
			next := func() string {
				var reply json.RawMessage
				testkit.Check(t, replies.Decode(&reply))
				return string(reply)
			}
			mustHave(t, next(), "-32700")
			mustHave(t, next(), `"id":1,`, "1 MiB")
			mustHave(t, next(), `"id":"two",`, "1 MiB")
			d.await("journal", "write slowly")
			switch end {
			case "signal":
				testkit.Check(t, l.cmd.Process.Signal(syscall.SIGTERM))
			case "client":
				testkit.Check(t, out.Close())
				fallthrough
			default:
				testkit.Check(t, in.Close())
			}
			l.told(`(session is over)`)
			if d.put("go", ""); end != "client" {
				mustHave(t, next(), `"id":3,`, "write did slowly")
			}
			testkit.Check(t, l.cmd.Wait())
			d.wantServersGone()
			log, _, _ := run(t, nil, "audit", "list", "--json", "--data", l.folder()+"/data")
			mustHave(t, log, `"status":"succeeded"`)
		})
	}
}

func TestStdioKeepsTwoAccountsApartOnOneDataDirectory(t *testing.T) {
	d := newLaptop(t)
	first := d.connect(mcpwire.Stateless, ticking(new(output)), journalServer...)
	twin := d.connect(mcpwire.Stateless, ticking(new(output)), journalServer...)
	d.env = append(d.env, "SHOP_KEY=another-account")
	other := d.connect(mcpwire.Stateless, ticking(new(output)), journalServer...)
	for _, l := range []*local{first, twin, other} {
		mustHave(t, l.say("write", "once"), "write did once")
	}
	if journal := d.read("journal"); strings.Count(journal, "write once") != 2 || first.folder() != other.folder() {
		t.Errorf("want one write for each account:\n%s", journal)
	}
	if _, stderr, code := run(t, nil, "audit", "verify", "--data", first.folder()+"/data"); code != 0 {
		t.Error(stderr)
	}
}

func TestStdioTakesStaffsApprovalOnItsPort(t *testing.T) {
	d := newLaptop(t)
	s := newServer(t, fmt.Sprintf(`version: 1
backends:
  up: {mcp: {command: [%q], timeout: 45s, env: {JOURNAL_DIR: "${JOURNAL_DIR}"}}}
tools:
  write: {purpose: Write., effect: execute, risk: low, data: public, owner: it, call: {backend: up}, returns: all,
          input: {properties: {text: {type: string}}}, summary: {what: Write, object: Text, consequences: None, undo: None},
          rules: [{id: ask, when: user.id == "ines", then: approve, by: desk}]}
`, os.Args[0]))
	key := s.aval("keys", "create", "--role", "approver", "--name", "rui", "--group", "desk")
	l := d.connect(mcpwire.Stateless, nil, append([]string{"--config", s.config, "--user", "ines"}, s.data...)...)
	pending := l.say("write", "this")
	mustHave(t, pending, "pending (awaiting_approval)")
	id := regexp.MustCompile(`act_\w+`).FindString(pending)
	s.url = l.told(`address=(\S+)`)
	wantStatus(t, s.answer(key, "approve", id), "succeeded")
	mustHave(t, l.use("aval_status", map[string]any{"id": id}), "write did this", "image/png")
	mustHave(t, d.read("journal"), "key= own=")
}

func TestStdioSaysWhyItCannotStart(t *testing.T) {
	d := newLaptop(t)
	for want, args := range map[string][]string{
		"give either":  {"mcp"},
		"no licence":   {"mcp", "--", "sh", "-c", "echo no licence >&2"},
		"missing.yaml": {"mcp", "--config", d.dir + "/missing.yaml"},
	} {
		stdout, stderr, code := run(t, d.env, args...)
		if mustHave(t, stderr, want); stdout != "" || code == 0 {
			t.Errorf("exit %d, and on standard output: %s", code, stdout)
		}
	}
}

func TestStdioWrapsTheRealFileServerAsTheManualSays(t *testing.T) {
	d, asked := newLaptop(t), new(output)
	notes, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Check(t, err)
	var setUp struct {
		MCPServers map[string]struct{ Args []string }
	}
	testkit.Check(t, json.Unmarshal([]byte(strings.Replace(blocks(t, "../docs/desktop.md", "json")[0], "/home/me/notes", notes, 1)), &setUp))
	// In place of npx, which would fetch the package again.
	d.put("npx", "#!/bin/sh\nshift 2\nexec mcp-server-filesystem \"$@\"\n")
	d.env = append(d.env, strings.Replace(mcpPath(t), "=", "="+d.dir+":", 1))
	t.Cleanup(func() { mustHave(t, asked.String(), "Run write_file") })
	l := d.connect(mcpwire.LastHandshake, ticking(asked), setUp.MCPServers["files"].Args[1:]...)
	mustHave(t, l.use("write_file", map[string]any{"path": notes + "/a", "content": "Good morning"}), "Successfully wrote")
	mustHave(t, l.use("read_text_file", map[string]any{"path": notes + "/a"}), "Good morning")
	l.class("read", "list_directory")
	eventually(t, "the class", func() bool {
		list, err := l.ListTools(t.Context(), nil)
		return err == nil && slices.ContainsFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == "list_directory" && tool.Annotations.ReadOnlyHint })
	})
	mustHave(t, l.use("list_directory", map[string]any{"path": notes + "/absent"}), "ENOENT", "status: failed")
	if strings.Contains(l.stderr.String(), "left out") {
		t.Error("a tool is left out")
	}
}
