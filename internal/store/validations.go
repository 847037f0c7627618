package store

import (
	"time"

	"github.com/aval-gateway/aval/internal/audit"
)

// A Validation is a named person's word that one version of a sheet is right.
type Validation struct {
	Sheet  string    `json:"sheet"`
	Digest string    `json:"digest"` // empty once it is withdrawn
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Review string    `json:"review,omitempty"` // the last day on which it holds, as 2006-01-02
	Until  time.Time `json:"until,omitzero"`   // the end of that day
	Seq    int64     `json:"seq"`
}

// SetValidation stores v in place of the last one of its sheet.
func (tx *Tx) SetValidation(source string, v Validation, ev audit.Event) error {
	if err := tx.Append(ev); err != nil {
		return err
	}
	v.At, v.Seq = tx.Now, tx.head.Seq
	text, err := encode(v)
	if err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO validations (source, sheet, seq, record) VALUES ($1, $2, $3, $4)
		ON CONFLICT (source, sheet) DO UPDATE SET seq = $3, record = $4`, source, v.Sheet, v.Seq, text)
}

// ValidationsAfter returns the validations and withdrawals of a source that came after an event, oldest first.
func (r Reader) ValidationsAfter(source string, seq int64) ([]*Validation, error) {
	return all(r, record[Validation], `SELECT record FROM validations WHERE source = $1 AND seq > $2 ORDER BY seq`, source, seq)
}
