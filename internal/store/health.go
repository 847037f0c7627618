package store

import (
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	sqlitedriver "modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"github.com/aval-gateway/aval/internal/audit"
)

// ErrUnavailable means that the database is out of reach, full or read-only. The store has logged it, once.
var ErrUnavailable = errors.New("the store cannot write")

// probeBytes is more than an ordinary commit needs, so that the last free page of a disk does not pass for recovery.
const probeBytes = 64 << 10

type health struct {
	failure atomic.Pointer[error]
	probing sync.Mutex
}

// Failure returns why the store cannot write, or nil if nothing has failed since it last could. It does no I/O.
func (s *Store) Failure() error {
	if err := s.health.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Writable is Failure, after an attempt to recover. One caller at a time makes the attempt; the others do not wait.
func (s *Store) Writable() error {
	if err := s.Failure(); err == nil || !s.health.probing.TryLock() {
		return err
	}
	defer s.health.probing.Unlock()
	if err := s.write(probe); err != nil {
		return err
	}
	if s.health.failure.Swap(nil) != nil {
		s.log.Info("the store can write again")
	}
	return nil
}

func probe(tx *Tx) error {
	filler := make([]byte, probeBytes)
	rand.Read(filler) // PostgreSQL would compress zeros
	if _, err := tx.exec(`INSERT INTO probes (filler) VALUES ($1)`, filler); err != nil {
		return err
	}
	if _, err := tx.exec(`DELETE FROM probes`); err != nil {
		return err
	}
	// Room in one table says nothing of the log's. The event also explains the gap before it.
	return tx.Append(audit.Event{Kind: audit.StoreRecovered})
}

// fail notes that the store cannot write, and returns the error to pass on.
func (s *Store) fail(cause error) error {
	err := cause
	if !errors.Is(cause, ErrUnavailable) {
		err = fmt.Errorf("%w: %w", ErrUnavailable, cause)
	}
	if s.health.failure.Swap(&err) == nil {
		s.log.Error("nothing will run until the store recovers", "error", err)
	}
	return err
}

// isOutage tells the failure of the database from that of one statement.
func isOutage(err error) bool {
	if _, ours := errors.AsType[*dbError](err); !ours {
		return false
	}
	if lite, ok := errors.AsType[*sqlitedriver.Error](err); ok {
		const primary = 0xff // the rest of the code is detail
		return slices.Contains([]int{
			sqlitecode.SQLITE_BUSY, sqlitecode.SQLITE_READONLY, sqlitecode.SQLITE_IOERR,
			sqlitecode.SQLITE_CORRUPT, sqlitecode.SQLITE_FULL, sqlitecode.SQLITE_CANTOPEN,
		}, lite.Code()&primary)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, read-only, thrown out while idle, resources, shutdown, system.
		return slices.ContainsFunc([]string{"08", "25006", "25P03", "53", "57P", "58"},
			func(class string) bool { return strings.HasPrefix(pg.Code, class) })
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}
