package mcpserver

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mcpwire"
	"github.com/aval-gateway/aval/internal/testkit"
)

var actionID = regexp.MustCompile(`act_\w+`)

func TestEachRevisionListsReadsAndFollowsAWriteAcrossNodes(t *testing.T) {
	for _, revision := range mcpwire.Revisions {
		t.Run(revision, func(t *testing.T) {
			s := newShop(t, 2, 0)
			conv := s.Conversation("ines")
			session := s.connect(conv, revision, nil)
			list, err := session.ListTools(t.Context(), nil)
			testkit.Check(t, err)
			var listed string
			for _, tool := range list.Tools {
				listed += fmt.Sprintln(tool.Name, "reads", tool.Annotations.ReadOnlyHint, "destroys", *tool.Annotations.DestructiveHint)
			}
			contains(t, listed, "get_order reads true destroys false", "refund reads false destroys true", "aval_status reads true")
			contains(t, said(t, session, "get_order", object{"id": "a", "region": "Évora"}), `{"id":9007199254740993,"price":19.10}`)

			pending := said(t, session, "refund", object{"amount": 20})
			id := actionID.FindString(pending)
			contains(t, pending, "status: pending", "https://aval.example/actions/"+id, StatusTool)
			if strings.Contains(pending, s.Get(conv.UserToken, id).Hash) || s.refunds.Load() != 0 {
				t.Error("the model saw the hash, or the refund ran without consent")
			}
			s.Confirm(conv, id)
			contains(t, said(t, session, StatusTool, object{"id": id, "wait": 30}), `{"paid":{"amount":20,"customer":"ines"}}`)
		})
	}
}

