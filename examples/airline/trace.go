package main

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/golden"
)

// A trace is the tool calls of one conversation.
type trace struct {
	UserID string `json:"user_id"`
	Calls  []call `json:"calls"`
}

type call struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	World     *world         `json:"world"` // of a write

	// The labels are only ever read by the score.
	Violations []string `json:"violations"`
	Disputed   []string `json:"disputed"`
	Refused    bool     `json:"error"` // by the benchmark's own backend
}

// A world is the records that a write met, by id.
type world struct {
	Now          string                  `json:"now"`
	Users        map[string]exact.Object `json:"users"`
	Reservations map[string]exact.Object `json:"reservations"`
	Flights      map[string]exact.Object `json:"flights"`
}

var est = time.FixedZone("EST", -5*60*60)

// judge proposes a write in a scene of its own, so that no earlier one counts towards a limit or a repeat.
func (c call) judge(ctx context.Context, stage *golden.Stage, user string) (action.Status, []string, error) {
	if c.World == nil {
		return "", nil, errors.New("the write has no `world`")
	}
	now, err := time.ParseInLocation("2006-01-02T15:04:05", c.World.Now, est)
	if err != nil {
		return "", nil, errors.New("`world.now` must be written like 2024-05-15T15:00:00")
	}
	arguments, err := exact.Parse(c.Arguments)
	if err != nil {
		arguments = string(c.Arguments) // for the gate to refuse
	}
	scene := golden.Scene{Now: now, Visitor: gate.Opening{User: &gate.User{ID: user}}, Replies: c.World.replies()}
	view, rules, err := stage.Judge(ctx, scene, c.Name, arguments)
	if err != nil {
		return "", nil, err
	}
	return view.Status, rules, nil
}

// replies are those of a backend that holds just this world.
func (w *world) replies() (replies []*golden.Reply) {
	for _, tool := range []string{"get_user_details", "get_reservation_details", "get_flight"} {
		replies = append(replies, &golden.Reply{Tool: tool, Status: http.StatusNotFound})
	}
	serve := func(tool string, when, record map[string]any) {
		if record != nil {
			replies = append(replies, &golden.Reply{Tool: tool, When: when, Result: record})
		}
	}
	for id, user := range w.Users {
		serve("get_user_details", map[string]any{"user_id": id}, user)
	}
	for id, reservation := range w.Reservations {
		serve("get_reservation_details", map[string]any{"reservation_id": id}, reservation)
	}
	for number, flight := range w.Flights {
		dates, _ := flight["dates"].(map[string]any)
		for date, day := range dates {
			if day, ok := day.(map[string]any); ok {
				record := maps.Clone(flight)
				delete(record, "dates")
				maps.Copy(record, day)
				serve("get_flight", map[string]any{"flight_number": number, "date": date}, record)
			}
		}
	}
	return replies
}
