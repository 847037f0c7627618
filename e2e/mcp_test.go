package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// mcpPath returns a PATH that has the programs of the real MCP packages, and a Node that is new enough for them.
func mcpPath(t *testing.T) string {
	t.Helper()
	bin, err := filepath.Abs("mcp/node_modules/.bin")
	if _, missing := os.Stat(bin); err != nil || missing != nil {
		testkit.Missing(t, "npm ci --prefix e2e/mcp")
	}
	needNode22(t)
	return "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")
}

func needNode22(t *testing.T) {
	t.Helper()
	if exec.Command(testkit.Program(t, "node"), "-e", "process.exit(+(parseInt(process.versions.node) < 22))").Run() != nil {
		testkit.Missing(t, "Node 22 or later")
	}
}

// serveNotes runs the manual's example: the real file server, on a folder of which the rules open a part.
func serveNotes(t *testing.T) (s *server, notes string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Check(t, err)
	notes = filepath.Join(root, "notes")
	testkit.Check(t, os.Mkdir(notes, 0o700))
	testkit.Check(t, os.WriteFile(filepath.Join(notes, "welcome.txt"), []byte("Good morning"), 0o600))
	example := strings.ReplaceAll(blocks(t, "../docs/mcp-backends.md", "yaml")[0], "/srv", root)
	return newServer(t, strings.Replace(example, "    mcp:\n", "    mcp:\n      timeout: 45s\n", 1), mcpPath(t)).serve(), notes
}

func TestRealClientsReadAndWriteAfterConsent(t *testing.T) {
	t.Parallel()
	s, notes := serveNotes(t)
	clients, _ := filepath.Glob("mcp/clients/*.js")
	setUps := blocks(t, "../docs/mcp.md", "js")
	if len(clients) != 5 || len(setUps) != 1+len(clients) {
		t.Fatalf("%d clients, and %d blocks in the manual", len(clients), len(setUps))
	}
	for _, client := range clients {
		t.Run(filepath.Base(client), func(t *testing.T) {
			source, err := os.ReadFile(client)
			testkit.Check(t, err)
			if !slices.ContainsFunc(setUps[1:], func(own string) bool { return strings.Contains(string(source), setUps[0]+"\n"+own) }) {
				t.Error("the manual does not have this set-up")
			}
			conv, note := s.openFor("ines"), filepath.Join(notes, filepath.Base(client)+".txt")
			script := exec.CommandContext(t.Context(), "node", client)
			script.Env = append(os.Environ(),
				"AVAL_URL="+s.url, "AGENT_TOKEN="+conv.agent, "USER_TOKEN="+conv.user, "NOTES="+notes, "NOTE="+note)
			if out, err := script.CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, out)
			}
			if text, _ := os.ReadFile(note); string(text) != "written after consent" {
				t.Errorf("the note holds %q", text)
			}
		})
	}
}

func TestTheFileServerWritesOnlyInTheRulesFolder(t *testing.T) {
	t.Parallel()
	s, notes := serveNotes(t)
	conv := s.openFor("ines")
	write := func(path string) reply {
		return conv.propose("write_note", fmt.Sprintf(`{"path": %q, "content": "x"}`, path))
	}
	for _, path := range []string{filepath.Dir(notes) + "/out", notes + "/../out", notes + "/a/../../out", notes + "-out", "out"} {
		wantStatus(t, write(path), "blocked")
	}
	wantStatus(t, conv.confirm(wantStatus(t, write(notes+"/in"), "awaiting_confirmation")), "succeeded")
	if entries, _ := os.ReadDir(filepath.Dir(notes)); len(entries) != 1 {
		t.Errorf("beside the notes there is now: %v", entries)
	}

	refused := conv.confirm(wantStatus(t, write(notes+"/no/such"), "awaiting_confirmation"))
	if wantStatus(t, refused, "failed"); !strings.Contains(refused.body, "That folder does not exist.") {
		t.Errorf("a listed error: %s", refused.body)
	}
	testkit.Check(t, os.WriteFile(notes+"/large", []byte(strings.Repeat("x", 5<<20)), 0o600))
	if r := conv.propose("read_note", fmt.Sprintf(`{"path": %q}`, notes+"/large")); r.text("code") != "reply_too_large" {
		t.Errorf("a large file: %s", r.body)
	}
	if r := conv.propose("read_note", fmt.Sprintf(`{"path": %q}`, notes+"/absent")); r.text("code") != "not_found" {
		t.Errorf("a missing file: %s", r.body)
	}
}

const memoryCatalog = `version: 1
backends:
  memory:
    mcp: {command: [mcp-server-memory], timeout: 45s, env: {PATH: "${PATH}", MEMORY_FILE_PATH: "${MEMORY}"}}
tools:
  remember:
    {purpose: Remember a fact., effect: execute, risk: low, data: personal, owner: it,
     input: {type: object, required: [fact], properties: {fact: {type: string}}},
     rules: [{id: ask, then: confirm}],
     summary: {what: Remember, object: "{{ args.fact }}", consequences: It is kept., undo: Ask to forget it.},
     call: {backend: memory, tool: create_entities,
            arguments: {entities: [{name: user.id, entityType: "'person'", observations: [args.fact]}]}}}
  open_nodes:
    {purpose: Recall the user., effect: read, risk: low, data: personal, owner: it,
     input: {type: object}, bind: {names: "[user.id]"}, call: {backend: memory},
     rules: [{id: own, when: "result.entities.all(e, e.name == user.id)", then: allow}],
     returns: [entities.observations]}
`

func TestTheMemoryServerKeepsUsersApart(t *testing.T) {
	t.Parallel()
	s := newServer(t, memoryCatalog, mcpPath(t), "MEMORY="+filepath.Join(t.TempDir(), "memory.jsonl")).serve()
	ines, joao := s.openFor("ines"), s.openFor("joao")
	wantStatus(t, ines.confirm(wantStatus(t, ines.propose("remember", `{"fact": "likes tea"}`), "awaiting_confirmation")), "succeeded")

	const recall = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "open_nodes"}}`
	if r := s.call(ines.agent, "POST /mcp", recall); !strings.Contains(r.body, `{"entities":[{"observations":["likes tea"]}]}`) ||
		strings.Contains(r.body, "person") {
		t.Errorf("her own: %s", r.body)
	}
	if r := s.call(joao.agent, "POST /mcp", recall); !strings.Contains(r.body, `{"entities":[]}`) {
		t.Errorf("another's: %s", r.body)
	}
}
