package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aval-gateway/aval/internal/importer"
)

type initCommand struct {
	Folder string `arg:"" default:"." help:"Where to write aval.yaml and golden.yaml."`
}

func (c *initCommand) Run(term *terminal) error {
	catalogue, cases := filepath.Join(c.Folder, "aval.yaml"), filepath.Join(c.Folder, "golden.yaml")
	if err := writeNew(catalogue, importer.StarterCatalog); err != nil {
		return err
	}
	if err := writeNew(cases, importer.StarterGolden); err != nil {
		return errors.Join(err, os.Remove(catalogue))
	}
	term.printf("Wrote %s and %s. Next: aval test %s", catalogue, cases, c.Folder)
	return nil
}

// writeNew writes a whole file that was not there, or nothing.
func writeNew(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is already there, and was left as it is\n  hint: name another place, or move it away", path)
	} else if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
