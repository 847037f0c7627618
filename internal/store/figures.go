package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
)

// A Measure is something that is counted in the log.
type Measure string

// The measures, and what their labels are.
const (
	Decisions  Measure = "decision" // of proposals: the decision, or else the status
	Matches    Measure = "rule"     // the id of a rule that matched a proposal
	UserWaits  Measure = "user"     // the least of WaitLimits within which the user answered, or "0s" for none
	StaffWaits Measure = "staff"    // the same for staff
)

// WaitLimits are the upper ends of the classes in which waiting times are counted.
var WaitLimits = []time.Duration{
	10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 4 * time.Hour, 24 * time.Hour,
}

// A Figure is how often one thing happened.
type Figure struct {
	Hour        time.Time
	Tool, Label string
	N           int64
}

type figureKey struct {
	tenant      string
	measure     Measure
	hour        int64
	tool, label string
}

// countedEvent is the part of an event that figures are made of. Skipping the rest halves the work.
type countedEvent struct {
	Kind     audit.Kind      `json:"kind"`
	Tenant   string          `json:"tenant"`
	Tool     string          `json:"tool"`
	Status   action.Status   `json:"status"`
	Decision action.Decision `json:"decision"`
	Rules    []string        `json:"rules"`
}

const countBatch = 5000

// CountEvents adds the next events to the figures, and reports whether more may be left. It works behind the writer, so
// that no request waits for it. The figures and the place in the log are one transaction, so each event counts once.
func (s *Store) CountEvents(ctx context.Context) (more bool, err error) {
	r := s.Read(ctx)
	place, err := r.Follower("figures")
	if err != nil {
		return false, err
	}
	counts, read, err := r.count(&place)
	if err != nil || read == 0 {
		return false, err
	}
	err = s.Write(func(tx *Tx) error {
		if err := tx.SaveFollower(&place); err != nil {
			return err
		}
		for k, n := range counts {
			for _, tenant := range slices.Compact([]string{"", k.tenant}) {
				err := tx.execOne(`INSERT INTO figures (tenant, measure, hour, tool, label, n) VALUES ($1, $2, $3, $4, $5, $6)
					ON CONFLICT (tenant, measure, hour, tool, label) DO UPDATE SET n = figures.n + $6`,
					tenant, string(k.measure), k.hour, k.tool, k.label, n)
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
	if errors.Is(err, ErrChanged) { // someone else has counted them
		err = nil
	}
	return read == countBatch, err
}

// count reads on from place, and moves it.
func (r Reader) count(place *Follower) (counts map[figureKey]int64, read int, err error) {
	counts = map[figureKey]int64{}
	answers := map[int64]figureKey{}
	var (
		at   int64
		body []byte
	)
	err = r.each(func(row scanner) error {
		var ev countedEvent
		if err := row.Scan(&place.Seq, &at, &body); err != nil {
			return err
		}
		if read++; decode(body, &ev) != nil {
			return nil // it is for `aval audit verify` to report a damaged event
		}
		key := figureKey{tenant: ev.Tenant, hour: at - at%time.Hour.Microseconds(), tool: ev.Tool}
		add := func(measure Measure, label string) {
			key.measure, key.label = measure, label
			counts[key]++
		}
		switch {
		case ev.Kind == audit.Proposed:
			if ev.Decision == "" || ev.Status == action.Invalid {
				add(Decisions, string(ev.Status))
			} else {
				add(Decisions, string(ev.Decision))
			}
			for _, rule := range ev.Rules {
				add(Matches, rule)
			}
		case ev.Kind == audit.Confirmed, ev.Kind == audit.Ended && ev.Status == action.Declined:
			key.measure = UserWaits
			answers[place.Seq] = key
		case ev.Kind == audit.Approved, ev.Kind == audit.Ended && ev.Status == action.Rejected:
			key.measure = StaffWaits
			answers[place.Seq] = key
		}
		return nil
	}, `SELECT seq, at, body FROM events WHERE seq > $1 ORDER BY seq LIMIT $2`, place.Seq, countBatch)
	if err != nil {
		return nil, 0, err
	}
	for seq, key := range answers {
		waited, err := r.waitedFor(seq)
		if err != nil {
			return nil, 0, err
		}
		key.label = time.Duration(0).String()
		if i, _ := slices.BinarySearch(WaitLimits, waited); i < len(WaitLimits) {
			key.label = WaitLimits[i].String()
		}
		counts[key]++
	}
	return counts, read, nil
}

// waitedFor returns how long an action had waited for the party whose answer is the event numbered seq.
func (r Reader) waitedFor(seq int64) (time.Duration, error) {
	events, err := all(r, record[audit.Event], `SELECT body FROM events
		WHERE action_id IS NOT NULL AND action_id = (SELECT action_id FROM events WHERE seq = $1) AND seq <= $1 ORDER BY seq DESC`, seq)
	if len(events) == 0 {
		return 0, err
	}
	answer, asked := events[0], events[0].Time
	byUser := answer.Kind == audit.Confirmed || answer.Status == action.Declined
	for _, ev := range events[1:] {
		if byUser && ev.Status == action.AwaitingConfirmation || !byUser && ev.Status.WithStaff() {
			asked = ev.Time
		} else if ev.Status != "" {
			break
		}
	}
	return answer.Time.Sub(asked), nil
}

// FiguresByHour returns a measure since a time, for each hour and label. No tenants means all.
func (r Reader) FiguresByHour(m Measure, tenants []string, since time.Time) ([]Figure, error) {
	return r.figures(`hour, '', label`, `hour, label`, m, tenants, since)
}

// FiguresByTool returns a measure since a time, for each tool and label.
func (r Reader) FiguresByTool(m Measure, tenants []string, since time.Time) ([]Figure, error) {
	return r.figures(`0, tool, label`, `tool, label`, m, tenants, since)
}

func (r Reader) figures(columns, groups string, m Measure, tenants []string, since time.Time) ([]Figure, error) {
	if len(tenants) == 0 {
		tenants = []string{""}
	}
	c := new(condition)
	c.text = "measure = " + c.arg(string(m)) + " AND hour >= " + c.arg(since.UnixMicro())
	c.oneOf("tenant", tenants)
	return all(r, func(row scanner) (f Figure, err error) {
		var hour int64
		err = row.Scan(&hour, &f.Tool, &f.Label, &f.N)
		f.Hour = time.UnixMicro(hour).UTC()
		return f, err
	}, `SELECT `+columns+`, CAST(sum(n) AS BIGINT) FROM figures WHERE `+c.text+` GROUP BY `+groups+` ORDER BY `+groups, c.args...)
}
