package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Sources are a catalogue's files as written, with no ${VARIABLE} filled in.
type Sources struct {
	Main  string            `json:"main"`
	Files map[string][]byte `json:"files"` // by slash-separated path from the main file's folder
}

// digest is the same however an editor or git encodes the files, and whatever the main one is called.
func (s Sources) digest() string {
	hash := sha256.New()
	add := func(name string, data []byte) {
		text := yamlfile.Clean(data)
		hash.Write(fmt.Appendf(nil, "%q %d\n", name, len(text)))
		hash.Write(text)
	}
	add("", s.Files[s.Main])
	for _, name := range sortedKeys(s.Files) {
		if name != s.Main {
			add(name, s.Files[name])
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// A fileSource has files by slash-separated path from the main file's folder.
type fileSource interface {
	read(name string) ([]byte, error)
	glob(pattern string) []string
	display(name string) string // the name by which problems call a file
}

func (s Sources) display(name string) string { return name }

func (s Sources) read(name string) ([]byte, error) {
	data, ok := s.Files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

func (s Sources) glob(pattern string) []string {
	return slices.DeleteFunc(sortedKeys(s.Files), func(name string) bool {
		above := strings.Count(name, "../") > strings.Count(pattern, "../") // on disk, * never matches ..
		return above || !doublestar.MatchUnvalidated(pattern, name)
	})
}

// A folder on disk holds the main file.
type folder string

func (f folder) display(name string) string {
	return filepath.Join(string(f), filepath.FromSlash(name))
}

func (f folder) read(name string) ([]byte, error) {
	file, err := os.Open(f.display(name))
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, yamlfile.MaxSize+1))
}

func (f folder) glob(pattern string) []string {
	base, rest := doublestar.SplitPattern(pattern)
	names, _ := doublestar.Glob(os.DirFS(f.display(base)), rest, // a bad pattern matches nothing, which is reported
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	for i, name := range names {
		names[i] = path.Join(base, name)
	}
	slices.Sort(names)
	return names
}
