package store

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// Due returns the ids of up to limit actions that need attention at now, the longest overdue first.
func (r Reader) Due(now time.Time, limit int) ([]string, error) {
	return all(r, value[string], `SELECT id FROM actions WHERE due_at IS NOT NULL AND due_at <= $1
		ORDER BY due_at, seq LIMIT $2`, micros(now), limit)
}

// Postpone sets when a next needs attention, unless a has changed. That is no change of state: it has no event and
// keeps the version.
func (tx *Tx) Postpone(a *action.Action, due time.Time) error {
	return tx.execOne(`UPDATE actions SET due_at = $3 WHERE id = $1 AND version = $2`, a.ID, a.Version, micros(due))
}

// Claim takes the action id if it is still due, by putting it off until the end of the lease. The claim spares other
// nodes the work; what keeps two from both doing it is the version.
func (tx *Tx) Claim(id string, lease time.Duration) (bool, error) {
	n, err := tx.exec(`UPDATE actions SET due_at = $2 WHERE id = $1 AND due_at <= $3`,
		id, micros(tx.Now.Add(lease)), micros(tx.Now))
	return n > 0, err
}

// WakeApproved makes every approved action due now.
func (tx *Tx) WakeApproved() error {
	_, err := tx.exec(`UPDATE actions SET due_at = $1 WHERE due_at IS NOT NULL AND status = 'approved'`, micros(tx.Now))
	return err
}

// NextDue returns when an action next needs attention, or the zero time if none ever does.
func (r Reader) NextDue() (time.Time, error) {
	due, err := all(r, value[int64], `SELECT due_at FROM actions WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1`)
	if len(due) == 0 {
		return time.Time{}, err
	}
	return time.UnixMicro(due[0]).UTC(), nil
}
