package store

import (
	"errors"
	"time"
)

// PersonByHandle returns the person who was added under a handle, unless that has been freed.
func (r Reader) PersonByHandle(handle string) (*Principal, error) { return r.principalBySecret(handle) }

// FreeHandle lets a new principal take the handle of this one.
func (tx *Tx) FreeHandle(id string) error {
	return tx.execOne(`UPDATE principals SET digest = id WHERE id = $1`, id)
}

// Password returns the hash of a person's password, or "" if they have none.
func (r Reader) Password(id string) (string, error) {
	hash, err := one(r, value[string], `SELECT hash FROM passwords WHERE principal_id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return hash, err
}

// SetPassword replaces a person's password, by none if hash is "", and ends all their sessions and links.
func (tx *Tx) SetPassword(id, hash string) error {
	if _, err := tx.exec(`DELETE FROM accesses WHERE principal_id = $1`, id); err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO passwords (principal_id, hash) VALUES ($1, $2)
		ON CONFLICT (principal_id) DO UPDATE SET hash = $2`, id, hash)
}

// AddAccess stores a session or a link, and drops those that have expired.
func (tx *Tx) AddAccess(digest, principalID string, life time.Duration) error {
	if _, err := tx.exec(`DELETE FROM accesses WHERE expires_at <= $1`, micros(tx.Now)); err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO accesses (digest, principal_id, expires_at) VALUES ($1, $2, $3)`,
		digest, principalID, micros(tx.Now.Add(life)))
}

// AccessHolder returns the id of the principal whose session or link this is, while it lasts.
func (r Reader) AccessHolder(digest string) (string, error) {
	return one(r, value[string], `SELECT principal_id FROM accesses WHERE digest = $1 AND expires_at > $2`, digest, micros(r.store.Now()))
}

// DropAccess ends a session or a link.
func (tx *Tx) DropAccess(digest string) error {
	_, err := tx.exec(`DELETE FROM accesses WHERE digest = $1`, digest)
	return err
}

// LoginAttempts returns how many attempts stand against a counter.
func (r Reader) LoginAttempts(counter string) (int, error) {
	return one(r, value[int], `SELECT COALESCE(MAX(attempts), 0) FROM login_attempts WHERE counter = $1 AND expires_at > $2`,
		counter, micros(r.store.Now()))
}

// CountLogin adds n, which may be negative, to a counter. The counter is forgotten a window after its first attempt.
func (tx *Tx) CountLogin(counter string, n int, window time.Duration) error {
	if _, err := tx.exec(`DELETE FROM login_attempts WHERE expires_at <= $1 OR attempts <= 0`, micros(tx.Now)); err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO login_attempts (counter, attempts, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (counter) DO UPDATE SET attempts = login_attempts.attempts + $2`, counter, n, micros(tx.Now.Add(window)))
}
