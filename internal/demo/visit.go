package demo

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/examples/clinic"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/llm"
)

const maxVisits = 100

// A visit is one conversation of Inês with the chatbot, in a tenant and a diary of its own.
type visit struct {
	*site
	tenant string
	locale string
	scene  string // "" for none
	diary  clinic.Branch
	ticket gate.Ticket

	talking sync.Mutex // held through a turn of the model
	chat    llm.Chat

	mu       sync.Mutex
	lines    []line
	followed map[string]action.Status // the open actions, as the chatbot last knew them
	news     []string                 // what became of them, which the model has not heard yet
	trail    []entry
	logged   int64 // how far the trail has read the log
}

// A line is one thing in the chat.
type line struct {
	From   string        `json:"from"` // visitor, assistant, trouble, or call for a tool call
	Text   string        `json:"text"`
	Status action.Status `json:"status,omitempty"` // Aval's answer to a call
}

func (v *visit) say(name string) string { return i18n.Say(v.locale, "demo."+name) }

func (v *visit) add(l line) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.lines = append(v.lines, l)
}

// begin starts a visit, and plays the scene that the request names, if any.
func (s *site) begin(r *http.Request) (*visit, error) {
	v := &visit{site: s, locale: localeOf(r), followed: map[string]action.Status{}, logged: s.server.Store.Seq()}
	s.mu.Lock()
	s.begun++
	v.tenant = fmt.Sprintf("visit-%d", s.begun)
	s.mu.Unlock()
	v.diary = s.backend.AddBranch(v.tenant)
	opening := fmt.Sprintf(`{"tenant": %q, "user": {"id": "ines"}, "locale": %q}`, v.tenant, v.locale)
	if err := s.request(r.Context(), s.appKey, "POST /v1/conversations", opening, &v.ticket); err != nil {
		return nil, err
	}
	v.prepareChat()
	if i := slices.IndexFunc(scenes, func(sc scene) bool { return sc.name == r.FormValue("scene") }); i < 0 {
		v.add(line{From: "assistant", Text: v.say("hello")})
	} else if err := v.play(r.Context(), scenes[i]); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visits = append(s.visits[max(len(s.visits)+1-maxVisits, 0):], v)
	return v, nil
}

func (s *site) visitOf(r *http.Request) (*visit, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.visits, func(v *visit) bool { return v.ticket.ID == r.PathValue("id") }); i >= 0 {
		return s.visits[i], nil
	}
	return nil, gate.ErrNotFound
}

// propose makes a tool call as the agent, and shows it in the chat.
func (v *visit) propose(ctx context.Context, tool, arguments string) (*gate.View, error) {
	body, err := json.Marshal(map[string]string{"tool": tool, "arguments": arguments}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	var told gate.View
	if err := v.request(ctx, v.ticket.AgentToken, "POST /v1/actions", string(body), &told); err != nil {
		return nil, err
	}
	v.add(line{From: "call", Text: tool + " " + arguments, Status: told.Status})
	v.mu.Lock()
	defer v.mu.Unlock()
	if told.Status.Open() {
		v.followed[told.ID] = told.Status
	}
	return &told, nil
}

// speakUp tells in the chat what has become of the open actions. The caller holds v.mu.
func (v *visit) speakUp(ctx context.Context) error {
	for id, known := range v.followed {
		var now gate.View
		if err := v.request(ctx, v.ticket.AgentToken, "GET /v1/actions/"+id, "", &now); err != nil {
			return err
		}
		if now.Status == known {
			continue
		}
		if v.followed[id] = now.Status; !now.Status.Open() {
			delete(v.followed, id)
		}
		if now.ReplacedBy != "" {
			v.followed[now.ReplacedBy] = action.AwaitingConfirmation
		}
		v.news = append(v.news, fmt.Sprintf("%s (%s) is now %s: %s", now.Tool, id, now.Status, now.Message))
		if slices.Contains(spokenOf, now.Status) {
			v.lines = append(v.lines, line{From: "assistant", Text: v.say("now." + string(now.Status))})
		}
	}
	return nil
}

var spokenOf = []action.Status{
	action.AwaitingApproval, action.Unknown, action.Succeeded, action.Declined, action.Rejected, action.Superseded,
}

// approve plays reception, through the API, for whoever would rather not open the console.
func (s *site) approve(r *http.Request) (*visit, error) {
	v, err := s.visitOf(r)
	if err != nil {
		return nil, err
	}
	var seen gate.View
	path := "/v1/actions/" + r.FormValue("action")
	v.mu.Lock()
	_, ours := v.followed[r.FormValue("action")]
	v.mu.Unlock()
	if !ours {
		return v, nil
	}
	if err := s.request(r.Context(), s.staffKey, "GET "+path, "", &seen); err != nil {
		return nil, err
	}
	return v, s.request(r.Context(), s.staffKey, "POST "+path+"/approve", fmt.Sprintf(`{"hash": %q}`, seen.Hash), &seen)
}
