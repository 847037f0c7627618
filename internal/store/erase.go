package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"time"
)

// ConversationsOf returns all those of the user with this pseudonym, live or not.
func (r Reader) ConversationsOf(user string) ([]*Conversation, error) {
	return all(r, r.store.scanConversation, selectConversations+`WHERE user_ref = $1 ORDER BY id`, user)
}

// ErasePayloads deletes those of some of a user's finished actions, and returns how many.
func (tx *Tx) ErasePayloads(tenant, user string) (int, error) {
	return tx.deletePayloads(`user_ref = $1 AND tenant = $2`, user, tenant)
}

// ErrNotScrubbed means that a long reader, such as a backup, kept deleted bytes in SQLite's files. Try again.
var ErrNotScrubbed = errors.New("the database was busy, so what was deleted is still in its files")

// Scrub makes what was deleted leave SQLite's files: it writes the overwritten pages back, and empties the
// write-ahead log that has their earlier versions. PostgreSQL reuses the space when it sees fit.
func (s *Store) Scrub(ctx context.Context) error {
	if s.engine != sqlite || s.scratch {
		return nil
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return withoutValues(err)
	}
	// Writers wait while a checkpoint waits for readers, so this connection gives up soon. It is not used again.
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }()
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout(100)`); err != nil {
		return withoutValues(err)
	}
	for range 50 {
		var busy, frames, moved int
		if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil || busy == 0 {
			return withoutValues(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
	return ErrNotScrubbed
}
