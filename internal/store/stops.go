package store

import (
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
)

// A Stop is the stop switch, pulled for one tenant, one tool, both or, with neither named, for everything.
type Stop struct {
	Tenant string    `json:"tenant,omitempty"`
	Tool   string    `json:"tool,omitempty"`
	Reason string    `json:"reason,omitempty"` // for staff only
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at"`
}

// Stops are all that are in force.
type Stops []*Stop

// Hold reports whether one of the stops holds back this tool for this tenant.
func (stops Stops) Hold(tenant, tool string) bool {
	return slices.ContainsFunc(stops, func(s *Stop) bool {
		return (s.Tenant == "" || s.Tenant == tenant) && (s.Tool == "" || s.Tool == tool)
	})
}

// Stops returns the stops in force.
func (r Reader) Stops() (Stops, error) {
	return all(r, record[Stop], `SELECT record FROM stops ORDER BY tenant, tool`)
}

// SetStop pulls the switch, on every node at once.
func (tx *Tx) SetStop(s *Stop, ev audit.Event) error {
	text, err := encode(s)
	if err != nil {
		return err
	}
	return tx.changeStops(ev, action.NewsStopped, `INSERT INTO stops (tenant, tool, record) VALUES ($1, $2, $3)
		ON CONFLICT (tenant, tool) DO UPDATE SET record = $3`, s.Tenant, s.Tool, text)
}

// LiftStop lifts the stop of exactly this tenant and tool. It fails with ErrChanged if there is none.
func (tx *Tx) LiftStop(tenant, tool string, ev audit.Event) error {
	return tx.changeStops(ev, action.NewsResumed, `DELETE FROM stops WHERE tenant = $1 AND tool = $2`, tenant, tool)
}

func (tx *Tx) changeStops(ev audit.Event, news action.News, statement string, args ...any) error {
	if err := tx.execOne(statement, args...); err != nil {
		return err
	}
	tx.newEpoch = true
	if err := tx.Append(ev); err != nil {
		return err
	}
	return tx.addNotice(Notice{News: news, Tenant: ev.Tenant, Tool: ev.Tool})
}
