package store

import (
	"errors"
	"time"
)

// Strikes are the latest times at which a conversation did one kind of thing that leads to a case.
type Strikes struct {
	Times []time.Time `json:"times"`
	Case  string      `json:"case,omitempty"` // the action that holds the case they led to
}

// Strikes returns those of one kind in a conversation, which may be none.
func (r Reader) Strikes(conversation, kind string) (*Strikes, error) {
	s, err := one(r, record[Strikes], `SELECT record FROM strikes WHERE conversation = $1 AND kind = $2`, conversation, kind)
	if errors.Is(err, ErrNotFound) {
		return new(Strikes), nil
	}
	return s, err
}

// SetStrikes stores strikes that were read in tx, and so counts exactly on any number of nodes.
func (tx *Tx) SetStrikes(conversation, kind string, s *Strikes) error {
	text, err := encode(s)
	if err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO strikes (conversation, kind, record) VALUES ($1, $2, $3)
		ON CONFLICT (conversation, kind) DO UPDATE SET record = $3`, conversation, kind, text)
}
