package store

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// Count adds one to a counter, and returns its new value. It starts again from zero a window after its first count.
func (tx *Tx) Count(name string, window time.Duration) (int, error) {
	return one(tx.Reader, value[int], `INSERT INTO counters (name, n, ends_at) VALUES ($1, 1, $3)
		ON CONFLICT (name) DO UPDATE SET
			n = CASE WHEN counters.ends_at > $2 THEN counters.n + 1 ELSE 1 END,
			ends_at = CASE WHEN counters.ends_at > $2 THEN counters.ends_at ELSE $3 END
		RETURNING n`, name, micros(tx.Now), micros(tx.Now.Add(window)))
}

// CountOpen returns how many open actions the user with this pseudonym has.
func (r Reader) CountOpen(user string) (int, error) {
	return one(r, value[int], `SELECT count(*) FROM actions WHERE user_ref = $1 AND is_open = 1`, user)
}

// CountOpenAnonymous returns how many open actions a tenant's anonymous visitors have between them.
func (r Reader) CountOpenAnonymous(tenant string) (int, error) {
	return one(r, value[int], `SELECT count(*) FROM actions WHERE tenant = $1 AND anonymous = 1 AND is_open = 1`, tenant)
}

// CountOpenIn returns how many actions have an open status.
func (r Reader) CountOpenIn(status action.Status) (int, error) {
	return one(r, value[int], `SELECT count(*) FROM actions WHERE is_open = 1 AND status = $1`, string(status))
}

// ForgetLapsed deletes the counters, uses of limits and calls to runners whose time is over.
func (tx *Tx) ForgetLapsed() error {
	for _, statement := range []string{
		`DELETE FROM counters WHERE ends_at <= $1`,
		`DELETE FROM uses WHERE meter IN (SELECT meter FROM totals WHERE ends_at <= $1)`,
		`DELETE FROM totals WHERE ends_at <= $1`,
		// An offer stays a while, for the node that made it to take back.
		`DELETE FROM runner_calls WHERE ends_at + 300000000 <= $1`,
	} {
		if _, err := tx.exec(statement, micros(tx.Now)); err != nil {
			return err
		}
	}
	return nil
}
