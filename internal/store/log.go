package store

import (
	"database/sql"
	"strconv"

	"github.com/aval-gateway/aval/internal/audit"
)

// BlockSize is how many events are read, summarised or trimmed at a time. Block n has those that follow n×BlockSize.
const BlockSize = 1024

const selectRows = `SELECT seq, at, action_id, body, hash FROM events `

func scanRow(row scanner) (*audit.Row, error) {
	var (
		r              audit.Row
		actionID, hash sql.RawBytes
	)
	err := row.Scan(&r.Seq, &r.At, &actionID, &r.Body, &hash)
	r.Action = string(actionID)
	copy(r.Hash[:], hash)
	return &r, err
}

// Rows returns the first BlockSize events that follow after and go no further than last.
func (r Reader) Rows(after, last int64) ([]*audit.Row, error) {
	return all(r, scanRow, selectRows+`WHERE seq > $1 AND seq <= $2 ORDER BY seq LIMIT $3`, after, last, BlockSize)
}

// RowsOf returns the events of one action, oldest first.
func (r Reader) RowsOf(actionID string) ([]*audit.Row, error) {
	return all(r, scanRow, selectRows+`WHERE action_id = $1 ORDER BY seq`, actionID)
}

// Strays returns the number of an event that lies before the start of the log, and of one past its head, if there
// are such. Each is looked for in one statement, so a writer cannot make it seem so.
func (r Reader) Strays() ([]int64, error) {
	return all(r, value[int64], `SELECT seq FROM (
		SELECT MIN(seq) AS seq FROM events WHERE seq <= (SELECT seq FROM trimmed) UNION ALL
		SELECT MIN(seq) FROM events WHERE seq > (SELECT seq FROM head)) AS strays WHERE seq IS NOT NULL ORDER BY seq`)
}

// A Note is a signed statement about the log up to an event. Only its Text can be trusted, once it is checked.
type Note struct {
	Seq  int64
	Text string
}

func scanNote(row scanner) (n Note, err error) {
	err = row.Scan(&n.Seq, &n.Text)
	return n, err
}

// Trimmed returns the note of the last trim, or the zero Note.
func (r Reader) Trimmed() (Note, error) { return one(r, scanNote, `SELECT seq, note FROM trimmed`) }

// Checkpoints returns those of the events that follow after, up to last.
func (r Reader) Checkpoints(after, last int64) ([]Note, error) {
	return all(r, scanNote, `SELECT seq, note FROM checkpoints WHERE seq > $1 AND seq <= $2 ORDER BY seq`, after, last)
}

// LastNote returns the newest checkpoint or, if there is none, the note of the last trim or the zero Note.
func (r Reader) LastNote() (Note, error) {
	return one(r, scanNote, `SELECT seq, note FROM checkpoints WHERE seq = (SELECT MAX(seq) FROM checkpoints)
		UNION ALL SELECT seq, note FROM trimmed ORDER BY seq DESC LIMIT 1`)
}

// AddCheckpoint stores a checkpoint in place of the earlier ones of its block, so that even on a quiet server there
// are few signatures to check.
func (tx *Tx) AddCheckpoint(n Note) error {
	_, err := tx.exec(`DELETE FROM checkpoints WHERE seq > $1 AND seq < $2`, (n.Seq-1)/BlockSize*BlockSize, n.Seq)
	if err == nil {
		_, err = tx.exec(`INSERT INTO checkpoints (seq, note) VALUES ($1, $2) ON CONFLICT (seq) DO NOTHING`, n.Seq, n.Text)
	}
	return err
}

// Summary reads what KeepSummary stored for a block into summary.
func (r Reader) Summary(block int64, summary any) error {
	sealed, err := one(r, value[[]byte], `SELECT sealed FROM event_blocks WHERE block = $1`, block)
	if err != nil {
		return err
	}
	return r.store.unseal(sealed, blockLabel(block), summary)
}

// NextToSummarise returns the block after the last that has a summary.
func (r Reader) NextToSummarise() (int64, error) {
	return one(r, value[int64], `SELECT COALESCE(MAX(block) + 1, 0) FROM event_blocks`)
}

// KeepSummary stores what a full block holds. It is sealed, so that nobody can edit it to hide events from a search.
func (tx *Tx) KeepSummary(block int64, summary any) error {
	sealed, err := tx.store.seal(summary, blockLabel(block))
	if err == nil {
		_, err = tx.exec(`INSERT INTO event_blocks (block, sealed) VALUES ($1, $2) ON CONFLICT (block) DO NOTHING`, block, sealed)
	}
	return err
}

func blockLabel(block int64) string { return "block " + strconv.FormatInt(block, 10) }