func TestTheListIsFilteredForTheConversation(t *testing.T) {
	s := newShop(t, 1, 0)
	const list = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`
	user := s.post(s.Conversation("ines").AgentToken, list).body
	visitor := s.post(s.Open(gate.Opening{Locale: "fr"}).AgentToken, list).body
	contains(t, user, `"refund"`, "aval_repeat")
	contains(t, visitor, `"get_order"`, "Savoir ce qu")
	if strings.Contains(user, "get_ledger") || strings.Contains(user, "customer") || strings.Contains(visitor, `"refund"`) {
		t.Errorf("too much is listed:\n%s\n%s", user, visitor)
	}
	if a := s.call(s.Conversation("ines"), "get_ledger", "{}"); a.text("error", "code") != "-32602" {
		t.Errorf("an internal tool: %s", a.body)
	}
}

func TestAnApprovalAfterThreeMinutesRunsOnceAndIsReported(t *testing.T) {
	s := newShop(t, 2, 0)
	conv := s.Conversation("ines")
	id := s.want(s.call(conv, "refund", `{"amount": 900}`), "awaiting_approval", 0)
	s.Pass(3 * time.Minute)
	s.want(s.call(conv, "refund", `{"amount": 900}`), "awaiting_approval", 0)
	outcome := make(chan answer)
	go func() { outcome <- s.call(conv, StatusTool, `{"id": "`+id+`", "wait": "45s"}`) }()
	s.Approve(s.Approver("Rui", "finance"), id)
	if a := <-outcome; a.text("result", "structuredContent", "paid", "amount") != "900" || s.refunds.Load() != 1 {
		t.Errorf("%d refunds, and the status is %s", s.refunds.Load(), a.body)
	}
	contains(t, s.call(s.Conversation("joao"), StatusTool, `{"id": "`+id+`"}`).body, "no such action", `"isError":true`)
}

func TestNoCallOutlastsTheClientsPatience(t *testing.T) {
	t.Parallel()
	s := newShop(t, 1, 2*time.Second)
	conv := s.Conversation("ines")
	id := s.want(s.call(conv, "refund", `{"amount": 1, "note": "slow"}`), "running", 0)
	<-s.arrived
	s.want(s.call(conv, StatusTool, `{"id": "`+id+`", "wait": 3000}`), "running", 0)
	s.want(s.call(conv, "get_order", `{"id": "slow"}`), "failed", 0)
	close(s.release)
	if v := s.Must(s.Gate.Wait(t.Context(), s.As(conv.AgentToken), id, time.Minute)); v.Status != "succeeded" || s.refunds.Load() != 1 {
		t.Errorf("%s, with %d refunds", v.Status, s.refunds.Load())
	}
}

func TestCancellingStopsAReadButNeverAnEffect(t *testing.T) {
	s := newShop(t, 1, 0)
	conv := s.Conversation("ines")
	const cancel = `{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}`
	done := make(chan answer)
	go func() { done <- s.call(conv, "get_order", `{"id": "slow"}`) }()
	<-s.arrived
	s.post(conv.AgentToken, cancel)
	<-s.left
	if a := <-done; a.body != "" {
		t.Errorf("a cancelled call was answered: %s", a.body)
	}

	go func() { done <- s.call(conv, "get_order", `{"id": "slow"}`) }()
	<-s.arrived
	s.post(s.Conversation("joao").AgentToken, cancel)
	s.release <- struct{}{}
	contains(t, (<-done).body, "19.10")

	go func() { done <- s.call(conv, "refund", `{"amount": 1, "note": "slow"}`) }()
	<-s.arrived
	s.post(conv.AgentToken, cancel)
	close(s.release)
	<-done
	s.want(s.call(conv, "refund", `{"amount": 1, "note": "slow"}`), "succeeded", 1)
}

func TestARepeatIsReplayedUnlessItIsDeliberate(t *testing.T) {
	s := newShop(t, 1, 0)
	conv := s.Conversation("ines")
	contains(t, s.call(conv, "refund", `{"amount": 1, "aval_repeat": null}`).body, "paid")
	again := s.call(conv, "refund", `{"amount": 1}`)
	id := s.want(again, "succeeded", 1)
	contains(t, again.body, "already done", "aval_repeat set to "+id)
	s.want(s.call(conv, "refund", `{"amount": 1, "aval_repeat": "act_none"}`), "invalid", 1)
	s.Confirm(conv, s.want(s.call(conv, "refund", `{"amount": 1, "aval_repeat": "`+id+`"}`), "awaiting_confirmation", 1))
	if s.refunds.Load() != 2 {
		t.Errorf("%d refunds", s.refunds.Load())
	}
}

func TestRefusalsAreToolErrors(t *testing.T) {
	s := newShop(t, 1, 0)
	conv := s.Conversation("joao")
	for arguments, want := range map[string]string{
		`{"amount": "ten"}`: "amount", `{"amount": 1, "amount": 900}`: "twice", `{"amount": 1e999}`: "digits",
		`{"amount": -1}`: "not allowed", `[1]`: "object",
	} {
		contains(t, s.call(conv, "refund", arguments).body, `"isError":true`, want)
	}
	contains(t, s.call(conv, StatusTool, `{"id": "x", "wait": -1}`).body, `"isError":true`, "seconds")
	contains(t, s.call(conv, "aval_ask_for_person", `{"request": "Help."}`).body, `"isError":false`, "handed_off")
	foreign, absent := s.call(conv, "get_order", `{"id": "a"}`), s.call(conv, "get_order", `{"id": "none"}`)
	if actionID.ReplaceAllString(foreign.body, "") != actionID.ReplaceAllString(absent.body, "") || s.refunds.Load() != 0 {
		t.Errorf("another's order can be told from none:\n%s\n%s", foreign.body, absent.body)
	}
}

func TestWrongRequestsAreRefused(t *testing.T) {
	s := newShop(t, 1, 0)
	conv := s.Conversation("ines")
	const ping = `{"jsonrpc": "2.0", "id": 9007199254740993, "method": "ping"}`
	send := func(body string, headers ...string) answer { return s.post(conv.AgentToken, body, headers...) }
	order := func(headers ...string) answer {
		return s.callStateless(conv, "get_order", `"arguments": {"id": "a", "region": "eu"}`, headers...)
	}
	for name, c := range map[string]struct {
		answer
		status int
		part   string
	}{
		"an exact id":     {send(ping, "Origin", "https://aval.example"), 200, `"id":9007199254740993`},
		"no token":        {s.post("", ping), 401, "credential"},
		"a user's token":  {s.post(conv.UserToken, ping), 403, "forbidden"},
		"an app's key":    {s.post(s.AppKey, ping), 403, "forbidden"},
		"another site":    {send(ping, "Origin", "https://aval.example.test"), 403, "origin"},
		"a null origin":   {send(ping, "Origin", "null"), 403, "origin"},
		"an odd revision": {send(ping, mcpwire.HeaderRevision, "1999-01-01"), 400, "-32022"},
		"not JSON":        {send(`{"jsonrpc`), 400, "-32700"},
		"a batch":         {send("[" + ping + "]"), 400, "-32600"},
		"two names":       {send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","name":"b","arguments":{}}}`), 400, "-32700"},
		"a map as an id":  {send(`{"jsonrpc":"2.0","id":{},"method":"ping"}`), 400, "-32600"},
		"an odd cancel":   {send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}`), 202, ""},
		"a stray answer":  {send(`{"jsonrpc":"2.0","id":"x","result":{"action":"accept"}}`), 400, "no question"},
		"resources":       {send(`{"jsonrpc":"2.0","id":1,"method":"resources/list"}`), 200, "-32601"},
		"too large":       {send(strings.Repeat(" ", 1<<20+1)), http.StatusRequestEntityTooLarge, "too_large"},
		"right headers":   {order("Mcp-Param-Region", "eu"), 200, "19.10"},
		"no mirror":       {order(), 400, "-32020"},
		"a wrong name":    {order("Mcp-Param-Region", "eu", mcpwire.HeaderName, "refund"), 400, "-32020"},
		"a wrong method":  {order("Mcp-Param-Region", "eu", mcpwire.HeaderMethod, "ping"), 400, "-32020"},
	} {
		if c.answer.status != c.status || !strings.Contains(c.body, c.part) {
			t.Errorf("%s: got %d %s; want %d and %s", name, c.answer.status, c.body, c.status, c.part)
		}
	}
}
