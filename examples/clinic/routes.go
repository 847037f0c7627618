package clinic

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/grant"
)

// An operation runs with the diary locked. Its answer must hold copies, not pointers into the diary.
type operation func(r *http.Request, caller grant.Claims) answer

type answer struct {
	status int
	body   any
}

func ok(body any) answer { return answer{http.StatusOK, body} }

func refuse(status int, reason string) answer {
	return answer{status, map[string]string{"error": reason}}
}

var (
	notFound   = refuse(http.StatusNotFound, "not_found")
	badRequest = refuse(http.StatusBadRequest, "bad_request")
	cancelled  = refuse(http.StatusConflict, "cancelled")
)

func (b *Backend) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /slots", b.serve(b.listSlots))
	mux.Handle("GET /slots/{id}", b.serve(b.getSlot))
	mux.Handle("GET /bookings", b.serve(b.listBookings))
	mux.Handle("GET /bookings/{id}", b.serve(b.getBooking))
	mux.Handle("POST /bookings/{id}/move", grant.ForTool("move_booking", b.serve(b.once(b.move))))
	mux.Handle("POST /bookings/{id}/cancel", grant.ForTool("cancel_booking", b.serve(b.once(b.cancel))))
	mux.Handle("POST /callbacks", grant.ForTool("request_callback", b.serve(b.once(b.requestCallback))))
	return mux
}

func (b *Backend) serve(op operation) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := grant.FromContext(r.Context())
		b.mu.Lock()
		a := op(r, caller)
		b.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(a.status)
		_ = json.NewEncoder(w).Encode(a.body) // a failure means that the caller has gone
	})
}

// once answers a repeated Idempotency-Key as it did the first time, and does nothing.
func (b *Backend) once(op operation) operation {
	return func(r *http.Request, caller grant.Claims) answer {
		key := r.Header.Get("Idempotency-Key")
		if key == "" || key != caller.Action { // the grant does not cover headers, but it does name the action
			return badRequest
		}
		a, repeated := b.answered[key]
		if !repeated {
			a = op(r, caller)
			b.answered[key] = a
			if a.status == http.StatusOK {
				b.effects++
			}
		}
		return a
	}
}

func (b *Backend) listSlots(r *http.Request, _ grant.Claims) answer {
	query, slots := r.URL.Query(), []Slot{}
	for _, s := range b.slots {
		byDoctor := strings.Contains(strings.ToLower(s.Doctor), strings.ToLower(query.Get("doctor")))
		if s.Tenant == query.Get("tenant") && s.Free && s.Start.After(b.now()) && byDoctor {
			slots = append(slots, *s)
		}
	}
	slices.SortFunc(slots, func(x, y Slot) int { return cmp.Or(x.Start.Compare(y.Start), cmp.Compare(x.ID, y.ID)) })
	return ok(slots)
}

func (b *Backend) getSlot(r *http.Request, _ grant.Claims) answer {
	if slot := b.slots[r.PathValue("id")]; slot != nil {
		return ok(*slot)
	}
	return notFound
}

func (b *Backend) listBookings(r *http.Request, _ grant.Claims) answer {
	query, bookings := r.URL.Query(), []Booking{}
	for _, booking := range b.bookings {
		if booking.Tenant == query.Get("tenant") && booking.Patient == query.Get("patient") {
			bookings = append(bookings, *booking)
		}
	}
	slices.SortFunc(bookings, func(x, y Booking) int { return cmp.Or(x.Start.Compare(y.Start), cmp.Compare(x.ID, y.ID)) })
	return ok(bookings)
}

// getBooking answers about anyone's booking, as many real systems do: the catalogue's rules keep it from the model.
func (b *Backend) getBooking(r *http.Request, _ grant.Claims) answer {
	if booking := b.bookings[r.PathValue("id")]; booking != nil {
		return ok(*booking)
	}
	return notFound
}

// ownBooking is a second line of defence: the grant says who is asking, so the backend can check too.
func (b *Backend) ownBooking(r *http.Request, caller grant.Claims) *Booking {
	booking := b.bookings[r.PathValue("id")]
	if booking == nil || !caller.Verified || booking.Patient != caller.User || booking.Tenant != caller.Tenant {
		return nil
	}
	return booking
}

func (b *Backend) move(r *http.Request, caller grant.Claims) answer {
	var to struct {
		Slot string `json:"slot"`
	}
	if json.NewDecoder(r.Body).Decode(&to) != nil {
		return badRequest
	}
	booking, slot := b.ownBooking(r, caller), b.slots[to.Slot]
	switch {
	case booking == nil || slot == nil || slot.Tenant != caller.Tenant:
		return notFound
	case booking.Status != "booked":
		return cancelled
	case !slot.Free:
		return refuse(http.StatusConflict, "slot_taken")
	}
	b.release(booking)
	booking.take(slot)
	return ok(*booking)
}

func (b *Backend) cancel(r *http.Request, caller grant.Claims) answer {
	booking := b.ownBooking(r, caller)
	switch {
	case booking == nil:
		return notFound
	case booking.Status != "booked":
		return cancelled
	}
	b.release(booking)
	booking.Status = "cancelled"
	return ok(*booking)
}

func (b *Backend) release(booking *Booking) {
	if slot := b.slots[booking.Slot]; slot != nil {
		slot.Free = true
	}
}

type callback struct {
	ID    string `json:"id"`
	Phone string `json:"phone"`
	Topic string `json:"topic"`
}

func (b *Backend) requestCallback(r *http.Request, _ grant.Claims) answer {
	var c callback
	if json.NewDecoder(r.Body).Decode(&c) != nil || c.Phone == "" {
		return badRequest
	}
	c.ID = "C" + strconv.Itoa(len(b.callbacks)+1)
	b.callbacks = append(b.callbacks, c)
	return ok(c)
}
