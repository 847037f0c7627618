package sources

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxAttachment = 10 << 20
	maxSheets     = 100_000
)

var extensions = []string{".md", ".markdown", ".txt"}

// A folder is a directory that no path or link leads out of.
type folder struct{ *os.Root }

func openFolder(dir string) (folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return folder{}, fmt.Errorf("opening the folder of sheets: %w", err)
	}
	return folder{root}, nil
}

// IsName reports whether a sheet can have this name.
func IsName(name string) bool {
	return isVisible(name) && slices.Contains(extensions, strings.ToLower(path.Ext(name))) &&
		!strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r == '\\' })
}

// A stamp tells cheaply that a file has changed. That of a missing file has only the path.
type stamp struct {
	path          string // as the disk spells it
	size, changed int64
}

func (s stamp) found() bool { return s.changed != 0 || s.size != 0 }

// stamp finds a regular file, whichever way the accents in its name are encoded.
func (f folder) stamp(file string) stamp {
	for _, spelt := range []string{file, norm.NFD.String(file)} {
		if info, err := f.Stat(spelt); err == nil && info.Mode().IsRegular() {
			return stamp{spelt, info.Size(), info.ModTime().UnixNano()}
		}
	}
	return stamp{path: file}
}

func (f folder) stillHolds(s *Sheet) bool {
	return s != nil && !slices.ContainsFunc(s.stamps, func(was stamp) bool { return f.stamp(was.path) != was })
}

// read returns at most one byte more than limit.
func (f folder) read(at stamp, limit int64) ([]byte, error) {
	if !at.found() {
		return nil, fs.ErrNotExist
	}
	file, err := f.Open(at.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// load reads a sheet, or returns nil if there is none by that name.
func (f folder) load(name string) *Sheet {
	at := f.stamp(name)
	if !IsName(name) || !at.found() {
		return nil
	}
	data, err := f.read(at, MaxSheet)
	s := f.build(name, data)
	if err != nil {
		s.refuse("the file cannot be read", "check its permissions")
		at.size = -1 // so that it is tried again
	}
	s.stamps = append(s.stamps, at)
	return s
}

// build makes the sheet that a file with this data would be.
func (f folder) build(name string, data []byte) *Sheet {
	s := parse(name, data)
	sum := sha256.New()
	sum.Write([]byte(s.Text))
	for i := range s.Attachments {
		a := &s.Attachments[i]
		at := f.stamp(a.File)
		content, err := f.read(at, maxAttachment)
		if err != nil || len(content) > maxAttachment {
			s.refuse(fmt.Sprintf("the attachment %q is missing, or larger than 10 MiB", a.File), "its path starts at the folder of sheets")
		}
		a.Digest, a.Size, s.stamps = digestOf(content), len(content), append(s.stamps, at)
		sum.Write([]byte("\x00" + a.Digest))
	}
	s.Digest, s.terms = hex.EncodeToString(sum.Sum(nil)), termsOf(s)
	return s
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// changes returns the names of the sheets that are not as known has them: new, edited or gone.
func (f folder) changes(known map[string]*Sheet) (names []string, err error) {
	seen := make(map[string]bool, len(known))
	err = fs.WalkDir(f.FS(), ".", func(file string, entry fs.DirEntry, err error) error {
		switch name := norm.NFC.String(file); {
		case err != nil:
			return fmt.Errorf("listing the folder of sheets: %w", err)
		case entry.IsDir() && file != "." && !isVisible(file):
			return fs.SkipDir
		case len(seen) > maxSheets:
			return errors.New("the folder holds more than 100,000 sheets")
		case !entry.IsDir() && IsName(name):
			if seen[name] = true; !f.stillHolds(known[name]) {
				names = append(names, name)
			}
		}
		return nil
	})
	for name := range known {
		if !seen[name] {
			names = append(names, name)
		}
	}
	return names, err
}

// write replaces a file in one step, so that no reader sees half of it.
func (f folder) write(name, text string) error {
	file := f.stamp(name).path
	if err := f.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	partial := path.Join(path.Dir(file), "."+rand.Text())
	out, err := f.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
		err = f.Rename(partial, file)
	}
	if err != nil {
		_ = f.Remove(partial)
	}
	return err
}
