package demo

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A state is all that the page shows of a visit, apart from the card, which follows Aval by itself.
type state struct {
	ID        string        `json:"id"`
	UserToken string        `json:"user_token"`
	Scene     string        `json:"scene"`
	Bookings  []appointment `json:"bookings"`
	Lines     []line        `json:"lines"`
	Trail     []entry       `json:"trail"`
	Requests  int           `json:"requests"`   // for a change, that reached the booking system
	WithStaff string        `json:"with_staff"` // an action that reception could approve
}

type appointment struct {
	Text      string `json:"text"`
	Cancelled bool   `json:"cancelled"`
}

// An entry is an event of the audit log.
type entry struct {
	Seq    int64         `json:"seq"`
	Words  string        `json:"words"`
	Tool   string        `json:"tool"`
	Status action.Status `json:"status"`
	Why    string        `json:"why"` // its rules or its code
	Hash   string        `json:"hash"`
}

func (v *visit) state(ctx context.Context) (*state, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.speakUp(ctx); err != nil {
		return nil, err
	}
	if err := v.readLog(ctx); err != nil {
		return nil, err
	}
	s := &state{
		ID: v.ticket.ID, UserToken: v.ticket.UserToken, Scene: v.scene, Lines: slices.Clone(v.lines), Trail: slices.Clone(v.trail),
		Requests: v.line.requests(v.diary.Later, v.diary.Soon, v.diary.Others),
	}
	zone, err := i18n.Zone(v.server.Gate.Catalog().Timezone)
	if err != nil {
		return nil, err
	}
	for _, id := range []string{v.diary.Soon, v.diary.Later} {
		b := v.backend.Booking(id)
		s.Bookings = append(s.Bookings, appointment{b.Doctor + ", " + i18n.DateTime(v.locale, b.Start.In(zone)), b.Status != "booked"})
	}
	for id, status := range v.followed {
		if status.WithStaff() {
			s.WithStaff = max(s.WithStaff, id)
		}
	}
	return s, nil
}

func (v *visit) readLog(ctx context.Context) error {
	records, err := v.server.Store.Read(ctx).Records(v.logged, 1000)
	if err != nil {
		return err
	}
	for _, record := range records {
		var ev audit.Event
		if err := json.Unmarshal(record.Body, &ev); err != nil {
			return err
		}
		if v.logged = ev.Seq; ev.Tenant != v.tenant {
			continue
		}
		e := entry{Seq: ev.Seq, Words: v.describe(&ev), Tool: ev.Tool, Status: ev.Status, Why: string(ev.Code)}
		if ev.Kind == audit.Proposed && len(ev.Rules) > 0 {
			e.Why = strings.Join(ev.Rules, ", ")
		}
		e.Hash = hex.EncodeToString(record.Hash[:3])
		v.trail = append(v.trail, e)
	}
	return nil
}

// describe tells an event in the most particular words that there are for it.
func (v *visit) describe(ev *audit.Event) string {
	kind := "event." + string(ev.Kind)
	for _, name := range []string{
		kind + "." + string(ev.Code), kind + "." + string(ev.Status), kind,
	} {
		if words := v.say(name); words != "demo."+name {
			return words
		}
	}
	return string(ev.Kind)
}
