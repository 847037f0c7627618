package client

import (
	"bufio"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"strings"
	"time"
)

// maxSilence is more than two of Aval's heartbeats.
const maxSilence = 45 * time.Second

// An Event says how an action now stands. The same status can come twice.
type Event struct {
	Action *Action
	// Cursor is where to resume after this event. It is empty among the recent actions with which a fresh stream starts.
	Cursor string
}

// Events follows the actions of an app key or a user token, from a cursor or, if that is empty, afresh. It resumes
// after lost connections. It ends with ctx, or with one error if Aval refuses the credential or the cursor.
func (c *Client) Events(ctx context.Context, cursor string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		s := stream{client: c, cursor: cursor}
		for {
			stopped, err := s.read(ctx, yield)
			if stopped {
				return
			}
			if !passing(err) {
				yield(Event{}, err)
				return
			}
			if !backOff(ctx, s.failures) {
				return
			}
			s.failures++
		}
	}
}

type stream struct {
	client   *Client
	cursor   string
	failures int
}

// read yields the events of one connection, and reports whether the consumer has had enough.
func (s *stream) read(ctx context.Context, yield func(Event, error) bool) (stopped bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(maxSilence, cancel)
	defer silence.Stop()
	resp, err := s.client.send(ctx, http.MethodGet, "/v1/events", nil, map[string]string{"Last-Event-ID": s.cursor})
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	fields := map[string]string{}
	for lines := bufio.NewReader(resp.Body); ; silence.Reset(maxSilence) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return false, err
		}
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			name, value, _ := strings.Cut(line, ":")
			fields[name] = strings.TrimPrefix(value, " ")
			continue
		}
		if id := fields["id"]; id != "" {
			s.cursor = id
		}
		switch data := []byte(fields["data"]); fields["event"] {
		case "ready":
			s.failures = 0
		case "end":
			p := &Problem{Status: http.StatusUnauthorized}
			_ = json.Unmarshal(data, p) // the credential has ended, whatever the words
			return false, p
		case "action":
			silence.Stop() // a slow consumer is not a silent server
			event := Event{Cursor: s.cursor}
			err := json.Unmarshal(data, &event.Action)
			if !yield(event, err) || err != nil {
				return true, nil
			}
		}
		clear(fields)
	}
}
