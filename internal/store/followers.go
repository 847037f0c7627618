package store

import (
	"errors"
	"time"
)

// A Follower is something that works through the log, or the notices, in order. Its place outlives a restart.
type Follower struct {
	Name     string
	Version  int64 // 0 until it is stored
	Seq      int64 // of the last event that it is done with
	Failures int   // in a row, at the next one
	DueAt    time.Time
}

// Follower returns the follower of this name, or a new one.
func (r Reader) Follower(name string) (Follower, error) {
	f, err := one(r, func(row scanner) (f Follower, err error) {
		var due int64
		err = row.Scan(&f.Version, &f.Seq, &f.Failures, &due)
		f.DueAt = time.UnixMicro(due).UTC()
		return f, err
	}, `SELECT version, seq, failures, due_at FROM followers WHERE name = $1`, name)
	if f.Name = name; errors.Is(err, ErrNotFound) {
		err = nil
	}
	return f, err
}

// SaveFollower stores f's new place. It fails with ErrChanged if another node came first.
func (tx *Tx) SaveFollower(f *Follower) error {
	f.Version++
	return tx.execOne(`INSERT INTO followers (name, version, seq, failures, due_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (name) DO UPDATE SET version = $2, seq = $3, failures = $4, due_at = $5 WHERE followers.version + 1 = $2`,
		f.Name, f.Version, f.Seq, f.Failures, micros(f.DueAt).Int64)
}
