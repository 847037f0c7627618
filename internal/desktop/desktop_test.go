package desktop

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestAServersNameHoldsNoArgumentThatCouldBeSecret(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @scope/server-filesystem@1.2 /home": "server-filesystem",
		"/usr/bin/node dist/index.js secret":        "index",
		"uvx --token secret server":                 "uvx",
		"docker run -e KEY=secret image":            "docker",
		"./7zip":                                    "server-7zip",
	} {
		if got := nameOf(labelOf(strings.Fields(command))); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestBrowserCommands(t *testing.T) {
	for entry, want := range map[string][]string{
		"firefox":                {"firefox", "a b"},
		"firefox --new-window":   {"firefox", "--new-window", "a b"},
		"chromium --app=%s --go": {"chromium", "--app=a b", "--go"},
	} {
		if got := browserCommand(entry, "a b"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", entry, got)
		}
	}
}

const classed = `version: 1
backends: {up: {mcp: {command: [up]}}}
tools:
  wipe: # my note
    purpose: Wipe.
    effect: execute
    risk: high
    data: personal
    owner: me
    input: {properties: {n: {type: integer, maximum: 9007199254740993}}}
    call: {backend: up}
    returns: all
    rules: [{id: ask-user, then: confirm}]
    summary: {what: Wipe, object: All, consequences: Gone, undo: Never}
  mine: {purpose: Read., effect: read, risk: low, data: public, owner: me, input: {type: object}, call: {backend: up},
         returns: all, rules: [{id: only-me, when: user.id == "ines", then: allow}]}
`

func TestAToolCanGoFromAnyClassToAnyOther(t *testing.T) {
	decisions := map[string]action.Decision{"read": action.Allow, "allow": action.Allow, "ask": action.Confirm, "block": action.Block}
	file := filepath.Join(t.TempDir(), "aval.yaml")
	for from := range decisions {
		for to, want := range decisions {
			testkit.Check(t, os.WriteFile(file, []byte(classed), 0o600))
			testkit.Check(t, Class(filepath.Dir(file), from, []string{"wipe"}))
			testkit.Check(t, Class(filepath.Dir(file), to, []string{"wipe"}))
			cat, err := catalog.Load(file, nil)
			testkit.Check(t, err)
			tool, text := cat.Tools["wipe"], string(cat.Sources.Files["aval.yaml"])
			if tool.Rules[0].Then != want || to != "block" && (tool.Effect == action.Read) != (to == "read") ||
				strings.Contains(text, serversWords) != (tool.Effect == action.Read) ||
				!strings.Contains(text, "# my note") || !strings.Contains(text, "9007199254740993") {
				t.Errorf("%s, then %s:\n%s", from, to, text)
			}
		}
	}
}

func TestClassChangesNothingIfItCannotDoAll(t *testing.T) {
	file := filepath.Join(t.TempDir(), "aval.yaml")
	testkit.Check(t, os.WriteFile(file, []byte(classed), 0o600))
	for other, want := range map[string]string{"mine": "rules of its own", "typo": "the tools are: wipe, mine"} {
		err := Class(filepath.Dir(file), "read", []string{"wipe", other})
		if text, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), want) || string(text) != classed {
			t.Errorf("%s: %v\n%s", other, err, text)
		}
	}
}
