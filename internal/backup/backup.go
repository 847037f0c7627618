// Package backup copies a SQLite store to one file, and makes a store from such a file. It keeps the promise that a
// restore runs nothing again: the restored data appears under its name only once the gate has made it safe.
//
// A backup is the database, compressed with gzip, whose checksum finds any damage. It does not hold the keyring, so
// whoever gets hold of one can neither read payloads nor sign grants.
package backup

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
)

// mark is the gzip comment by which a backup is known.
const mark = "Aval backup: use aval restore"

// Write copies s, whose data directory is dir, to a new file. Servers go on meanwhile.
func Write(ctx context.Context, s *store.Store, by *auth.Caller, dir, path string) error {
	// The plain copy stays in the data directory, which is private; the destination may be a slow or shared disk.
	work, err := os.MkdirTemp(dir, ".backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	return create(path, func(out io.Writer) error {
		snapshot := filepath.Join(work, store.SQLiteFile)
		if err := os.WriteFile(snapshot, nil, 0o600); err != nil {
			return err
		}
		// A backup holds the whole log, so it is a reading of it.
		if err := s.Append(by.Event(ctx, audit.BackedUp)); err != nil {
			return err
		}
		if err := s.Snapshot(ctx, snapshot); err != nil {
			return err
		}
		packed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
		packed.Comment, packed.ModTime = mark, s.Now()
		return errors.Join(copyFrom(snapshot, packed), packed.Close())
	})
}

// CopyKeys copies the keyring of a data directory to a file. It replaces only an earlier copy of the same keyring.
func CopyKeys(s *store.Store, dir, path string) error {
	if _, err := os.Lstat(path); err == nil && !s.Keys.Extends(path) {
		return fmt.Errorf("%s exists, and is not an earlier copy of this keyring", path)
	}
	return copyFile(filepath.Join(dir, keyring.FileName), path)
}

func copyFile(from, to string) error {
	return replace(to, func(out io.Writer) error { return copyFrom(from, out) })
}

func copyFrom(path string, out io.Writer) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(out, in)
	return err
}

// create is replace for a file that must not exist yet.
func create(path string, fill func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: name a new file", path)
	}
	return replace(path, fill)
}

// replace writes a private file, which has its name only once it is whole and on disk.
func replace(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".part-")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return move(file.Name(), path)
}

func move(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return keyring.SyncDir(filepath.Dir(to))
}
