package store

import "time"

// A Pass opens the page of one action. It is a one-time link or a session: the prefix of its secret says which.
type Pass struct {
	Action    string
	ExpiresAt time.Time
}

// AddPass stores a pass, to be found by the digest of its secret, and forgets those that have expired.
func (tx *Tx) AddPass(digest string, p Pass) error {
	if _, err := tx.exec(`DELETE FROM passes WHERE expires_at <= $1`, micros(tx.Now)); err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO passes (digest, action_id, expires_at) VALUES ($1, $2, $3)`,
		digest, p.Action, micros(p.ExpiresAt))
}

// DeletePass ends a pass.
func (tx *Tx) DeletePass(digest string) error {
	return tx.execOne(`DELETE FROM passes WHERE digest = $1`, digest)
}

// PassAction returns the id of the action that a pass opens at now.
func (r Reader) PassAction(digest string, now time.Time) (string, error) {
	return one(r, value[string], `SELECT action_id FROM passes WHERE digest = $1 AND expires_at > $2`, digest, micros(now))
}
