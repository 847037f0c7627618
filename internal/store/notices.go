package store

import (
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
)

// A Notice is an event that staff may want to be told of. Like an event it holds no personal data.
type Notice struct {
	Seq    int64       `json:"seq"` // of the event
	Time   time.Time   `json:"time"`
	News   action.News `json:"news"`
	Action string      `json:"action,omitempty"`
	Tenant string      `json:"tenant,omitempty"`
	Tool   string      `json:"tool,omitempty"`
	Groups []string    `json:"groups,omitempty"` // none if it is for all
}

// noticeOf makes a notice if ev has just put a in a queue, or has brought staff a reply.
func (tx *Tx) noticeOf(a *action.Action, had []action.Listing, ev *audit.Event) error {
	for _, l := range a.Listed {
		news := l.Queue.Arrival()
		if ev.Kind == audit.Replied {
			news = action.NewsReplied
		} else if slices.ContainsFunc(had, func(old action.Listing) bool { return old.Queue == l.Queue }) {
			continue
		}
		return tx.addNotice(Notice{News: news, Action: a.ID, Tenant: a.Tenant, Tool: a.Tool, Groups: l.Groups})
	}
	return nil
}

// addNotice stores n for the event that was last appended.
func (tx *Tx) addNotice(n Notice) error {
	n.Seq, n.Time = tx.head.Seq, tx.Now
	text, err := encode(n)
	if err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO notices (seq, at, record) VALUES ($1, $2, $3)`, n.Seq, micros(n.Time), text)
}

// Notices returns up to limit notices that follow the event numbered after, and are no older than since.
func (r Reader) Notices(after int64, since time.Time, limit int) ([]*Notice, error) {
	return all(r, record[Notice], `SELECT record FROM notices WHERE seq > $1 AND at >= $2 ORDER BY seq LIMIT $3`,
		after, micros(since), limit)
}

// LastNoticeBefore returns the number of the last notice that is older than a time, or 0.
func (r Reader) LastNoticeBefore(t time.Time) (int64, error) {
	return one(r, value[int64], `SELECT coalesce(max(seq), 0) FROM notices WHERE at < $1`, micros(t))
}

// DropNotices deletes those that are older than a time.
func (tx *Tx) DropNotices(before time.Time) error {
	_, err := tx.exec(`DELETE FROM notices WHERE at < $1`, micros(before))
	return err
}
