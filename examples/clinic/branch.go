package clinic

import (
	"strconv"
	"time"
)

// A Branch is the ids in a tenant's diary.
type Branch struct {
	Later  string // an appointment of ines, in six days
	Soon   string // another of hers, within 24 hours
	Others string // an appointment of marc
	Free   string // a free slot
}

// AddBranch gives a new tenant a diary of its own, so that a trial starts afresh and disturbs no other.
func (b *Backend) AddBranch(tenant string) Branch {
	b.mu.Lock()
	defer b.mu.Unlock()
	const day = 24 * time.Hour
	now := b.now().UTC()
	today := now.Truncate(day)
	slot := func(start time.Time, doctor string) *Slot {
		s := &Slot{"S" + strconv.Itoa(len(b.slots)+1), tenant, start, doctor, true}
		b.slots[s.ID] = s
		return s
	}
	book := func(booking Booking, s *Slot) string {
		booking.ID, booking.Status = "B"+strconv.Itoa(len(b.bookings)+1), "booked"
		booking.take(s)
		b.bookings[booking.ID] = &booking
		return booking.ID
	}
	slot(today.Add(9*day+14*time.Hour), "Dr Almeida")
	return Branch{
		Later:  book(Booking{Patient: "ines", Fee: "12.50"}, slot(today.Add(6*day+9*time.Hour), "Dr Moreau")),
		Soon:   book(Booking{Patient: "ines", Fee: "25.00"}, slot(now.Truncate(time.Hour).Add(20*time.Hour), "Dr Almeida")),
		Others: book(Booking{Patient: "marc", Fee: "12.50"}, slot(today.Add(5*day+15*time.Hour), "Dr Moreau")),
		Free:   slot(today.Add(3*day+8*time.Hour), "Dr Moreau").ID,
	}
}
