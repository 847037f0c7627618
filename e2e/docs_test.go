package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// blocks returns the fenced blocks of one language in a page.
func blocks(t *testing.T, page, language string) (found []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	testkit.Check(t, err)
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	return found
}

func pages(t *testing.T) []string {
	top, _ := filepath.Glob("../*.md")
	manual, _ := filepath.Glob("../docs/*.md")
	if len(manual) == 0 {
		t.Fatal("there are no pages")
	}
	return append(top, manual...)
}

func TestEveryWholeCatalogueInTheDocsLoads(t *testing.T) {
	t.Parallel()
	for _, page := range pages(t) {
		for _, block := range blocks(t, page, "yaml") {
			if !strings.Contains("\n"+block, "\nversion: 1\n") {
				continue
			}
			path := filepath.Join(t.TempDir(), "aval.yaml")
			testkit.Check(t, os.WriteFile(path, []byte(block), 0o600))
			if _, stderr, code := run(t, nil, "check", path); code != 0 {
				t.Errorf("%s:\n%s", page, stderr)
			}
		}
	}
}

func TestTheAPIGuideWorks(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "curl")
	testkit.Program(t, "jq")
	demo := start(t, nil, "demo", "--listen", "127.0.0.1:0")
	script := exec.Command("bash", "-ec", blocks(t, "../docs/api.md", "sh")[0])
	script.Env = append(os.Environ(), "AVAL="+demo.prints(`Serving on (\S+)`), "APP_KEY="+demo.prints(`APP_KEY=(\w+)`))
	out, err := script.CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)cancel_booking.*Cancel your appointment.*\nsucceeded\nDone\.`).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
}
