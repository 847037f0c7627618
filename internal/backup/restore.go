package backup

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
)

// A Source is what a restore starts from.
type Source struct {
	Backup string
	Keys   string // a copy of the keyring; by default, the one in the data directory
	// BrokenLog takes a backup whose log does not verify. It then goes on not verifying.
	BrokenLog bool
}

// A Result is what a restore made.
type Result struct {
	TakenAt time.Time
	*gate.Restoration
}

// Restore makes the data in dir from a backup, which it checks first. It never replaces a database or a keyring. If it
// fails, or is killed, dir has no database.
func Restore(ctx context.Context, by *auth.Caller, from Source, dir string, now func() time.Time) (*Result, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	release, err := store.LockOutServers(dir)
	if err != nil {
		return nil, err
	}
	defer release()
	if store.HasSQLite(dir) {
		return nil, fmt.Errorf("%s has data already: restore into a new directory, or move %s* out of this one", dir, store.SQLiteFile)
	}
	work, err := os.MkdirTemp(dir, ".restore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)

	result := new(Result)
	if result.TakenAt, err = unpack(from.Backup, filepath.Join(work, store.SQLiteFile)); err != nil {
		return nil, err
	}
	keys, err := fetchKeys(from.Keys, dir, work)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(ctx, store.Options{Dir: work, Existing: true, Now: now})
	if err != nil {
		return nil, fmt.Errorf("the backup does not open with %s: %s", keys, strings.ReplaceAll(err.Error(), work, "that file"))
	}
	result.Restoration, err = makeSafe(ctx, s, by, from.BrokenLog)
	if err = errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	if store.HasSQLite(dir) {
		return nil, fmt.Errorf("a database appeared in %s during the restore", dir)
	}
	for _, name := range []string{keyring.FileName, store.SQLiteFile} {
		if err := move(filepath.Join(work, name), filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func unpack(backup, to string) (takenAt time.Time, err error) {
	in, err := os.Open(backup)
	if err != nil {
		return takenAt, err
	}
	defer in.Close()
	packed, err := gzip.NewReader(in)
	if err != nil || packed.Comment != mark {
		return takenAt, fmt.Errorf("%s is not a file that `aval backup` wrote", backup)
	}
	return packed.ModTime, create(to, func(out io.Writer) error {
		_, err := io.Copy(out, packed)
		if _, onDisk := errors.AsType[*fs.PathError](err); err != nil && !onDisk {
			return fmt.Errorf("%s is damaged or cut short: %w", backup, err)
		}
		return err
	})
}

// fetchKeys copies the keyring to restore with into work, and returns where it came from.
func fetchKeys(given, dir, work string) (string, error) {
	own := filepath.Join(dir, keyring.FileName)
	path := cmp.Or(given, own)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, keyring.FileName)
	}
	if _, err := os.Stat(path); err != nil {
		return path, fmt.Errorf("a backup does not hold the keyring, and there is none at %s\n  hint: name your copy of it with --keys", path)
	}
	if err := copyFile(path, filepath.Join(work, keyring.FileName)); err != nil {
		return path, err
	}
	ring, err := keyring.Open(work)
	if err != nil {
		return path, fmt.Errorf("%s is not a keyring that this Aval can read", path)
	}
	if _, err := os.Lstat(own); err == nil && !ring.Extends(own) {
		return path, fmt.Errorf("%s has keys that %s lacks: leave out --keys, or restore into a new directory", own, path)
	}
	return path, nil
}

func makeSafe(ctx context.Context, s *store.Store, by *auth.Caller, brokenLog bool) (*gate.Restoration, error) {
	if err := s.CheckFile(ctx); err != nil {
		return nil, err
	}
	verdict, err := evidence.New(s).Verify(ctx, by)
	if err != nil {
		return nil, err
	}
	if !verdict.Intact && !brokenLog {
		return nil, fmt.Errorf("the backup's log is not intact: %w\n  hint: use an earlier backup, or --accept-broken-log", verdict.Fault)
	}
	done, err := gate.New(gate.Options{Store: s}).Restored(ctx, by)
	if err != nil {
		return nil, err
	}
	return done, s.Scrub(ctx) // which leaves everything in the one file that is moved
}
