package store

import (
	"strconv"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// Changes selects actions by their latest event.
type Changes struct {
	Users   []string  // pseudonyms; none for all
	Tenants []string  // none for all
	After   int64     // the number of an event
	Since   time.Time // leaves out those that ended earlier
	Limit   int
}

// Changed returns actions in the order of their latest events. Events commit in the order of their numbers, so no
// change can turn up later with a lower number than one returned.
func (r Reader) Changed(q Changes) ([]*action.Action, error) {
	where := `WHERE seq > $1 AND (is_open = 1 OR updated_at >= $2)`
	args := []any{q.After, q.Since.UnixMicro(), q.Limit}
	among := func(column string, values []string) {
		var marks []string
		for _, v := range values {
			args = append(args, v)
			marks = append(marks, "$"+strconv.Itoa(len(args)))
		}
		if marks != nil {
			where += " AND " + column + " IN (" + strings.Join(marks, ", ") + ")"
		}
	}
	among("user_ref", q.Users)
	among("tenant", q.Tenants)
	return r.actions(where+` ORDER BY seq LIMIT $3`, args...)
}

// QuietUntil returns the number of an event up to which every action ended before since. It spares Changed a walk
// through all history.
func (r Reader) QuietUntil(since time.Time) (int64, error) {
	return one(r, value[int64], `SELECT MIN(seq) FROM (
		SELECT COALESCE((SELECT seq FROM actions WHERE updated_at < $1 ORDER BY seq DESC LIMIT 1), 0) AS seq
		UNION ALL SELECT seq - 1 FROM actions WHERE is_open = 1) AS bounds`, since.UnixMicro())
}
