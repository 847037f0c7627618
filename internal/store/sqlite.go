package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"github.com/aval-gateway/aval/internal/keyring"
)

// SQLiteFile is the name of the database in the data directory.
const SQLiteFile = "aval.db"

var sqlite = &engine{
	dialect: goose.DialectSQLite3,
	open:    openSQLite,
	lock:    lockSQLite,
	// The driver spends a goroutine on each statement that can be cancelled. busy_timeout bounds the only wait.
	bound:       func(context.Context) (context.Context, context.CancelFunc) { return context.Background(), func() {} },
	sequenceKey: "INTEGER PRIMARY KEY",
	begin:       "BEGIN IMMEDIATE",
	maxChanges:  maxBatch,
}

func openSQLite(opts Options) (*sql.DB, error) {
	settings := url.Values{"_pragma": {
		"busy_timeout(10000)",
		"synchronous(FULL)", // with less, a power cut can undo a commit that was acknowledged
		"fullfsync(1)",      // the same, on macOS
		"secure_delete(1)",  // what is deleted is overwritten
		"temp_store(MEMORY)",
		"cache_size(-1000)", // KiB for each connection. A reader's cache is dropped at every commit anyway.
		"foreign_keys(1)",
	}}
	path := "/" + rand.Text()
	if opts.Scratch {
		settings.Set("vfs", "memdb")
	} else {
		settings.Add("_pragma", "journal_mode(WAL)")
		err := checkDirectory(opts)
		if err != nil {
			return nil, err
		}
		if path, err = createPrivate(opts.Dir); err != nil {
			return nil, fmt.Errorf("data directory: %w", err)
		}
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, err
	}
	const connections = 6 // the writer's and the readers'
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

// checkDirectory refuses to start a new database where another was meant.
func checkDirectory(opts Options) error {
	// The keyring is looked for first: a process that is making both makes it last.
	_, noKeyring := keyring.Open(opts.Dir)
	switch _, err := os.Stat(filepath.Join(opts.Dir, SQLiteFile)); {
	case !os.IsNotExist(err):
		return nil
	case noKeyring == nil:
		return fmt.Errorf("%s has a keyring but no %s: if its data is in PostgreSQL, pass --database", opts.Dir, SQLiteFile)
	case opts.Existing:
		return fmt.Errorf("there is no data in %s: pass the --data that `aval serve` has", opts.Dir)
	}
	return nil
}

// createPrivate makes the database file before SQLite does, which gives its journal files the same permissions. It
// returns the file's path as a URL has it.
func createPrivate(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, SQLiteFile))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// Only a new file is opened: closing one that this process has open in SQLite would drop its locks.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	} else if os.IsExist(err) {
		err = nil
	}
	return "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), err
}

func lockSQLite(ctx context.Context, _ *sql.DB, opts Options) (func(), error) {
	if opts.Scratch {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(opts.Dir, SQLiteFile+".lock"))
	_, err := lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Close() }, err
}
