package store

import (
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/exact"
)

// A Pin holds an MCP server to its definition of one tool.
type Pin struct {
	Backend  string  `json:"backend"`
	Tool     string  `json:"tool"` // the server's name for it
	Accepted Version `json:"accepted"`
	Offered  Version `json:"offered"` // when it was last looked at
}

// A Version is one definition of a tool. The zero Version is none.
type Version struct {
	Digest     string       `json:"digest,omitempty"`
	Definition exact.Object `json:"definition,omitzero"`
}

// Pin returns the pin of one tool, which is empty if it has never been looked at.
func (r Reader) Pin(backend, tool string) (*Pin, error) {
	pins, err := all(r, record[Pin], `SELECT record FROM pins WHERE backend = $1 AND tool = $2`, backend, tool)
	if len(pins) == 0 {
		return &Pin{}, err
	}
	return pins[0], err
}

// SavePin stores a pin that was read in tx.
func (tx *Tx) SavePin(p *Pin, ev audit.Event) error {
	text, err := encode(p)
	if err != nil {
		return err
	}
	err = tx.execOne(`INSERT INTO pins (backend, tool, record) VALUES ($1, $2, $3)
		ON CONFLICT (backend, tool) DO UPDATE SET record = $3`, p.Backend, p.Tool, text)
	if err != nil {
		return err
	}
	return tx.Append(ev)
}
