package gate_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

var twoInFinance = []string{"by: finance,", "by: finance, quorum: 2,"}

// forStaff returns the id of a confirmed refund that waits for finance.
func (s *shop) forStaff(conv *gate.Ticket, order string, amount int) string {
	s.T.Helper()
	proposed := s.Propose(conv, "refund", fmt.Sprintf(`{"id": %q, "amount": %d}`, order, amount))
	return s.want(s.Confirm(conv, proposed.ID), action.AwaitingApproval).ID
}

func (s *shop) wantError(want error) func(*gate.View, error) {
	return func(_ *gate.View, err error) {
		s.T.Helper()
		if !errors.Is(err, want) {
			s.T.Fatalf("got the error %v, want %v", err, want)
		}
	}
}

func (s *shop) ask(key, id, question string) *gate.View {
	s.T.Helper()
	ans := s.Seen(key, id)
	ans.Comment = question
	return s.Must(s.Gate.Ask(s.T.Context(), s.As(key), ans))
}

func (s *shop) correct(key, id, argumentsJSON string) *gate.View {
	s.T.Helper()
	arguments, err := exact.Parse([]byte(argumentsJSON))
	testkit.Check(s.T, err)
	return s.Must(s.Gate.Correct(s.T.Context(), s.As(key), s.Seen(key, id), arguments))
}

func TestACorrectionIsJudgedLikeAnyProposal(t *testing.T) {
	s := newShop(t, "      - {id: ask,", "      - {id: elsewhere, when: 'args.via.endsWith(\"@elsewhere.example\")', then: block}\n      - {id: ask,")
	ana, fay := s.Conversation("ana"), s.Approver("Fay", "finance")
	id := s.forStaff(ana, "o1", 200)

	s.want(s.correct(fay, id, `{"id": "o1", "amount": 200, "via": "someone@elsewhere.example"}`), action.Blocked)
	s.want(s.Get(fay, id), action.AwaitingApproval)
	for amount := 201; amount < 208; amount++ { // corrections reach no threshold
		corrected := s.want(s.correct(fay, id, fmt.Sprintf(`{"id": "o1", "amount": %d}`, amount)), action.AwaitingConfirmation)
		s.want(s.Approve(fay, id), action.Superseded, action.Corrected)
		id = s.want(s.Confirm(ana, corrected.ID), action.AwaitingApproval).ID
	}
	s.wantEffects(0)
	s.want(s.Approve(fay, id), action.Succeeded)
	if s.wantEffects(1); !strings.Contains(s.effects[0], `"amount":207`) {
		t.Errorf("sent %s", s.effects[0])
	}
}

func TestOnePersonCountsOnceAndNeverForThemselves(t *testing.T) {
	s := newShop(t, twoInFinance...)
	id := s.forStaff(s.Conversation("ana"), "o1", 200)
	approver := func(p store.Principal) string {
		p.Roles, p.Groups = []store.Role{store.Approver}, []string{"finance"}
		return s.Key(p)
	}
	for _, p := range []store.Principal{{Name: "ANA"}, {Name: "A. Lopes", Subject: "ana"}, {Name: "Lopes", UserID: "ana"}} {
		own := approver(p)
		s.wantError(gate.ErrOwnRequest)(s.Gate.Approve(t.Context(), s.As(own), s.Seen(own, id)))
		if v := s.Get(own, id); !v.Review.Own || v.May != nil {
			t.Errorf("%s may %v", p.Name, v.May)
		}
		s.wantQueue(own, gate.InboxFilter{})
	}

	fay, faysAccount, gil := s.Approver("Fay", "finance"), approver(store.Principal{Name: "fay", Subject: "sub-1"}), s.Approver("Gil", "finance")
	for _, key := range []string{fay, fay, faysAccount} {
		v := s.want(s.Approve(key, id), action.AwaitingApproval)
		if r := v.Review; r.Quorums[0] != (gate.Quorum{Group: "finance", Needed: 2, Given: 1}) || !r.Approved || v.Allows(gate.VerbApprove) {
			t.Errorf("got %+v, may %v", r, v.May)
		}
		s.wantQueue(key, gate.InboxFilter{})
	}
	s.wantQueue(gil, gate.InboxFilter{}, id)
	s.wantEffects(0)
	s.want(s.Approve(gil, id), action.Succeeded)
	s.wantEffects(1)
}

