package demo

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

// A story plays every party through the real HTTP API, and prints what each of them gets.
type story struct {
	*demo
	ctx    context.Context
	ticket gate.Ticket
	scenes int
}

func (d *demo) request(ctx context.Context, secret, route, body string, reply any) error {
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, d.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+secret)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNoContent {
		return nil
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the demo's %s was answered with %s", route, resp.Status)
	}
	return json.UnmarshalRead(resp.Body, reply)
}

func (s *story) call(secret, route, body string, reply any) {
	if s.failure == nil {
		s.check(s.request(s.ctx, secret, route, body, reply))
	}
}

// open starts the conversation that the scenes which follow take place in.
func (s *story) open(body string) { s.call(s.appKey, "POST /v1/conversations", body, &s.ticket) }

func (s *story) scene(title string) {
	s.scenes++
	s.printf("\n%d. %s", s.scenes, title)
}

func (s *story) says(who, format string, args ...any) {
	s.printf("   %-8s %s", who, fmt.Sprintf(format, args...))
}

// expect makes sure that the story tells what really happened.
func (s *story) expect(v *gate.View, status action.Status) *gate.View {
	if v.Status != status {
		s.check(fmt.Errorf("the demo expected %s, and got %s: %s", status, v.Status, v.Message))
	}
	return v
}

// quietly proposes a call without printing it.
func (s *story) quietly(tool, arguments string, want action.Status) *gate.View {
	var v gate.View
	s.call(s.ticket.AgentToken, "POST /v1/actions", fmt.Sprintf(`{"tool": %q, "arguments": %s}`, tool, arguments), &v)
	return s.expect(&v, want)
}

func (s *story) propose(tool, arguments string, want action.Status) *gate.View {
	s.says("model", "%s %s", tool, arguments)
	v := s.quietly(tool, arguments, want)
	s.tell(v)
	return v
}

func (s *story) tell(v *gate.View) {
	if v.Result != nil && !v.Replayed {
		s.says("aval", "%s %s", v.Status, bytes.TrimSpace(v.Result))
		return
	}
	firstSentence, _, _ := strings.Cut(v.Message, ". ")
	s.says("aval", "%s: %s.", v.Status, strings.TrimSuffix(firstSentence, "."))
}

// card prints what the visitor is shown, and returns it.
func (s *story) card(id string) *gate.View {
	var v gate.View
	s.call(s.ticket.UserToken, "GET /v1/actions/"+id, "", &v)
	if v.Summary == nil {
		s.check(fmt.Errorf("the demo found no summary on %s", id))
		return &v
	}
	s.says("card", "┌ %s", v.Summary.What)
	s.says("", "│ %s", v.Summary.Object)
	s.says("", "│ %s", v.Summary.Consequences)
	s.says("", "│ To undo: %s", v.Summary.Undo)
	for _, d := range v.Differences {
		s.says("", "│ Changed. It was: %s", d.Before)
	}
	s.says("", "└ %s", exact.Marshal(v.Arguments))
	return &v
}

// answer confirms or approves what was seen. Several can run at once.
func (s *story) answer(secret, verb string, seen *gate.View) (*gate.View, error) {
	var v gate.View
	route := "POST /v1/actions/" + seen.ID + "/" + verb
	return &v, s.request(s.ctx, secret, route, fmt.Sprintf(`{"hash": %q}`, seen.Hash), &v)
}

func (s *story) confirm(seen *gate.View, want action.Status) *gate.View {
	v, err := s.answer(s.ticket.UserToken, "confirm", seen)
	s.check(err)
	return s.expect(v, want)
}

// trail prints the log's events for some actions.
func (s *story) trail(ids ...string) {
	for _, id := range ids {
		events, err := s.server.Store.Read(s.ctx).EventsOf(id)
		s.check(err)
		for _, ev := range events {
			line := fmt.Sprintf("#%-3d …%s  %-10s %-21s %-8s %s", ev.Seq, id[len(id)-6:], ev.Kind, ev.Status, ev.By.Party, ev.Code)
			s.says("log", "%s", strings.TrimSpace(line))
		}
	}
}
