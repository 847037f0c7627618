package door

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
)

// A Stream serves the feed of the request's credential as server-sent events: "action" for each update, "ready" once
// it has caught up, and "end", with a problem, if the credential ends.
type Stream struct {
	Gate *gate.Gate
	Log  *slog.Logger
	// Action and Ready return the data of those events. If Action returns nil the update is not told.
	Action func(*auth.Caller, *gate.Update) any
	Ready  func(*auth.Caller) any
}

func (s *Stream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	feed, err := s.follow(r)
	if err != nil {
		Explain(r, s.Log, err).Write(w)
		return
	}
	defer feed.Close()
	events := StartEvents(w)
	if r.Method == http.MethodHead {
		return
	}
	for ready := false; ; {
		updates, err := feed.Next(r.Context(), Heartbeat)
		if err != nil {
			// After any other failure, or at shutdown, the client resumes as it does after a lost connection.
			if p := Explain(r, s.Log, err); errors.Is(err, auth.ErrCredential) {
				p.Title = http.StatusText(p.Status)
				events.Send("end", 0, p)
			}
			return
		}
		for i := range updates {
			if data := s.Action(feed.Caller(), &updates[i]); data != nil {
				events.Send("action", updates[i].Position, data)
			}
		}
		if position, caughtUp := feed.CaughtUp(); caughtUp && !ready {
			events.Send("ready", position, s.Ready(feed.Caller()))
			ready = true
		}
		if events.Beat(); !events.Flush() {
			return
		}
	}
}

func (s *Stream) follow(r *http.Request) (*gate.Feed, error) {
	after, err := LastEventID(r)
	if err != nil {
		return nil, err
	}
	return s.Gate.Follow(r.Context(), Bearer(r), after)
}
