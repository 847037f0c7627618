package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/aval-gateway/aval/internal/action"
)

var (
	// ErrNotSQLite means that the job is for PostgreSQL's own tools.
	ErrNotSQLite = errors.New("the data is in PostgreSQL: use pg_dump, and run `aval restored` after any restore")
	// ErrServed means that a server is running on the data. Stop every node first.
	ErrServed = errors.New("a server is running on this data: stop every node first")
	// ErrRestoring means that a restore is under way. Start once it has finished.
	ErrRestoring = errors.New("this data is being restored")
)

// Snapshot writes the database as it stands to a file that is new or empty. Writers go on meanwhile.
func (s *Store) Snapshot(ctx context.Context, path string) error {
	if s.engine != sqlite {
		return ErrNotSQLite
	}
	_, err := s.db.ExecContext(ctx, `VACUUM INTO $1`, path)
	return withoutValues(err)
}

// CheckFile has SQLite check every page and index.
func (s *Store) CheckFile(ctx context.Context) error {
	finding, err := one(s.Read(ctx), value[string], `PRAGMA integrity_check(1)`)
	if err == nil && finding != "ok" {
		return errors.New("SQLite finds the database damaged") // its finding can quote values
	}
	return err
}

// LockOutServers fails if a server runs on the SQLite data in dir, and keeps any from starting until release.
func LockOutServers(dir string) (release func(), err error) {
	lock := servingLock(dir)
	if ok, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, ErrServed
	}
	return func() { _ = lock.Close() }, nil
}

// servingLock is shared by the servers of a data directory. A process that dies lets go of it.
func servingLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "serve.lock")) }

// servingKey names the advisory lock that does the same on PostgreSQL. Each connection of a server shares it.
const servingKey = `hashtext('aval.serving.' || current_schema())`

// takePlace takes the lock that opts call for, and returns how to let go of it.
func (s *Store) takePlace(ctx context.Context, opts Options) (release func(), err error) {
	switch {
	case opts.Alone && s.engine == postgres:
		tx, err := s.db.BeginTx(ctx, nil)
		if err != nil {
			return nil, withoutValues(err)
		}
		var alone bool
		err = withoutValues(tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock(`+servingKey+`)`).Scan(&alone))
		if err == nil && !alone {
			err = ErrServed
		}
		return func() { _ = tx.Rollback() }, err
	case opts.Alone:
		return LockOutServers(opts.Dir)
	case opts.Serving && s.engine == sqlite && !opts.Scratch:
		lock := servingLock(opts.Dir)
		ok, err := lock.TryRLock()
		if err == nil && !ok {
			err = ErrRestoring
		}
		return func() { _ = lock.Close() }, err
	}
	return nil, nil
}

// HasSQLite reports whether dir holds a database, or what is left of one.
func HasSQLite(dir string) bool {
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if _, err := os.Lstat(filepath.Join(dir, SQLiteFile+suffix)); err == nil {
			return true
		}
	}
	return false
}

// RevokeConversations revokes some of those that are not, on every node at once, and returns how many.
func (tx *Tx) RevokeConversations() (int, error) {
	tx.newEpoch = true
	n, err := tx.exec(`UPDATE conversations SET revoked = 1, expires_at = CASE WHEN expires_at < $1 THEN expires_at ELSE $1 END
		WHERE id IN (SELECT id FROM conversations WHERE revoked = 0 LIMIT 20000)`, micros(tx.Now))
	return int(n), err
}

// EndSessions ends every login and one-time link: one that was used up after a backup must not work again.
func (tx *Tx) EndSessions() error {
	tx.newEpoch = true
	_, noAccesses := tx.exec(`DELETE FROM accesses`)
	_, noPasses := tx.exec(`DELETE FROM passes`)
	return errors.Join(noAccesses, noPasses)
}

// OpenAsOf returns some of the open actions that last changed no later than the event numbered seq.
func (r Reader) OpenAsOf(seq int64) ([]*action.Action, error) {
	return r.actions(`WHERE is_open = 1 AND seq + 0 <= $1 LIMIT $2`, seq, SweepSize)
}
