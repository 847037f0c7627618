package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheTeamsSheetFromTheCommandLine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("../examples/clinic")))
	want := func(code int, text string, args ...string) {
		t.Helper()
		if stdout, stderr, got := run(t, nil, args...); got != code || !strings.Contains(stdout+stderr, text) {
			t.Errorf("aval %v exits with %d; want %d and %q:\n%.2000s%s", args, got, code, text, stdout, stderr)
		}
	}
	want(0, "No result of the drill", "sheet", dir, "--no-run")
	want(0, "passed", "drill", dir, "--report", filepath.Join(dir, "reports", "drill.json"))
	want(0, "double clic", "sheet", dir, "--no-run", "--locale", "fr_FR")
	want(1, "is not a report", "sheet", dir, "--report", filepath.Join(dir, "aval.yaml"))
	want(2, "en, fr or pt", "sheet", dir, "--locale", "de")
	want(1, "not complete", "sheet", dir, "--complete", "-o", filepath.Join(dir, "sheet.html"))
	if page, err := os.ReadFile(filepath.Join(dir, "sheet.html")); !strings.Contains(string(page), "Passed</span> Golden set") {
		t.Errorf("the page has no results: %v", err)
	}
	want(0, `"Aval golden set"`, "schema", "golden")
}
