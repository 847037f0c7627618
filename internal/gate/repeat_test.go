package gate_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
)

func TestTheSameCallGetsTheStoredAnswer(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	if s.refund(ana, "10.0") != id {
		t.Fatal("the same call did not join the one that waits")
	}
	s.Confirm(ana, id)
	s.set(func() { s.state = "suspect" }) // repeats are settled before rules
	again := s.want(s.Propose(s.Conversation("ana"), "refund", `"{\"amount\": 1e1, \"id\": \"o1\", \"via\": null}"`), action.Succeeded)
	if s.wantEffects(1); again.ID != id || !again.Replayed || string(again.Result) != `{"id":"o1"}` {
		t.Errorf("got %+v", again)
	}
	s.set(func() { s.state = "paid" })
	s.Pass(10 * time.Minute)
	s.refund(ana, "10")
}

func TestAnAnswerIsNotReplayedOnceItsTargetHasMoved(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	for _, tag := range []string{"red", "blue", "red"} {
		s.want(s.Propose(ana, "tag", `{"id": "o1", "tag": "`+tag+`"}`), action.Succeeded)
	}
	s.wantEffects(3)
}

func TestARefusalStandsWhenTheModelInsists(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	s.Must(s.Gate.Decline(t.Context(), s.As(ana.UserToken), s.Seen(ana.UserToken, id)))
	if again := s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 10}`), action.Declined); again.ID != id {
		t.Errorf("a second card was made: %+v", again)
	}
	s.want(s.Confirm(ana, id), action.Declined)
	s.wantEffects(0)
}

func TestTwinsAtOnceHaveOneEffect(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	other := s.Node(shopCatalog)
	var twins sync.WaitGroup
	for range 10 {
		twins.Go(func() { s.Propose(ana, "tag", `{"id": "o1"}`) })
		twins.Go(func() { other.Propose(ana, "tag", `{"id": "o1"}`) })
	}
	twins.Wait()
	s.wantEffects(1)
}

func (s *shop) tag(conv *gate.Ticket, id string, p gate.Proposal) (*gate.View, error) {
	p.Tool, p.Arguments = "tag", map[string]any{"id": id}
	return s.Gate.Propose(s.T.Context(), s.As(conv.AgentToken), p)
}

func TestIdempotencyKeys(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.Must(s.tag(ana, "o1", gate.Proposal{IdempotencyKey: "k1"})).ID
	fresh := s.Must(s.tag(ana, "o1", gate.Proposal{IdempotencyKey: "k2"}))
	s.Pass(20 * time.Hour)
	for _, v := range []*gate.View{
		fresh, s.Must(s.tag(ana, "o1", gate.Proposal{IdempotencyKey: "k1"})), s.Must(s.tag(ana, "o1", gate.Proposal{IdempotencyKey: "k2"})),
	} {
		if v.ID != id {
			t.Errorf("got a new action: %+v", v)
		}
	}
	if _, err := s.tag(ana, "a1", gate.Proposal{IdempotencyKey: "k1"}); !errors.As(err, new(*gate.InputError)) {
		t.Errorf("a key used for another call: got %v", err)
	}
	s.wantEffects(1)
	if bens := s.Must(s.tag(s.Conversation("ben"), "o1", gate.Proposal{IdempotencyKey: "k1"})); bens.ID == id {
		t.Error("a key reached another user's action")
	}
}

func TestADeliberateRepeatAlwaysNeedsAPerson(t *testing.T) {
	s := newShop(t, "{id: harmless, then: allow,", "{id: harmless, then: warn,")
	ana := s.Conversation("ana")
	first := s.Must(s.tag(ana, "o1", gate.Proposal{})).ID
	s.want(s.Must(s.tag(ana, "a1", gate.Proposal{RepeatOf: first})), action.Invalid, action.InvalidRepeat)

	repeat := s.want(s.Must(s.tag(ana, "o1", gate.Proposal{RepeatOf: first})), action.AwaitingConfirmation).ID
	s.wantEffects(1)
	s.want(s.Confirm(ana, repeat), action.Succeeded)
	if retry := s.Must(s.tag(ana, "o1", gate.Proposal{RepeatOf: first})); retry.ID != repeat {
		t.Errorf("a retry of the repeat is new: %+v", retry)
	}
	s.wantEffects(2)
}

func TestAModelAsksForARepeatInItsArguments(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	first := s.want(s.Propose(ana, "tag", `{"id": "o1", "aval_repeat": null}`), action.Succeeded)
	s.want(s.Propose(ana, "tag", `{"id": "o1", "aval_repeat": "act_none"}`), action.Invalid)
	again := s.Propose(ana, "tag", `"{\"id\": \"o1\", \"aval_repeat\": \"`+first.ID+`\"}"`)
	s.want(again, action.AwaitingConfirmation)
	s.want(s.Confirm(ana, again.ID), action.Succeeded)
	s.wantEffects(2)
}
