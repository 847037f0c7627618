package store

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
)

// The audiences of a row of the inbox, beside "group:NAME".
const (
	administrators = "administrators" // every listing has this row
	everyone       = "everyone"       // a listing that names no group has this one
)

func audiencesOf(groups []string) []string {
	audiences := make([]string, len(groups))
	for i, group := range groups {
		audiences[i] = "group:" + group
	}
	slices.Sort(audiences)
	return slices.Compact(audiences)
}

// FoldName returns a form in which two ways of typing one person's name are equal.
func FoldName(name string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(name))) }

func (s *Store) personDigest(name string) string { return s.Keys.Digest("person", FoldName(name)) }

// relist moves a from the places that it had to those in a.Listed. For most actions both are empty, and it is free.
func (tx *Tx) relist(a *action.Action, had []action.Listing) error {
	if len(had)+len(a.Listed) == 0 || reflect.DeepEqual(had, a.Listed) || a.Payload == nil {
		return nil
	}
	if _, err := tx.exec(`DELETE FROM inbox WHERE action_id = $1`, a.ID); err != nil {
		return err
	}
	for _, l := range a.Listed {
		var notFor []string
		if l.Queue == action.Approvals {
			for _, name := range append(slices.Clip(l.Approvers), a.Payload.Subject.UserID) {
				notFor = append(notFor, tx.store.personDigest(name))
			}
		}
		audiences := append(audiencesOf(l.Groups), administrators)
		if len(l.Groups) == 0 {
			audiences = append(audiences, everyone)
		}
		for _, audience := range audiences {
			err := tx.execOne(`INSERT INTO inbox (action_id, queue, audience, tenant, tool, rank, not_for)
				VALUES ($1, $2, $3, $4, $5, $6, $7)`,
				a.ID, string(l.Queue), audience, a.Tenant, a.Tool, l.Rank, strings.Join(notFor, " "))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// An InboxQuery picks from one queue what one member of staff is to see.
type InboxQuery struct {
	Queue     action.Queue
	Groups    []string
	AllGroups bool
	Tenants   []string // none for all
	Tool      string   // "" for all
	Names     []string // by which they are known: approvals that they asked for or gave are left out
	From      int64    // the lowest rank
}

// A Place is where an action stands in a queue. Places sort by rank, then by id.
type Place struct {
	Rank   int64
	Action string
}

func (q *InboxQuery) audiences() []string {
	if q.AllGroups {
		return []string{administrators}
	}
	return append(audiencesOf(q.Groups), everyone)
}

// A condition is a WHERE clause in the making. Its text depends on how many values there are, never on what they are.
type condition struct {
	text string
	args []any
}

func (c *condition) arg(v any) string {
	c.args = append(c.args, v)
	return "$" + strconv.Itoa(len(c.args))
}

func (c *condition) oneOf(column string, values []string) {
	marks := make([]string, len(values))
	for i, v := range values {
		marks[i] = c.arg(v)
	}
	if len(marks) > 0 {
		c.text += " AND " + column + " IN (" + strings.Join(marks, ", ") + ")"
	}
}

func (r Reader) inboxCondition(q *InboxQuery, audiences, tenants []string) *condition {
	c := new(condition)
	c.text = "queue = " + c.arg(string(q.Queue))
	c.oneOf("audience", audiences)
	c.oneOf("tenant", tenants)
	if q.Tool != "" {
		c.oneOf("tool", []string{q.Tool})
	}
	for _, name := range q.Names {
		c.text += " AND not_for NOT LIKE " + c.arg("%"+r.store.personDigest(name)+"%")
	}
	return c
}

// CountInbox counts what q picks, up to a limit.
func (r Reader) CountInbox(q *InboxQuery, limit int) (int, error) {
	c := r.inboxCondition(q, q.audiences(), q.Tenants)
	query := `SELECT count(*) FROM (SELECT DISTINCT action_id FROM (SELECT action_id FROM inbox WHERE ` + c.text +
		` AND rank >= ` + c.arg(q.From) + ` LIMIT ` + c.arg(limit*len(q.audiences())) + `) AS found LIMIT ` + c.arg(limit) + `) AS once`
	return one(r, value[int], query, c.args...)
}

// Inbox returns the first places that q picks after a given one. It reads each audience and tenant along an index and
// merges them, since one query for all would sort the whole queue.
func (r Reader) Inbox(q *InboxQuery, after Place, limit int) ([]Place, error) {
	if after.Action == "" || after.Rank < q.From {
		after = Place{Rank: q.From}
	}
	scopes := slices.Collect(slices.Chunk(q.Tenants, 1))
	if len(scopes) == 0 {
		scopes = [][]string{nil}
	}
	var places []Place
	for audience := range slices.Chunk(q.audiences(), 1) {
		for _, tenant := range scopes {
			c := r.inboxCondition(q, audience, tenant)
			query := `SELECT rank, action_id FROM inbox WHERE ` + c.text + ` AND (rank, action_id) > (` + c.arg(after.Rank) +
				`, ` + c.arg(after.Action) + `) ORDER BY rank, action_id LIMIT ` + c.arg(limit)
			found, err := all(r, func(row scanner) (p Place, err error) {
				err = row.Scan(&p.Rank, &p.Action)
				return p, err
			}, query, c.args...)
			if err != nil {
				return nil, err
			}
			places = append(places, found...)
		}
	}
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Action, b.Action)) })
	places = slices.Compact(places)
	return places[:min(len(places), limit)], nil
}
