package gate_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheRecheckJudgesFreshFacts(t *testing.T) {
	for name, c := range map[string]struct {
		change func(s *shop, conv *gate.Ticket)
		want   action.Status
	}{
		"a fact hands off":      {func(s *shop, _ *gate.Ticket) { s.set(func() { s.state = "suspect" }) }, action.HandedOff},
		"a fact asks for staff": {func(s *shop, _ *gate.Ticket) { s.set(func() { s.state = "late" }) }, action.AwaitingApproval},
		"a shown fact changes":  {func(s *shop, _ *gate.Ticket) { s.set(func() { s.total = "81.00" }) }, action.Superseded},
		"the request changes":   {func(s *shop, _ *gate.Ticket) { s.Load(shopWith(t, "}/refund", "}/void")) }, action.Superseded},
		"the tool is gone":      {func(s *shop, _ *gate.Ticket) { s.Load(shopWith(t, "  refund:", "  repay:")) }, action.Blocked},
		"a right is withdrawn": {func(s *shop, conv *gate.Ticket) {
			barred := gate.User{ID: "ana", Attrs: exact.Object{"barred": true}}
			testkit.Check(s.T, s.Gate.NameUser(s.T.Context(), s.As(s.AppKey), conv.ID, barred))
		}, action.Blocked},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			ana := s.Conversation("ana")
			id := s.refund(ana, "10")
			c.change(s, ana)
			s.want(s.Confirm(ana, id), c.want)
			s.wantEffects(0)
		})
	}
}

func TestWhatKeepsChangingIsHandedOff(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	for i := range 2 {
		s.set(func() { s.total = strconv.Itoa(81 + i) })
		next := s.Get(ana.UserToken, s.want(s.Confirm(ana, id), action.Superseded).ReplacedBy)
		if next.Replaces != id || len(next.Differences) != 1 || next.Differences[0].After != "10 of "+s.total {
			t.Fatalf("the new action does not show what changed: %+v", next)
		}
		if id = next.ID; s.refund(ana, "10") != id {
			t.Fatal("the same proposal does not join the new action")
		}
	}
	s.set(func() { s.total = "99" })
	s.want(s.Confirm(ana, id), action.HandedOff, action.KeepsChanging)
	s.wantEffects(0)
}

func TestACheckThatCannotBeMadeIsTriedAgain(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	s.set(func() { s.readCode = 503 })
	s.want(s.Confirm(ana, id), action.Approved)
	s.Pass(time.Minute)
	s.wantEffects(0)
	s.set(func() { s.readCode = 0 })
	s.Pass(time.Minute)
	s.want(s.Get(ana.AgentToken, id), action.Succeeded)
}

func TestTheStopSwitchHoldsEverything(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	elsewhere := s.Node(shopCatalog).Gate
	testkit.Check(t, elsewhere.Suspend(t.Context(), auth.AsOperator(), store.Stop{}))
	reads := s.reads
	s.want(s.Propose(ana, "get_order", `{"id": "o1"}`), action.Suspended, action.Stopped)
	s.want(s.Propose(ana, "tag", `{"id": "a1"}`), action.Suspended, action.Stopped)
	s.want(s.Confirm(ana, id), action.Approved, action.Stopped)
	s.Pass(time.Minute)
	if s.wantEffects(0); s.reads != reads {
		t.Error("a read reached the backend")
	}
	testkit.Check(t, elsewhere.Resume(t.Context(), auth.AsOperator(), "", ""))
	s.Pass(0)
	s.want(s.Get(ana.AgentToken, id), action.Succeeded)
}

func TestAnApprovalEndsWithTheApproversRight(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.Confirm(ana, s.refund(ana, "5000")).ID
	leaver := s.Approver("Fay", "finance")
	s.Approve(leaver, id)
	testkit.Check(t, auth.RevokeKey(t.Context(), s.Store, auth.AsOperator(), s.As(leaver).Principal.ID))
	s.want(s.Approve(s.Approver("Di", "director"), id), action.AwaitingApproval, action.RightWithdrawn)
	s.wantEffects(0)
	s.want(s.Approve(s.Approver("Flo", "finance"), id), action.Succeeded)
}

func TestOneAtATimeOnATarget(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	arrived, release := s.holdEffects()
	tagged := make(chan *gate.View)
	go func() { tagged <- s.Propose(ana, "tag", `{"id": "o1"}`) }()
	<-arrived
	s.want(s.Propose(ana, "tag", `{"id": "o1", "tag": "other"}`), action.Suspended, action.TargetBusy)
	s.want(s.Confirm(ana, id), action.Approved, action.TargetBusy)
	s.want(s.Propose(ana, "tag", `{"id": "a1"}`), action.Succeeded)
	s.wantEffects(2)
	release()
	s.want(<-tagged, action.Succeeded)
	s.Pass(time.Second)
	s.want(s.Get(ana.AgentToken, id), action.Succeeded)
}

func TestAnEmptyTargetIsTheModelsToCorrect(t *testing.T) {
	s := newShop(t, "tag: {type: string}}}, target: args.id", "tag: {type: string}}}, target: args.tag")
	ana := s.Conversation("ana")
	for _, call := range [][3]string{{"refund", `{"id": "", "amount": 1}`, "id"}, {"tag", `{"id": "o1"}`, "tag"}} {
		if v := s.want(s.Propose(ana, call[0], call[1]), action.Invalid); !strings.Contains(v.Message, "argument "+call[2]) {
			t.Errorf("%s: %s", call[0], v.Message)
		}
	}
	s.wantEffects(0)
}

func TestANoAfterAYesStopsWhatStillWaits(t *testing.T) {
	s := newShop(t)
	ana, staff := s.Conversation("ana"), s.Approver("rita", "finance")
	id := s.refund(ana, "500")
	s.want(s.Confirm(ana, id), action.AwaitingApproval)
	s.decline(ana, id)
	s.want(s.Approve(staff, id), action.Declined)
	s.wantEffects(0)
}

func TestACommandCannotStopAMisspeltTool(t *testing.T) {
	s := newShop(t)
	command := gate.New(gate.Options{Store: s.Store})
	err := command.Suspend(t.Context(), auth.AsOperator(), store.Stop{Tool: "refnud"})
	if _, refused := errors.AsType[*gate.InputError](err); !refused {
		t.Errorf("got %v, though nothing was stopped", err)
	}
	testkit.Check(t, command.Suspend(t.Context(), auth.AsOperator(), store.Stop{Tool: "refund"}))
	s.want(s.Propose(s.Conversation("ana"), "refund", `{"id": "o1", "amount": 1}`), action.Suspended)
}
