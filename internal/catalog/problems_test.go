package catalog_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/aval-gateway/aval/internal/catalog"
)

var update = flag.Bool("update", false, "rewrite the problems expected in testdata/bad")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// base has a backend, a read tool with the anchor "read" and an execute tool with the anchor "execute".
var base = string(must(os.ReadFile("testdata/base.yaml")))

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// Each archive holds a catalogue and its problems. A file more.yaml is added to base to make the aval.yaml.
func TestBadCatalogues(t *testing.T) {
	for _, name := range must(filepath.Glob("testdata/bad/*.txtar")) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			name := must(filepath.Abs(name))
			archive, want := must(txtar.ParseFile(name)), ""
			t.Chdir(t.TempDir())
			for _, file := range archive.Files {
				switch file.Name {
				case "problems":
					want = string(file.Data)
				case "more.yaml":
					write(t, "aval.yaml", base+string(file.Data))
				default:
					write(t, file.Name, string(file.Data))
				}
			}
			_, err := catalog.Load(".", nil)
			problems, ok := errors.AsType[catalog.Problems](err)
			if !ok {
				t.Fatalf("got %v, want problems", err)
			}
			got := filepath.ToSlash(problems.Error()) + "\n"
			if *update {
				archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "problems" })
				archive.Files = append(archive.Files, txtar.File{Name: "problems", Data: []byte(got)})
				write(t, name, string(txtar.Format(archive)))
			} else if got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
		})
	}
}

// FuzzLoad looks for a panic, or a problem with no place.
func FuzzLoad(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/bad/*.txtar")) {
		if file := must(txtar.ParseFile(name)).Files[0]; file.Name == "more.yaml" {
			f.Add(base + string(file.Data))
		} else {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := fromText(text, variables())
		problems, _ := errors.AsType[catalog.Problems](err)
		for _, p := range problems {
			if p.Line < 1 || p.Column < 1 {
				t.Errorf("no place: %v", p)
			}
		}
	})
}

// Whatever is put in place of any one value or key, the loader answers with problems or a catalogue.
func TestAnyValueCanBeWrong(t *testing.T) {
	lines := strings.Split(example, "\n")
	for i, line := range lines {
		key, _, found := strings.Cut(line, ":")
		if !found {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " -"))
		end := i + 1
		for end < len(lines) && (lines[end] == "" || strings.HasPrefix(lines[end], strings.Repeat(" ", indent+1))) {
			end++
		}
		for _, wrong := range []string{key + ":", key + ": x", key + ": [[]]", key + ": {x: {}}", ""} {
			c, err := fromText(strings.Join(slices.Concat(lines[:i], []string{wrong}, lines[end:]), "\n"), nil)
			if _, ok := errors.AsType[catalog.Problems](err); ok == (c != nil) {
				t.Errorf("line %d as %q: got %v, %v", i+1, wrong, c, err)
			}
		}
	}
}
