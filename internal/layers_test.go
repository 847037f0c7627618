package internal

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages of the binary from the top down. Each imports only from the lines below its own.
var layers = []string{
	"cmd/aval",
	"cli",
	"demo desktop",
	"app",
	"api mcpserver console widget notify",
	"door doctor backup",
	"report",
	"golden importer toolformat evidence",
	"gate",
	"backend/kinds sources account",
	"backend/httpcall backend/mcpcall backend/mailer backend/runner",
	"policy auth oidc backend backend/httponce",
	"store catalog telemetry",
	"expr audit mail",
	"action yamlfile schema mcpwire",
	"exact keyring i18n clock destination spelling llm version grant",
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), name) })
}

func TestImportsRunDownwards(t *testing.T) {
	const module = "github.com/aval-gateway/aval/"
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../cmd/aval").Output()
	if err != nil || !strings.Contains(string(out), module+"internal/gate ") {
		t.Fatalf("go list: %v", err)
	}
	ours := func(path string) (string, bool) {
		name, ok := strings.CutPrefix(path, module)
		return strings.TrimPrefix(name, "internal/"), ok && !strings.HasPrefix(name, "examples/")
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name, ok := ours(paths[0])
		if !ok {
			continue
		}
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer", name)
		}
		for _, path := range paths[1:] {
			if imported, ok := ours(path); ok && layerOf(imported) <= layerOf(name) {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	}
}
