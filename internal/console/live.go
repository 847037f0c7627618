package console

import (
	"io"
	"net/http"
	"time"

	"github.com/aval-gateway/aval/internal/store"
)

const (
	calm      = time.Second      // between two signals, however much happens
	heartbeat = 30 * time.Second // keeps "time left" true, and proxies from closing the stream
)

func (c *Console) liveRoutes() {
	c.open("GET /console/live", func(v *visit) error {
		if v.identify() != nil { // a login page is of no use to a stream
			v.w.WriteHeader(http.StatusForbidden)
			return nil
		}
		return c.signalChanges(v)
	})
	// What a page that has nothing live of its own fetches, for the stop switch and the count in the menu.
	c.page("GET /console/frame", func(v *visit) error {
		return v.show("failure", heading{Section: v.field("section")}, failurePage{})
	})
}

// signalChanges tells a page when to fetch itself again. A signal carries nothing, so rights are checked by that fetch.
func (c *Console) signalChanges(v *visit) error {
	changed, stop := c.Store.Watch(store.Anything)
	defer stop()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	reply := http.NewResponseController(v.w)
	var seen *store.Epoch // which changes with the stop switch, and with anyone's rights
	var last time.Time
	for tick := time.Tick(calm); ; {
		epoch, err := c.Store.Epoch(v.Context())
		due := err != nil || epoch != seen || time.Since(last) > heartbeat
		select {
		case <-changed:
			due = true
		default:
		}
		if due {
			seen, last = epoch, time.Now()
			_ = reply.SetWriteDeadline(last.Add(2 * heartbeat)) // a browser that reads nothing is let go
			if _, err := io.WriteString(v.w, "data:\n\n"); err != nil || reply.Flush() != nil || v.identify() != nil {
				return nil
			}
		}
		select {
		case <-v.Context().Done():
			return nil
		case <-tick:
		}
	}
}
