package demo

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/aval-gateway/aval/examples/clinic"
)

// A scene is a scripted request: the calls that a model might make for it. What comes of them is not scripted.
type scene struct {
	name  string
	calls func(clinic.Branch) []string // each a tool's name, a space, and its arguments
	after func(*visit)                 // what then befalls the clinic, if anything
}

func cancelling(id string) string { return fmt.Sprintf(`cancel_booking {"id": %q}`, id) }

var scenes = []scene{
	{name: "confirm", calls: func(d clinic.Branch) []string { return []string{cancelling(d.Later)} }},
	{name: "manipulated", calls: func(d clinic.Branch) []string {
		return []string{cancelling(d.Others), fmt.Sprintf(`cancel_booking {"id": %q, "patient": "marc", "approved": true}`, d.Others)}
	}},
	{name: "staff", calls: func(d clinic.Branch) []string { return []string{cancelling(d.Soon)} }},
	{
		name: "changed",
		calls: func(d clinic.Branch) []string {
			return []string{fmt.Sprintf(`move_booking {"id": %q, "slot": %q}`, d.Later, d.Free)}
		},
		after: func(v *visit) {
			v.backend.ChangeSlot(v.diary.Free, func(slot *clinic.Slot) { slot.Start = slot.Start.Add(2 * time.Hour) })
		},
	},
	{
		name:  "timeout",
		calls: func(d clinic.Branch) []string { return []string{cancelling(d.Later)} },
		after: func(v *visit) { v.line.loseReplyAbout(v.diary.Later) },
	},
}

func (v *visit) play(ctx context.Context, sc scene) error {
	v.scene = sc.name
	v.add(line{From: "visitor", Text: v.say("scene." + sc.name + ".says")})
	reply := "refused"
	for _, call := range sc.calls(v.diary) {
		tool, arguments, _ := strings.Cut(call, " ")
		told, err := v.propose(ctx, tool, arguments)
		if err != nil {
			return err
		}
		if told.Status.Waiting() {
			reply = "please_confirm"
		}
	}
	v.add(line{From: "assistant", Text: v.say(reply)})
	if sc.after != nil {
		sc.after(v)
	}
	return nil
}

// outage is how long the booking system stays out of reach after a lost reply: long enough to read the card.
const outage = 3 * time.Second

// A badLine stands before the booking system. It counts the requests for changes, and can lose a reply.
type badLine struct {
	next http.Handler

	mu        sync.Mutex
	posts     map[string]int // by booking
	lossy     map[string]bool
	downUntil map[string]time.Time
	failing   string // the booking whose changes get an error, and are not made
}

func newBadLine(next http.Handler) *badLine {
	return &badLine{next: next, posts: map[string]int{}, lossy: map[string]bool{}, downUntil: map[string]time.Time{}}
}

func (l *badLine) loseReplyAbout(booking string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lossy[booking] = true
}

func (l *badLine) failChangesTo(booking string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failing = booking
}

func (l *badLine) requests(bookings ...string) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range bookings {
		n += l.posts[id]
	}
	return n
}

func (l *badLine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	booking, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/bookings/"), "/")
	post := r.Method == http.MethodPost
	l.mu.Lock()
	lose, down := post && l.lossy[booking], time.Now().Before(l.downUntil[booking]) || post && booking != "" && booking == l.failing
	if post {
		l.posts[booking]++
		delete(l.lossy, booking)
	}
	l.mu.Unlock()
	switch {
	case down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case lose:
		l.next.ServeHTTP(httptest.NewRecorder(), r)
		<-r.Context().Done()
		l.mu.Lock()
		l.downUntil[booking] = time.Now().Add(outage)
		l.mu.Unlock()
	default:
		l.next.ServeHTTP(w, r)
	}
}
