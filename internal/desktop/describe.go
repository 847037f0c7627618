package desktop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v4"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/importer"
)

const (
	commandVariable = "AVAL_MCP_COMMAND"
	timeoutMinutes  = 2
	maxReplyMiB     = 32
)

const mainFile = `# Written once by "aval mcp", and yours to edit: a change is in force within seconds.
# Each tool has a file under tools/. One that has none gets one, and asks for confirmation.
# To class a tool: aval class THIS_FOLDER read|allow|ask|block TOOL
version: 1
include: tools/*.yaml

backends:
  %q:
    mcp:
      command: ["${%s}"] # "aval mcp" puts in the command line and the environment that it was given
      timeout: %dm
      max_reply: %d MiB
`

// describe gives a file to each of the server's tools that the catalogue lacks. It changes no file that exists.
func (w *Wrapped) describe(ctx context.Context) error {
	listed, err := w.current().Definitions(ctx)
	if err != nil {
		return fmt.Errorf("asking %s for its tools: %w", w.name, err)
	}
	if len(w.toolFiles()) == w.files && w.files > 0 &&
		maps.EqualFunc(listed, w.described, func(a, b *backend.Definition) bool { return a.Digest == b.Digest }) {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(w.Folder, "tools"), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(w.Folder, ".lock")) // or a twin that starts meanwhile would load half of the tools
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if err := writeNew(filepath.Join(w.Folder, "aval.yaml"), fmt.Appendf(nil, mainFile, w.name, commandVariable, timeoutMinutes, maxReplyMiB)); err != nil {
		return err
	}
	lacking, err := w.lacking(listed)
	if err == nil && len(lacking) > 0 {
		err = w.writeTools(listed, lacking)
	}
	if err != nil {
		return err
	}
	if w.described, w.files = listed, len(w.toolFiles()); w.files == 0 {
		return fmt.Errorf("%s has no tool that Aval can serve", w.name)
	}
	return nil
}

func (w *Wrapped) toolFiles() []fs.DirEntry {
	files, _ := os.ReadDir(filepath.Join(w.Folder, "tools")) // there are none, then
	return slices.DeleteFunc(files, func(f fs.DirEntry) bool {
		return filepath.Ext(f.Name()) != ".yaml" || strings.HasPrefix(f.Name(), ".")
	})
}

// lacking returns the server's names for the tools that no tool of the catalogue calls.
func (w *Wrapped) lacking(listed map[string]*backend.Definition) ([]string, error) {
	lacking := maps.Clone(listed)
	if len(w.toolFiles()) > 0 {
		cat, err := w.load()
		if err != nil {
			return nil, err
		}
		for _, tool := range cat.Tools {
			if tool.Call != nil && tool.Call.Backend.Name == w.name {
				delete(lacking, tool.Call.Tool)
			}
		}
	}
	return slices.Collect(maps.Keys(lacking)), nil
}

func (w *Wrapped) writeTools(listed map[string]*backend.Definition, lacking []string) error {
	// All are converted, since a name is chosen so as to differ from all the others.
	result, err := importer.MCP(importer.Server{Command: []string{w.name}}, listed, importer.Options{Backend: w.name, Owner: "me", ConfirmAll: true})
	if err != nil && !errors.Is(err, importer.ErrNothing) {
		return err
	}
	for _, skip := range result.Skipped {
		w.log.Warn("a tool is left out", "tool", skip.Operation, "reason", skip.Reason)
	}
	var imported yaml.Node
	if err := yaml.Unmarshal(result.Text, &imported); err != nil {
		return err
	}
	for entry := range slices.Chunk(at(&imported, "tools").Content, 2) {
		if !slices.Contains(lacking, at(entry[1], "call", "tool").Value) {
			continue
		}
		text, err := encode(mapping(scalar("tools"), mapping(entry...)))
		if err == nil {
			err = writeNew(filepath.Join(w.Folder, "tools", entry[0].Value+".yaml"), text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeNew(path string, text []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeWhole(path, text)
}

// writeWhole lets no reader see a part of the text.
func writeWhole(path string, text []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
