package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// maxBatch is the most writes that share one commit.
const maxBatch = 512

type write struct {
	change func(*Tx) error
	err    error
	done   chan struct{}
}

// Write runs change with the head of the log locked, and returns once all that it did is on disk, or undone. Changes
// run one at a time across all nodes, so change must be quick and do no I/O but through tx.
//
// It takes no context, since a caller who left early would not know the outcome. An error that does not come from
// change leaves the outcome open: a commit can succeed and its acknowledgement be lost.
func (s *Store) Write(change func(tx *Tx) error) error {
	if err := s.Writable(); err != nil {
		return err
	}
	return s.write(change)
}

func (s *Store) write(change func(*Tx) error) error {
	if s.intercept == nil {
		return s.enqueue(change)
	}
	err := s.intercept(change, s.enqueue)
	if errors.Is(err, ErrUnavailable) {
		return s.fail(err)
	}
	return err
}

func (s *Store) enqueue(change func(*Tx) error) error {
	w := &write{change: change, done: make(chan struct{})}
	s.closing.RLock()
	if s.closed {
		s.closing.RUnlock()
		return ErrClosed
	}
	s.writes <- w
	s.closing.RUnlock()
	<-w.done
	return w.err
}

// The writer gathers whatever is waiting into one commit. It has no timer: the batch grows while the disk is busy.
type writer struct {
	store    *Store
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	batch    []*write
	events   []any // the room that each transaction uses for its own
}

func (w *writer) run() {
	defer w.release(false)
	for first := range w.store.writes {
		w.batch = append(w.batch[:0], first)
		err := w.commit()
		if err != nil {
			err = w.store.fail(err)
			w.release(true)
			// Those in the queue would each wait as long again, to learn the same.
			for len(w.batch) < maxBatch && w.gather() {
				continue
			}
		}
		for _, write := range w.batch {
			if err != nil {
				write.err = err // also in place of a refusal, which may rest on a neighbour's lost change
			}
			close(write.done)
		}
		clear(w.batch)
	}
}

// gather adds a waiting write to the batch, if there is one.
func (w *writer) gather() bool {
	select {
	case next, ok := <-w.store.writes:
		if ok {
			w.batch = append(w.batch, next)
		}
		return ok
	default:
		return false
	}
}

func (w *writer) commit() error {
	ctx, cancel := w.store.engine.bound(context.Background())
	defer cancel()
	runtime.Gosched() // requests that are ready to run can still join this batch
	began := time.Now()
	tx, err := w.begin(ctx)
	if err != nil {
		return err
	}
	for i := 0; i < len(w.batch); i++ { //nolint:intrange // the batch grows as it goes
		if w.batch[i].err, err = tx.apply(w.batch[i].change); err != nil {
			return err
		}
		if len(w.batch) < maxBatch && tx.savepoints < w.store.engine.maxChanges {
			w.gather()
		}
	}
	w.events = tx.events
	if err = tx.commit(); err == nil && w.store.committed != nil {
		w.store.committed(tx.appended, began)
	}
	return err
}

func (w *writer) begin(ctx context.Context) (*Tx, error) {
	reused := w.conn != nil
	err := w.connect(ctx)
	if err == nil {
		err = w.control(ctx, w.store.engine.begin)
	}
	if err != nil && reused && w.store.engine == postgres {
		// The server may have closed the connection while it was idle. Nothing has been done on it yet.
		w.release(true)
		return w.begin(ctx)
	}
	if err != nil {
		return nil, err
	}
	tx := &Tx{writer: w, undoable: true} // no change is under way yet
	tx.events = w.events[:0]
	tx.Reader = Reader{store: w.store, ctx: ctx, tx: tx}
	tx.head, err = one(tx.Reader, scanHead, selectHead+w.store.engine.lockHead)
	if err != nil {
		return nil, fmt.Errorf("locking the log: %w", err)
	}
	return tx, nil
}

func (w *writer) connect(ctx context.Context) (err error) {
	if w.conn == nil {
		w.prepared = map[string]*sql.Stmt{}
		w.conn, err = w.store.db.Conn(ctx)
	}
	return withoutValues(err)
}

// control runs a statement that starts or ends a transaction or a savepoint.
func (w *writer) control(ctx context.Context, statement string) error {
	if w.store.engine == postgres { // it prepares no text of several statements
		_, err := w.conn.ExecContext(ctx, statement)
		return withoutValues(err)
	}
	stmt, err := w.prepare(ctx, statement)
	if err == nil {
		_, err = stmt.ExecContext(ctx)
	}
	return withoutValues(err)
}

func (w *writer) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := w.prepared[query]; ok {
		return stmt, nil
	}
	stmt, err := w.conn.PrepareContext(ctx, query)
	if err == nil {
		w.prepared[query] = stmt
	}
	return stmt, err
}

// release gives up the connection. A broken one is closed, which rolls back whatever state it was left in.
func (w *writer) release(broken bool) {
	if w.conn == nil {
		return
	}
	for _, stmt := range w.prepared {
		_ = stmt.Close()
	}
	if broken {
		_ = w.conn.Raw(func(any) error { return driver.ErrBadConn })
	}
	_ = w.conn.Close()
	w.conn = nil
}
