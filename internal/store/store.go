// Package store keeps actions, conversations, keys and the audit log, in SQL that serves SQLite and PostgreSQL alike.
// It keeps the promise "no record, no action": a change and the event that describes it are one transaction, and
// [Store.Write] returns only once that is on disk.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/keyring"
)

var (
	// ErrNotFound means that there is no such row.
	ErrNotFound = errors.New("not found")
	// ErrChanged means that someone else changed the row first. Read it again.
	ErrChanged = errors.New("changed since it was read")
	// ErrClosed means that the store takes no more writes.
	ErrClosed = errors.New("the store is closed")
)

// Options say where the data is.
type Options struct {
	Dir      string           // holds the keyring, and the database unless there is a URL
	Database string           // a postgres:// URL, or "" for SQLite
	Now      func() time.Time // time.Now by default
	// Existing refuses to make a new store, so that a mistyped directory is not taken for an empty one.
	Existing bool
	// Scratch is for trials: the database is in memory, the keys are made up, and both are lost on Close.
	Scratch bool
	// Serving marks the store of a server. Alone refuses to open while there is one, and keeps any from starting.
	Serving, Alone bool
	// Log is told when the store can no longer write, and when it can again.
	Log *slog.Logger
	// Committed is told of each transaction that is on disk, on the writer's goroutine.
	Committed func(events []audit.Event, began time.Time)
	// Intercept is for trials: it stands between every change and the database, to delay or fail it. An error that is
	// ErrUnavailable counts as an outage.
	Intercept func(change func(*Tx) error, write func(func(*Tx) error) error) error
}

// A Store is safe for concurrent use, also by several processes.
type Store struct {
	Keys *keyring.Ring
	Now  func() time.Time

	scratch   bool
	leave     func() // lets go of the lock for Serving or Alone
	engine    *engine
	db        *sql.DB
	prepared  sync.Map // of the readers: query → *sql.Stmt
	committed func([]audit.Event, time.Time)

	writes   chan *write
	closing  sync.RWMutex // held to send on writes
	closed   bool
	quit     chan struct{}
	workers  sync.WaitGroup
	seq      atomic.Int64
	current  epochPoll
	watchers watchers

	log       *slog.Logger
	health    health
	intercept func(change func(*Tx) error, write func(func(*Tx) error) error) error
}

// Open opens the store, creating or migrating it as needed.
func Open(ctx context.Context, opts Options) (*Store, error) {
	s := &Store{Now: opts.Now, engine: sqlite, writes: make(chan *write, maxBatch), quit: make(chan struct{})}
	s.log, s.intercept = cmp.Or(opts.Log, slog.New(slog.DiscardHandler)), opts.Intercept
	s.scratch = opts.Scratch
	s.committed = opts.Committed
	if s.Now == nil {
		s.Now = time.Now
	}
	if opts.Database != "" {
		s.engine = postgres
	}
	var err error
	if s.db, err = s.engine.open(opts); err != nil {
		return nil, err
	}
	if err := s.setUp(ctx, opts); err != nil {
		return nil, errors.Join(err, s.closeDB())
	}
	s.workers.Go((&writer{store: s}).run)
	opened := s.Seq()
	s.workers.Go(func() { s.followOthers(opened) })
	return s, nil
}

// setUp holds a lock throughout, since nodes and commands can start together.
func (s *Store) setUp(ctx context.Context, opts Options) (err error) {
	if s.leave, err = s.takePlace(ctx, opts); err != nil {
		return err
	}
	unlock, err := s.engine.lock(ctx, s.db, opts)
	if err != nil {
		return fmt.Errorf("opening the database: %w", err)
	}
	defer unlock()
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := s.openKeyring(ctx, opts); err != nil {
		return err
	}
	if err := s.FollowKeys(ctx); err != nil {
		return err
	}
	head, err := s.Read(ctx).Head()
	s.seq.Store(head.Seq)
	return err
}

// Seq returns the number of a recent event. All up to it are committed; later ones may be.
func (s *Store) Seq() int64 { return s.seq.Load() }

// Close finishes the writes that were handed in, and closes the database.
func (s *Store) Close() error {
	s.closing.Lock()
	if !s.closed {
		s.closed = true
		close(s.writes)
		close(s.quit)
	}
	s.closing.Unlock()
	s.workers.Wait()
	return s.closeDB()
}

func (s *Store) closeDB() error {
	if s.leave != nil {
		s.leave()
	}
	return s.db.Close()
}
