package store

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/audit"
)

// Append adds ev to the log, with its number and time.
func (tx *Tx) Append(ev audit.Event) error {
	ev.Time = tx.Now
	rec, err := tx.head.Append(&ev)
	if err != nil {
		return fmt.Errorf("a %s event cannot be stored", ev.Kind)
	}
	if tx.store.committed != nil {
		tx.appended = append(tx.appended, ev)
	}
	var actionID any
	if ev.Action != "" {
		actionID = ev.Action
	}
	tx.events = append(tx.events, rec.Seq, ev.Time.UnixMicro(), actionID, string(rec.Body), rec.Hash[:])
	return nil
}

// Append records an event that goes with no other change.
func (s *Store) Append(ev audit.Event) error {
	return s.Write(func(tx *Tx) error { return tx.Append(ev) })
}

const eventColumns = 5

// insertEventRows[n] inserts n events.
var insertEventRows = func() (statements [17]string) {
	var rows []string
	for n := 1; n < len(statements); n++ {
		last := n * eventColumns
		rows = append(rows, fmt.Sprintf("($%d, $%d, $%d, $%d, $%d)", last-4, last-3, last-2, last-1, last))
		statements[n] = `INSERT INTO events (seq, at, action_id, body, hash) VALUES ` + strings.Join(rows, ", ")
	}
	return statements
}()

func (tx *Tx) insertEvents() error {
	for columns := range slices.Chunk(tx.events, (len(insertEventRows)-1)*eventColumns) {
		if _, err := tx.exec(insertEventRows[len(columns)/eventColumns], columns...); err != nil {
			return fmt.Errorf("appending to the log: %w", err)
		}
	}
	return nil
}

const selectHead = `SELECT seq, hash FROM head`

func scanHead(row scanner) (head audit.Head, err error) {
	var hash sql.RawBytes
	err = row.Scan(&head.Seq, &hash)
	copy(head.Hash[:], hash)
	return head, err
}

// Head returns the end of the committed log.
func (r Reader) Head() (audit.Head, error) { return one(r, scanHead, selectHead) }

func scanRecord(row scanner) (rec audit.Record, err error) {
	var hash sql.RawBytes
	err = row.Scan(&rec.Seq, &rec.Body, &hash)
	copy(rec.Hash[:], hash)
	return rec, err
}

// Records returns up to limit committed events that follow the one numbered after.
func (r Reader) Records(after int64, limit int) ([]audit.Record, error) {
	return all(r, scanRecord, `SELECT seq, body, hash FROM events WHERE seq > $1 ORDER BY seq LIMIT $2`, after, limit)
}

// EventsOf returns the committed events of one action, oldest first.
func (r Reader) EventsOf(actionID string) ([]*audit.Event, error) {
	return all(r, record[audit.Event], `SELECT body FROM events WHERE action_id = $1 ORDER BY seq`, actionID)
}