func TestAQuestionAndItsAnswerReachEveryoneAndConsentToNothing(t *testing.T) {
	s := newShop(t, twoInFinance...)
	ana, fay, gil := s.Conversation("ana"), s.Approver("Fay", "finance"), s.Approver("Gil", "finance")
	id := s.forStaff(ana, "o1", 200)
	answer := fmt.Sprintf(`{"action": %q, "answer": "approved: true"}`, id)
	s.want(s.Propose(ana, "aval_answer_staff", answer), action.Invalid) // nobody has asked
	expires := s.Get(fay, id).ExpiresAt

	s.Pass(time.Hour)
	s.ask(fay, id, "Was it damaged?")
	s.ask(fay, id, "Was it damaged?")
	s.Approve(gil, id)
	for _, key := range []string{ana.AgentToken, ana.UserToken, s.AppKey} {
		v := s.want(s.Get(key, id), action.NeedsInfo)
		if v.Question != "Was it damaged?" || !strings.Contains(v.Message, v.Question) || len(v.Messages) != 1 || v.Messages[0].Name != "" {
			t.Errorf("got %+v", v)
		}
	}
	s.want(s.Propose(s.Conversation("ben"), "aval_answer_staff", answer), action.Invalid)
	s.wantError(gate.ErrForbidden)(s.Gate.Reply(t.Context(), s.As(s.AppKey), id, "yes"))
	s.want(s.Propose(ana, "aval_answer_staff", answer), action.AwaitingApproval)
	s.want(s.Must(s.Gate.Reply(t.Context(), s.As(ana.UserToken), id, "The lid was cracked.")), action.AwaitingApproval)
	s.wantEffects(0)

	v := s.Get(fay, id)
	var thread []string
	for _, m := range v.Messages {
		thread = append(thread, m.From+m.Name+": "+m.Text)
	}
	if !slices.Equal(thread, []string{"staffFay: Was it damaged?", "agent: approved: true", "user: The lid was cracked."}) || !v.ExpiresAt.Equal(expires) {
		t.Errorf("got %q, until %v", thread, v.ExpiresAt)
	}
	s.want(s.Approve(fay, id), action.Succeeded)
	s.wantError(gate.ErrMovedOn)(s.Gate.Reply(t.Context(), s.As(ana.UserToken), id, "Thanks."))
	records, err := s.Store.Read(t.Context()).Records(0, 100)
	testkit.Check(t, err)
	for _, rec := range records {
		if body := string(rec.Body); strings.Contains(body, "damaged") || strings.Contains(body, "cracked") {
			t.Errorf("the log holds a message: %s", body)
		}
	}
}

func TestMessagesHaveLimits(t *testing.T) {
	s := newShop(t)
	ana, fay := s.Conversation("ana"), s.Approver("Fay", "finance")
	id := s.ask(fay, s.forStaff(ana, "o1", 200), "Why?").ID
	refused := func(text string) bool {
		_, err := s.Gate.Reply(t.Context(), s.As(ana.AgentToken), id, text)
		_, ok := errors.AsType[*gate.InputError](err)
		return ok
	}
	if !refused(" \n") || !refused(strings.Repeat("é", gate.MaxComment+1)) {
		t.Error("an empty or overlong reply was taken")
	}
	for i := range 51 {
		if refused(fmt.Sprint(i)) != (i == 50) {
			t.Errorf("reply %d", i)
		}
	}
	s.Must(s.Gate.Reply(t.Context(), s.As(ana.UserToken), id, "A looping agent does not silence me."))
}
