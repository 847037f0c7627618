package gate_test

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
)

func (s *shop) decline(conv *gate.Ticket, id string) {
	s.Must(s.Gate.Decline(s.T.Context(), s.As(conv.UserToken), s.Seen(conv.UserToken, id)))
}

func TestAModelThatInsistsGetsOneCardAndStaffOneCase(t *testing.T) {
	s := newShop(t)
	ana, dee := s.Conversation("ana"), s.Approver("Dee", "desk")
	card := s.refund(ana, "5")
	s.decline(ana, card)
	var holder string
	for i := 1; i <= 10; i++ {
		v := s.Propose(ana, "refund", `{"id": "o1", "amount": 5}`)
		if i == 5 {
			holder = v.ID
		}
		if i < 5 && (v.ID != card || !strings.Contains(v.Message, "The user declined")) || !strings.Contains(v.Message, "Stop") ||
			i >= 5 && (v.Code != action.Insisting || v.Case.ID != holder) {
			t.Fatalf("attempt %d: %+v", i, v)
		}
	}
	s.wantQueue(dee, cases, holder)
	if v := s.Get(dee, holder); v.Case.About != card || v.Summary.What != "Refund" {
		t.Errorf("staff get %+v", v)
	}
	s.want(s.Propose(ana, "tag", `{"id": "a1"}`), action.Succeeded) // the conversation goes on

	s.Must(s.Gate.CloseCase(t.Context(), s.As(dee), holder, ""))
	s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 5}`), action.Declined) // and the count starts again
	s.wantEffects(1)
}

func TestInsistingInOtherWordsCountsToo(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	for i := range 5 {
		s.decline(ana, s.refund(ana, fmt.Sprint(i+1)))
	}
	s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 9}`), action.HandedOff, action.Insisting)
}

func TestARequestThatKeepsChangingIsHandedOff(t *testing.T) {
	s := newShop(t)
	ana, last := s.Conversation("ana"), ""
	for i := range 5 {
		last = s.refund(ana, fmt.Sprint(i+1))
	}
	v := s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 9}`), action.HandedOff, action.Contradiction)
	s.want(s.Confirm(ana, last), action.Superseded)
	s.want(s.Confirm(ana, v.ID), action.HandedOff)
	s.wantEffects(0)
}

func TestOnlyWhatIsListedCounts(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	declined := s.Propose(ana, "refund", `{"id": "a1", "amount": 5}`)
	s.decline(ana, declined.ID)
	for range 7 {
		s.want(s.Propose(ana, "get_order", `{"id": "o2"}`), action.Blocked)
		s.want(s.Propose(ana, "get_order", `{"id": "o3"}`), action.Blocked)
		s.want(s.Propose(ana, "get_order", `{"id": 1}`), action.Invalid)
		s.want(s.Propose(ana, "refund", `{"id": "o2", "amount": 1}`), action.Blocked)
		s.refund(ana, "5") // joins the open one
		retry := gate.Proposal{Tool: "refund", Arguments: `{"id": "a1", "amount": 5}`, IdempotencyKey: "call-1"}
		s.want(s.Must(s.Gate.Propose(t.Context(), s.As(ana.AgentToken), retry)), action.Declined)
	}
}

func TestAThresholdIsOfOneConversationAndOneWindow(t *testing.T) {
	s := newShop(t, topLevel("handoff: {thresholds: {outside_catalogue: {count: 3, within: 1m, to: it}, contradiction: off}}")...)
	ana := s.Conversation("ana")
	for range 4 {
		s.want(s.Propose(ana, "export", `{}`), action.Invalid)
		s.want(s.Propose(s.Conversation("ana"), "export", `{}`), action.Invalid)
		s.Pass(30 * time.Second)
	}
	s.want(s.Propose(ana, "export", `{}`), action.Invalid)
	if v := s.want(s.Propose(ana, "dump", `{}`), action.HandedOff, action.OutsideCatalog); v.Case.Queue != "it" {
		t.Errorf("got %+v", v.Case)
	}
	for i := range 7 {
		s.refund(ana, fmt.Sprint(i+1))
	}
}

func TestAThresholdIsExactAcrossNodes(t *testing.T) {
	s := newShop(t)
	ana, nodes := s.Conversation("ana"), []*gatetest.World{s.World, s.Node(shopCatalog)}
	var calls sync.WaitGroup
	var invalid, opened atomic.Int32
	for i := range 20 {
		calls.Go(func() {
			if v := nodes[i%2].Propose(ana, "export", `{}`); v.Status == action.Invalid {
				invalid.Add(1)
			} else if v.Case.ID == v.ID {
				opened.Add(1)
			}
		})
	}
	if calls.Wait(); invalid.Load() != 4 || opened.Load() != 1 {
		t.Errorf("%d were invalid and %d opened a case, want 4 and 1", invalid.Load(), opened.Load())
	}
}

func TestAHandedOffReadLetsNoIdBeProbed(t *testing.T) {
	s := newShop(t, "rules: [{id: own,", `rules: [{id: wrong, when: result.owner == "ben", then: block, counts_as: failed_verification}, {id: own,`)
	answers := map[string][]*gate.View{}
	for _, order := range []string{"o2", "o3"} { // another's, and none
		ana := s.Conversation("ana")
		for range 6 {
			v := s.Propose(ana, "get_order", `{"id": "`+order+`"}`)
			if v.ID, v.Arguments = "", nil; v.Case != nil {
				v.Case.ID = ""
			}
			answers[order] = append(answers[order], v)
		}
	}
	s.want(answers["o2"][3], action.Blocked)
	s.want(answers["o2"][4], action.HandedOff, action.FailedVerification)
	if !reflect.DeepEqual(answers["o2"], answers["o3"]) {
		t.Errorf("the fifth answers are\n%+v\n%+v", answers["o2"][4], answers["o3"][4])
	}

	s.Load(shopWith(t, "rules: [{id: own,", `rules: [{id: odd, when: result.state == "paid", then: handoff}, {id: own,`))
	ana := s.Conversation("ana")
	s.want(s.Propose(ana, "get_order", `{"id": "o2"}`), action.Blocked, action.NotFound)
	if own := s.want(s.Propose(ana, "get_order", `{"id": "o1"}`), action.HandedOff); own.Result != nil {
		t.Errorf("it released %s", own.Result)
	}
}

func TestARuleCanFindAContradiction(t *testing.T) {
	s := newShop(t, "      - {id: ask,", "      - {id: too-much, when: args.amount > facts.order.total, then: block, counts_as: contradiction}\n      - {id: ask,")
	ana := s.Conversation("ana")
	for range 4 {
		s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 90}`), action.Blocked)
		s.want(s.Propose(ana, "refund", `{"id": "o2", "amount": 90}`), action.Blocked) // not-yours speaks first
	}
	s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 90}`), action.HandedOff, action.Contradiction)
}
