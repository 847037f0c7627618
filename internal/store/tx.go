package store

import (
	"database/sql"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
)

// A Tx is one change's view of the write transaction. It is valid until the change returns.
type Tx struct {
	Reader
	// Now is the time of the change, read after the lock was granted.
	Now time.Time

	writer *writer
	inBatch
	savepoints int
	undoable   bool // the change under way has its savepoint
}

// inBatch is what a transaction holds in memory until it commits. Its slices only grow, so a copy is a savepoint.
type inBatch struct {
	head     audit.Head
	events   []any         // the columns of the rows to insert
	appended []audit.Event // the same, if the store is to tell of them
	touched  []string      // what watchers are to be told of
	newEpoch bool
}

// apply runs one change. If that fails it is undone alone; only a broken transaction fails its neighbours too.
func (tx *Tx) apply(change func(*Tx) error) (refused, broken error) {
	before := tx.inBatch
	tx.Now, tx.undoable = tx.store.Now().UTC().Truncate(time.Microsecond), false
	if refused = change(tx); refused != nil {
		tx.inBatch = before
	}
	switch {
	case isOutage(refused):
		broken = refused
	case !tx.undoable:
	case refused != nil:
		broken = tx.writer.control(tx.ctx, "ROLLBACK TO change; RELEASE change")
	default:
		broken = tx.writer.control(tx.ctx, "RELEASE change")
	}
	return refused, broken
}

// prepare returns a statement for the change under way. A change that only appends events never gets here, and so
// costs no savepoint.
func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if !tx.undoable {
		if err := tx.writer.control(tx.ctx, "SAVEPOINT change"); err != nil {
			return nil, err
		}
		tx.undoable = true
		tx.savepoints++
	}
	return tx.writer.prepare(tx.ctx, query)
}

// exec returns the number of rows changed.
func (tx *Tx) exec(query string, args ...any) (int64, error) {
	stmt, err := tx.prepare(query)
	if err != nil {
		return 0, withoutValues(err)
	}
	result, err := stmt.ExecContext(tx.ctx, args...)
	if err != nil {
		return 0, withoutValues(err)
	}
	n, err := result.RowsAffected()
	return n, withoutValues(err)
}

// execOne is exec for a statement that must change a row. If it changes none the error is ErrChanged.
func (tx *Tx) execOne(query string, args ...any) error {
	n, err := tx.exec(query, args...)
	if err == nil && n == 0 {
		return ErrChanged
	}
	return err
}

func (tx *Tx) commit() error {
	tx.undoable = true // what follows stands or falls with the whole batch
	if len(tx.events) > 0 || tx.newEpoch {
		if err := tx.insertEvents(); err != nil {
			return err
		}
		err := tx.execOne(`UPDATE head SET seq = $1, hash = $2, epoch = epoch + $3`,
			tx.head.Seq, tx.head.Hash[:], flag(tx.newEpoch))
		if err != nil {
			return err
		}
	}
	if err := tx.writer.control(tx.ctx, "COMMIT"); err != nil {
		return err
	}
	tx.store.seq.Store(tx.head.Seq)
	tx.store.watchers.notify(tx.touched...)
	return nil
}
