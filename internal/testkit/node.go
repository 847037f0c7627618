package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Root returns the directory of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	Check(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "e2e", "package.json")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the repository")
	return ""
}

// NodeModule returns the directory of a package that e2e/package.json lists.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	dir := filepath.Join(Root(t), "e2e", "node_modules", name)
	if _, err := os.Stat(dir); err != nil {
		Missing(t, name+": run `npm ci` in e2e")
	}
	return dir
}
