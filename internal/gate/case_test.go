package gate_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

var cases = gate.InboxFilter{Queue: action.Cases}

// topLevel is the edit that adds settings to the shop's catalogue.
func topLevel(yaml string) []string { return []string{"backends:\n", yaml + "\nbackends:\n"} }

func TestACaseIsClaimedAnsweredAndClosedInSightOfAll(t *testing.T) {
	s := newShop(t, topLevel("handoff: {to: desk}")...)
	ctx, ana, dee, dom := t.Context(), s.Conversation("ana"), s.Approver("Dee", "desk"), s.Approver("Dom", "desk")
	s.set(func() { s.state = "suspect" })
	id := s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 5}`), action.HandedOff).ID
	if again := s.Propose(ana, "refund", `{"id": "o1", "amount": 5.0}`); again.Case.ID != id {
		t.Errorf("the same call opened another case: %+v", again.Case)
	}
	s.wantQueue(dee, cases, id)
	for _, key := range []string{s.Approver("Fay", "finance"), s.AppKey, ana.UserToken, ana.AgentToken} {
		s.wantError(gate.ErrForbidden)(s.Gate.Claim(ctx, s.As(key), id))
	}
	s.wantError(gate.ErrOwnRequest)(s.Gate.CloseCase(ctx, s.As(s.Approver("Ana", "desk")), id, ""))
	seenByAll := func(state action.CaseState, words string) {
		t.Helper()
		for _, key := range []string{s.AppKey, ana.UserToken, ana.AgentToken} {
			if v := s.Get(key, id); v.Case.State != state || v.Case.ClaimedBy != "" || !strings.Contains(v.Message, words) {
				t.Errorf("got %+v: %s", v.Case, v.Message)
			}
		}
	}

	s.Must(s.Gate.Claim(ctx, s.As(dee), id))
	seenByAll(action.CaseClaimed, "Someone is dealing with it.")
	s.wantError(gate.ErrClaimed)(s.Gate.AnswerCase(ctx, s.As(dom), id, "Hello."))
	s.Must(s.Gate.Release(ctx, s.As(dom), id))
	s.Must(s.Gate.AnswerCase(ctx, s.As(dom), id, "Which card was it?"))
	seenByAll(action.CaseClaimed, "Which card was it?")
	s.Must(s.Gate.Reply(ctx, s.As(ana.UserToken), id, "The blue one."))
	s.wantError(gate.ErrMovedOn)(s.Gate.MarkDone(ctx, s.As(dom), s.Seen(dom, id))) // nobody consented to it
	s.Must(s.Gate.CloseCase(ctx, s.As(dom), id, "We will call you."))
	seenByAll(action.CaseClosed, "We will call you.")
	s.wantQueue(dee, cases)
	s.wantError(gate.ErrMovedOn)(s.Gate.Claim(ctx, s.As(dee), id))
	s.wantEffects(0)
}

func TestSilenceCanBecomeACaseWhosePayloadOutlivesRetention(t *testing.T) {
	s := newShop(t)
	id, dan := s.forStaff(s.Conversation("ana"), "o1", 2000), s.Approver("Dan", "director")
	s.Pass(time.Hour)
	sweep := func() *gate.View {
		s.Pass(24 * time.Hour)
		testkit.Check(t, s.Store.Write(func(tx *store.Tx) error { _, err := tx.DeletePayloads(tx.Now); return err }))
		return s.Get(dan, id)
	}
	if v := sweep(); v.Review.Erased || v.Case.Reason != action.Unanswered {
		t.Errorf("while it is open: %+v, %+v", v.Review, v.Case)
	}
	s.Must(s.Gate.CloseCase(t.Context(), s.As(dan), id, ""))
	if !sweep().Review.Erased {
		t.Error("a closed case keeps its payload")
	}
}

func TestADisputeOpensACaseAtOnce(t *testing.T) {
	s := newShop(t)
	ana, fay := s.Conversation("ana"), s.Approver("Fay", "finance")
	dispute := func(key, id string) (*gate.View, error) { return s.Gate.Dispute(t.Context(), s.As(key), id, "Not me.") }
	waiting := s.forStaff(ana, "a1", 200)
	s.wantError(gate.ErrForbidden)(dispute(ana.AgentToken, waiting))
	s.wantError(gate.ErrNotFound)(dispute(s.Conversation("ben").UserToken, waiting))
	s.want(s.Must(dispute(ana.UserToken, waiting)), action.HandedOff, action.Disputed)
	s.want(s.Approve(fay, waiting), action.HandedOff)
	s.want(s.Propose(ana, "refund", `{"id": "a1", "amount": 200}`), action.HandedOff)
	s.wantEffects(0)

	s.Pass(time.Second)
	red := s.Propose(ana, "tag", `{"id": "o1", "tag": "red"}`).ID
	s.Propose(ana, "tag", `{"id": "o1", "tag": "blue"}`)
	s.Must(dispute(ana.UserToken, red))
	if v := s.want(s.Must(dispute(ana.UserToken, red)), action.Succeeded); len(v.Messages) != 1 || v.Allows(gate.VerbDispute) {
		t.Errorf("got %+v", v)
	}
	s.wantQueue(fay, cases, waiting, red)
	s.Propose(ana, "tag", `{"id": "o1", "tag": "red"}`) // the dispute has not made the old answer the latest
	s.wantEffects(3)
}

func TestTheAgentCanAskForAPersonEvenWhenStopped(t *testing.T) {
	s := newShop(t, topLevel("handoff: {to: desk}\nforbidden: {pay: {what: Pay money out, to: finance, say: Only finance pays.}}")...)
	visitor, dee, fay := s.Open(gate.Opening{}), s.Approver("Dee", "desk"), s.Approver("Fay", "finance")
	tools, err := s.Gate.Tools(s.As(visitor.AgentToken))
	if err != nil || tools[1].Name != "aval_ask_for_person" || !strings.Contains(tools[1].Purpose.In("en"), "pay (Pay money out)") {
		t.Fatalf("got %+v, %v", tools, err)
	}
	testkit.Check(t, s.Gate.Suspend(t.Context(), s.As(dee), store.Stop{}))
	s.want(s.Propose(visitor, "aval_ask_for_person", `{"request": "Help.", "topic": "fly"}`), action.Invalid)
	help := s.want(s.Propose(visitor, "aval_ask_for_person", `{"request": "Wants a person."}`), action.HandedOff, action.AskedForPerson)
	s.Propose(visitor, "aval_ask_for_person", `{"request": "Wants a person."}`)
	s.wantQueue(dee, cases, help.ID)

	pay := s.want(s.Propose(visitor, "aval_ask_for_person", `{"request": "Wants 40 back.", "topic": "pay"}`), action.HandedOff, action.Forbidden)
	s.want(s.Propose(visitor, "pay", `{"amount": 40.00}`), action.HandedOff, action.Forbidden)
	s.wantQueue(fay, cases, pay.ID)
	v := s.Get(fay, pay.ID)
	if len(v.Messages) != 2 || v.Messages[1].Text != `{"amount":40.00}` || v.Messages[0].From != "agent" ||
		v.Review.Asked[0].Why != "Pay money out" || !strings.HasPrefix(pay.Message, "Only finance pays.") {
		t.Errorf("got %+v, %+v", v, v.Review)
	}
}

func TestTakingOverPausesTheWritesOfThatConversationOnEveryNode(t *testing.T) {
	s := newShop(t)
	ana, dee, other := s.Conversation("ana"), s.Approver("Dee", "desk"), s.Node(shopCatalog)
	waiting, id := s.refund(ana, "5"), s.Propose(ana, "aval_ask_for_person", `{"request": "Help."}`).ID
	s.Must(s.Gate.TakeOver(t.Context(), s.As(dee), id))

	s.want(other.Propose(ana, "tag", `{"id": "a1"}`), action.Suspended, action.Paused)
	s.want(other.Confirm(ana, waiting), action.Approved, action.Paused)
	s.want(s.Propose(ana, "get_order", `{"id": "o1"}`), action.Succeeded)
	s.Pass(time.Minute)
	s.wantEffects(0)
	s.wantQueue(dee, gate.InboxFilter{Queue: action.Held}, waiting)
	s.want(s.Propose(s.Conversation("ana"), "tag", `{"id": "a2"}`), action.Succeeded)

	s.Must(s.Gate.HandBack(t.Context(), s.As(dee), id))
	s.Pass(0)
	s.want(s.Get(dee, waiting), action.Succeeded)
	s.Must(s.Gate.TakeOver(t.Context(), s.As(dee), id))
	s.Must(s.Gate.CloseCase(t.Context(), s.As(dee), id, ""))
	s.want(other.Propose(ana, "tag", `{"id": "a1"}`), action.Succeeded)
}

// held returns a confirmed refund that the stop switch holds, and what lifts the stop.
func (s *shop) held(conv *gate.Ticket, staff, amount string) (id string, resume func()) {
	id = s.refund(conv, amount)
	testkit.Check(s.T, s.Gate.Suspend(s.T.Context(), s.As(staff), store.Stop{Tool: "refund"}))
	s.want(s.Confirm(conv, id), action.Approved, action.Stopped)
	return id, func() {
		testkit.Check(s.T, s.Gate.Resume(s.T.Context(), s.As(staff), "", "refund"))
		s.Pass(time.Second)
	}
}

func TestWhatIsDoneByHandNeverAlsoRuns(t *testing.T) {
	s := newShop(t)
	ana, dee := s.Conversation("ana"), s.Approver("Dee", "desk")
	id, resume := s.held(ana, dee, "5")
	s.wantQueue(dee, gate.InboxFilter{Queue: action.Held}, id)
	s.want(s.Must(s.Gate.TakeOver(t.Context(), s.As(dee), id)), action.HandedOff, action.TakenOver)
	resume()
	s.want(s.Propose(s.Conversation("ana"), "refund", `{"id": "o1", "amount": 5}`), action.HandedOff)
	s.wantError(gate.ErrStaleHash)(s.Gate.MarkDone(t.Context(), s.As(dee), gate.Answer{Action: id}))
	s.want(s.Must(s.Gate.MarkDone(t.Context(), s.As(dee), s.Seen(dee, id))), action.Succeeded, action.DoneByHand)
	if again := s.Propose(ana, "refund", `{"id": "o1", "amount": 5}`); !again.Replayed {
		t.Errorf("got %+v", again)
	}
	s.wantQueue(dee, cases)

	id, resume = s.held(ana, dee, "6")
	s.want(s.Must(s.Gate.MarkDone(t.Context(), s.As(dee), s.Seen(dee, id))), action.Succeeded, action.DoneByHand)
	resume()
	s.wantEffects(0)

	id, resume = s.held(ana, dee, "7")
	resume()
	s.wantError(gate.ErrMovedOn)(s.Gate.TakeOver(t.Context(), s.As(dee), id))
	s.wantError(gate.ErrMovedOn)(s.Gate.MarkDone(t.Context(), s.As(dee), s.Seen(dee, id)))
}

func TestTakingOverAndResumingRaceToOneWinner(t *testing.T) {
	s := newShop(t)
	dee, other, ran := s.Approver("Dee", "desk"), s.Node(shopCatalog), 0
	for i := range 8 {
		id, resume := s.held(s.Conversation("ana"), dee, "1."+strings.Repeat("1", i+1))
		var race sync.WaitGroup
		race.Go(resume)
		for range i * 3 { // so that it comes at different moments of the re-check
			other.Get(dee, id)
		}
		_, err := other.Gate.TakeOver(t.Context(), other.As(dee), id)
		if race.Wait(); err != nil {
			ran++
		}
		s.wantEffects(ran)
	}
}
