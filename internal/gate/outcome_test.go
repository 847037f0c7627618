package gate_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
)

func TestOnlyCertaintyIsAFailure(t *testing.T) {
	for status, want := range map[int]action.Status{
		200: action.Succeeded, 400: action.Failed, 422: action.Failed,
		307: action.Unknown, 408: action.Unknown, 409: action.Unknown, 500: action.Unknown,
	} {
		s := newShop(t)
		ana := s.Conversation("ana")
		s.answerEffects(status)
		v := s.want(s.Confirm(ana, s.refund(ana, "10")), want)
		offered := strings.Contains(v.Message, "shop.example/refunds")
		if strings.Contains(v.Message, "internals") || v.Result != nil || offered == (want == action.Succeeded) {
			t.Errorf("after %d: %+v", status, v)
		}
		if told := strings.Contains(v.Message, "The bank refused."); told != (status == 422) {
			t.Errorf("after %d: %q", status, v.Message)
		}
	}
}

func TestALostReplyIsReconciledAndNeverResent(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	s.set(func() { s.onEffect = func(http.ResponseWriter) { panic(http.ErrAbortHandler) } })
	id := s.want(s.Confirm(ana, s.refund(ana, "10")), action.Unknown).ID
	for range 5 {
		s.Pass(time.Minute) // "not done yet" proves nothing
		if retry := s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 10}`), action.Unknown); retry.ID != id {
			t.Fatalf("a retry did not join: %+v", retry)
		}
	}
	s.Load(shopWith(t, "  refund:", "  repay:", "  get_order:", "  see_order:", `read("get_order"`, `read("see_order"`, `read("get_order"`, `read("see_order"`))
	s.set(func() { s.state = "refunded" })
	s.Pass(10 * time.Minute)
	s.want(s.Get(ana.AgentToken, id), action.Succeeded, action.Reconciled)
	s.wantEffects(1)
}

func TestAnIdempotentToolIsResentOnlyWhileConsentLasts(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	s.answerEffects(500)
	id := s.want(s.Propose(ana, "tag", `{"id": "o1"}`), action.Unknown).ID
	s.answerEffects(400)
	s.Pass(time.Second)
	s.want(s.Get(ana.AgentToken, id), action.Unknown) // the refusal of a resend says nothing of the first attempt
	s.wantEffects(2)
	s.set(func() { s.onEffect = nil })
	s.Pass(5 * time.Minute)
	s.want(s.Get(ana.AgentToken, id), action.Unknown)
	s.wantEffects(2)

	s.answerEffects(500)
	id = s.Propose(ana, "tag", `{"id": "a1"}`).ID
	s.set(func() { s.onEffect = nil })
	s.Pass(time.Second)
	s.want(s.Get(ana.AgentToken, id), action.Succeeded)
}

func TestAnotherNodeLeavesARunningActionUntilItsDeadline(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	arrived, release := s.holdEffects()
	confirmed := make(chan *gate.View)
	go func() { confirmed <- s.Confirm(ana, id) }()
	<-arrived
	other := s.Node(shopCatalog)
	other.Pass(time.Minute)
	s.want(other.Get(ana.AgentToken, id), action.Running)
	other.Pass(10 * time.Second)
	s.want(other.Get(ana.AgentToken, id), action.Unknown, action.Interrupted)
	release()
	s.want(<-confirmed, action.Succeeded) // the original reply ends it
	s.wantEffects(1)
}
