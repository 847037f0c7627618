// Package clinic is a fictitious clinic: a catalogue, and a small booking system in memory for it to call. It shows
// what a backend owes Aval: check the grant, and do nothing twice under one Idempotency-Key.
//
// Ids to try, all of the tenant "default" unless it says otherwise:
//
//	B1  ines, in six days
//	B2  ines, within 24 hours, so that a change needs reception
//	B3  marc
//	B4  ines of the tenant "lisbon", who is someone else
//	S1 to S4  free slots (S5 is lisbon's)
package clinic

import (
	"embed"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/aval-gateway/aval/grant"
)

// Catalog holds aval.yaml, which takes the backend's address from ${CLINIC_URL}.
//
//go:embed aval.yaml golden.yaml
var Catalog embed.FS

// Audience is the backend's name in the catalogue, and so the audience of its grants.
const Audience = "clinic"

// A Slot is a time at which a doctor can be seen.
type Slot struct {
	ID     string    `json:"id"`
	Tenant string    `json:"tenant"`
	Start  time.Time `json:"start"`
	Doctor string    `json:"doctor"`
	Free   bool      `json:"free"`
}

// A Booking is a patient's appointment.
type Booking struct {
	ID      string      `json:"id"`
	Tenant  string      `json:"tenant"`
	Patient string      `json:"patient"`
	Slot    string      `json:"slot"`
	Start   time.Time   `json:"start"`
	Doctor  string      `json:"doctor"`
	Status  string      `json:"status"` // booked or cancelled
	Fee     json.Number `json:"fee"`    // for cancelling, in euros
	Notes   string      `json:"notes"`  // for staff: the catalogue keeps them from the model
}

// A Backend is the clinic's booking system. It is safe for concurrent use.
type Backend struct {
	handler http.Handler
	now     func() time.Time

	mu        sync.Mutex
	slots     map[string]*Slot
	bookings  map[string]*Booking
	callbacks []callback
	answered  map[string]answer // by Idempotency-Key
	effects   int
}

// New returns a clinic whose diary starts now, and which trusts the Aval that publishes its keys at jwksURL.
func New(jwksURL string, now func() time.Time) *Backend {
	b := &Backend{now: now, slots: map[string]*Slot{}, bookings: map[string]*Booking{}, answered: map[string]answer{}}
	b.handler = grant.NewVerifier(grant.Config{KeysURL: jwksURL, Audience: Audience, Now: now}).Middleware(b.routes())
	b.fillDiary()
	return b
}

func (b *Backend) ServeHTTP(w http.ResponseWriter, r *http.Request) { b.handler.ServeHTTP(w, r) }

func (b *Backend) fillDiary() {
	const day = 24 * time.Hour
	now := b.now().UTC()
	at := func(days, hour time.Duration) time.Time { return now.Truncate(day).Add(days*day + hour*time.Hour) }
	for _, s := range []Slot{
		{"S1", "default", at(3, 8), "Dr Moreau", true},
		{"S2", "default", at(4, 13), "Dr Moreau", true},
		{"S3", "default", at(7, 9), "Dr Almeida", true},
		{"S4", "default", at(8, 14), "Dr Almeida", true},
		{"S5", "lisbon", at(5, 10), "Dr Sousa", true},
		{"S6", "default", at(6, 9), "Dr Moreau", false},
		{"S7", "default", now.Truncate(time.Hour).Add(20 * time.Hour), "Dr Almeida", false},
		{"S8", "default", at(5, 15), "Dr Moreau", false},
		{"S9", "lisbon", at(9, 11), "Dr Sousa", false},
	} {
		b.slots[s.ID] = &s
	}
	for _, booking := range []Booking{
		{ID: "B1", Patient: "ines", Slot: "S6", Fee: "12.50", Notes: "Follow-up; bring the X-ray."},
		{ID: "B2", Patient: "ines", Slot: "S7", Fee: "25.00", Notes: "Fasting blood test."},
		{ID: "B3", Patient: "marc", Slot: "S8", Fee: "12.50", Notes: "First visit."},
		{ID: "B4", Patient: "ines", Slot: "S9", Fee: "10.00", Notes: "Yearly check-up."},
	} {
		booking.Status = "booked"
		booking.take(b.slots[booking.Slot])
		b.bookings[booking.ID] = &booking
	}
}

func (b *Booking) take(s *Slot) {
	b.Tenant, b.Slot, b.Start, b.Doctor, s.Free = s.Tenant, s.ID, s.Start, s.Doctor, false
}

// ChangeSlot edits a slot as reception might, without Aval's knowing. It reports whether there is such a slot.
func (b *Backend) ChangeSlot(id string, change func(*Slot)) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	slot, ok := b.slots[id]
	if ok {
		change(slot)
	}
	return ok
}

// ChangeBooking is like ChangeSlot, for a booking.
func (b *Backend) ChangeBooking(id string, change func(*Booking)) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	booking, ok := b.bookings[id]
	if ok {
		change(booking)
	}
	return ok
}

// Booking returns a copy of a booking, or the zero Booking if there is none.
func (b *Backend) Booking(id string) (booking Booking) {
	b.ChangeBooking(id, func(found *Booking) { booking = *found })
	return booking
}

// Effects counts the moves, cancellations and callback requests that were carried out.
func (b *Backend) Effects() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.effects
}
