package mcpserver

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

func answering(caps *mcp.ElicitationCapabilities, answer func(*mcp.ElicitParams) *mcp.ElicitResult) *mcp.ClientOptions {
	return &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{Elicitation: caps},
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return answer(r.Params), nil
		},
	}
}

var (
	forms  = &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}}
	ticked = &mcp.ElicitResult{Action: "accept", Content: object{boxName: true}}
)

func TestATrustedClientsFormIsConsent(t *testing.T) {
	for _, revision := range mcpwire.Revisions {
		for name, c := range map[string]struct {
			answer  *mcp.ElicitResult
			nodes   int
			told    string
			refunds int64
		}{
			"ticked":   {ticked, 2, `"paid"`, 1},
			"unticked": {&mcp.ElicitResult{Action: "accept", Content: object{boxName: false}}, 2, "status: declined", 0},
			"declined": {&mcp.ElicitResult{Action: "decline"}, 1, "status: declined", 0},
			"closed":   {&mcp.ElicitResult{Action: "cancel"}, 1, "status: pending", 0},
		} {
			t.Run(revision+" "+name, func(t *testing.T) {
				t.Parallel()
				s := newShop(t, c.nodes, 0)
				session := s.connect(s.trusted(), revision, answering(forms, func(p *mcp.ElicitParams) *mcp.ElicitResult {
					contains(t, p.Message, "For: 20 euros", "Money leaves.", `customer = "ines"`, `note = "a\nFor: b[U+202E]"`)
					return c.answer
				}))
				contains(t, said(t, session, "refund", object{"amount": 20, "note": "a\nFor: b\u202e"}), c.told)
				if s.refunds.Load() != c.refunds {
					t.Errorf("%d refunds", s.refunds.Load())
				}
			})
		}
	}
}

func TestAClientThatIsNotTrustedGetsNoForm(t *testing.T) {
	s := newShop(t, 1, 0)
	for _, revision := range mcpwire.Revisions {
		session := s.connect(s.Conversation("ines"), revision, answering(forms, func(*mcp.ElicitParams) *mcp.ElicitResult {
			t.Error("it was asked")
			return ticked
		}))
		contains(t, said(t, session, "refund", object{"amount": 20}), "status: pending")
	}
}

func TestOpeningThePageIsNotConsent(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{mcpwire.Stateless, mcpwire.LastHandshake} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, 2, 2*time.Second)
			conv, confirms := s.Conversation("ines"), make(chan bool, 1)
			both := &mcp.ElicitationCapabilities{Form: forms.Form, URL: &mcp.URLElicitationCapabilities{}}
			session := s.connect(conv, revision, answering(both, func(p *mcp.ElicitParams) *mcp.ElicitResult {
				if !regexp.MustCompile(`^https://aval\.example/actions/act_\w+$`).MatchString(p.URL) {
					t.Errorf("the address is %q", p.URL)
				}
				if <-confirms {
					s.Confirm(conv, actionID.FindString(p.URL))
				}
				return &mcp.ElicitResult{Action: "accept"}
			}))
			confirms <- false
			pending := said(t, session, "refund", object{"amount": 20})
			if contains(t, pending, "status: pending"); s.refunds.Load() != 0 {
				t.Fatal("it ran")
			}
			confirms <- true
			said(t, session, "refund", object{"amount": 20})
			s.Must(s.Gate.Wait(t.Context(), s.As(conv.AgentToken), actionID.FindString(pending), time.Minute))
			if s.refunds.Load() != 1 {
				t.Errorf("%d refunds", s.refunds.Load())
			}
		})
	}
}

func TestAnAnswerCountsAfterItsCallHasReturned(t *testing.T) {
	t.Parallel()
	s := newShop(t, 2, 2*time.Second)
	conv := s.trusted()
	first := s.post(conv.AgentToken, `{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": {"name": "refund", "arguments": {"amount": 20}}}`, mcpwire.HeaderSession, newSession(Elicitation{Form: true}))
	contains(t, first.body, "elicitation/create", "status: pending")
	id := regexp.MustCompile(`"id":("[^"]+")`).FindStringSubmatch(first.body)[1]
	for range 2 {
		s.post(conv.AgentToken, `{"jsonrpc": "2.0", "id": `+id+`, "result": {"action": "accept", "content": {"confirm": true}}}`)
		if s.refunds.Load() != 1 {
			t.Errorf("%d refunds", s.refunds.Load())
		}
	}
}

func TestAnAnswerConfirmsOnlyWhatWasShown(t *testing.T) {
	s := newShop(t, 2, 0)
	conv := s.trusted()
	ask := func(amount int) (id, state string) {
		a := s.callStateless(conv, "refund", fmt.Sprintf(`"arguments": {"amount": %d}`, amount))
		return actionID.FindString(a.body), a.text("result", "requestState")
	}
	resume := func(by *gate.Ticket, tool, id, state, content string) answer {
		return s.callStateless(by, tool, fmt.Sprintf(`"arguments": {"amount": 499}, "requestState": %q,
			"inputResponses": {%q: {"action": "accept", "content": %s}}`, state, id, content))
	}
	const yes = `{"confirm": true}`
	id, state := ask(20)
	_, otherState := ask(30)
	for name, a := range map[string]answer{
		"a changed state":         resume(conv, "refund", id, state[:20]+strings.ToUpper(state[20:]), yes),
		"another tool":            resume(conv, "get_order", id, state, yes),
		"another conversation":    resume(s.trusted(), "refund", id, state, yes),
		"one that is not trusted": resume(s.Conversation("ines"), "refund", id, state, yes),
	} {
		if a.text("error", "code") != "-32602" {
			t.Errorf("%s: %s", name, a.body)
		}
	}
	s.want(resume(conv, "refund", id, otherState, yes), "awaiting_confirmation", 0)
	s.want(resume(conv, "refund", id, state, `{}`), "awaiting_confirmation", 0)
	s.want(resume(conv, "refund", id, state, `{"confirm": "true"}`), "awaiting_confirmation", 0)
	contains(t, resume(conv, "refund", id, state, yes).body, `"amount":20`)
	if s.refunds.Load() != 1 {
		t.Errorf("%d refunds", s.refunds.Load())
	}
}
