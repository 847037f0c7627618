package gate_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
)

func TestWhatIsRefusedReachesNoBackend(t *testing.T) {
	s := newShop(t)
	ana, anonymous := s.Conversation("ana"), s.Open(gate.Opening{})
	for _, c := range []struct {
		conv            *gate.Ticket
		tool, arguments string
		status          action.Status
		next            action.Next
	}{
		{anonymous, "get_order", `{"id": "o1"}`, action.Blocked, action.NextLogin},
		{anonymous, "refund", `{"id": "o1", "amount": 1}`, action.Blocked, action.NextLogin},
		{ana, "export", `{}`, action.Invalid, action.NextRetry},
		{ana, "get_order", `{"id": 1}`, action.Invalid, action.NextRetry},
		{ana, "get_order", `{"id": ".."}`, action.Invalid, action.NextRetry},
		{ana, "refund", `{"id": "..", "amount": 1}`, action.Invalid, action.NextRetry},
		{ana, "refund", `{"id": "o1", "amount": 1, "approved": true}`, action.Invalid, action.NextRetry},
		{ana, "refund", `{"id": "o2", "amount": 1, "customer": "ben"}`, action.Invalid, action.NextRetry},
	} {
		v := s.Propose(c.conv, c.tool, c.arguments)
		if v.Status != c.status || v.Next != c.next || len(s.Events(v.ID)) != 1 {
			t.Errorf("%s %s: got %s, next %s; want %s, next %s, and one event", c.tool, c.arguments, v.Status, v.Next, c.status, c.next)
		}
	}
	if s.wantEffects(0); s.reads != 0 {
		t.Errorf("%d reads reached the backend", s.reads)
	}
}

func TestAnObjectOfAnothersLooksLikeNone(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	s.set(func() { s.state = "late" }) // so that a rule matches only on the order that exists
	for tool, rest := range map[string]string{"get_order": "", "refund": `, "amount": 1`} {
		anothers := s.want(s.Propose(ana, tool, `{"id": "o2"`+rest+`}`), action.Blocked)
		missing := s.Propose(ana, tool, `{"id": "o3"`+rest+`}`)
		missing.ID, missing.Arguments = anothers.ID, anothers.Arguments
		if !reflect.DeepEqual(anothers, missing) {
			t.Errorf("%s tells them apart:\n%+v\n%+v", tool, anothers, missing)
		}
	}
}

func TestAReadReleasesOnlyTheListedFields(t *testing.T) {
	s := newShop(t)
	v := s.want(s.Propose(s.Conversation("ana"), "get_order", `{"id": "o1"}`), action.Succeeded)
	if string(v.Result) != `{"id":"o1","total":80.00}` {
		t.Errorf("got %s", v.Result)
	}
}

func TestACheckThatFailsSuspends(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	s.set(func() { s.readCode = http.StatusBadGateway })
	effect := s.want(s.Propose(ana, "refund", `{"id": "o1", "amount": 1}`), action.Suspended, action.CheckFailed)
	if effect.Next != action.NextForm || !strings.Contains(effect.Message, "shop.example/refunds") {
		t.Errorf("the fallback is not offered: %+v", effect)
	}
	read := s.want(s.Propose(ana, "get_order", `{"id": "o1"}`), action.Failed)
	if strings.Contains(effect.Message+read.Message, "internals") || read.Result != nil {
		t.Errorf("the backend's words got out: %q, %+v", effect.Message, read)
	}
}

func TestADraftHasNoEffect(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.want(s.Propose(ana, "write_reply", `{"text": "Hello"}`), action.Drafted).ID
	if s.wantEffects(0); s.Get(ana.UserToken, id).Arguments["text"] != "Hello" {
		t.Error("the draft was not kept")
	}
}

func TestTheAgentIsToldNothingToConsentWith(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	card := s.Get(ana.UserToken, id)
	for _, secret := range []string{ana.AgentToken, s.AppKey} {
		told, _ := json.Marshal(s.Get(secret, id))
		for _, hidden := range []string{card.Hash, card.Summary.Consequences, "customer", ana.UserToken} {
			if strings.Contains(string(told), hidden) {
				t.Errorf("%q is in %s", hidden, told)
			}
		}
	}
}

func TestWhatIsShownIsWhatIsSent(t *testing.T) {
	s := newShop(t, "args.amount > 100 ||", "", "args.amount > 1000", "args.amount == 9007199254740992")
	ana := s.Conversation("ana")
	for i, amount := range []string{"19.10", "9007199254740993"} {
		id := s.refund(ana, amount)
		card := s.Get(ana.UserToken, id)
		shown, _ := card.Arguments.MarshalJSON()
		rest := `{"amount":` + amount + `,"customer":"ana",`
		if string(shown) != rest+`"id":"o1","via":"card"}` || card.Summary.Consequences != amount+" of 80.00" {
			t.Errorf("the card shows %s and %q", shown, card.Summary.Consequences)
		}
		s.want(s.Confirm(ana, id), action.Succeeded)
		if want := "/orders/o1/refund " + rest + `"via":"card"}`; s.effects[i] != want {
			t.Errorf("sent %s, want %s", s.effects[i], want)
		}
	}
}

func TestMessagesAreInTheConversationsLanguage(t *testing.T) {
	s := newShop(t)
	var told []string
	for _, locale := range []string{"en", "fr_FR", "pt-BR"} {
		conv := s.Open(gate.Opening{Locale: locale})
		told = append(told, s.Propose(conv, "get_order", `{"id": "o1"}`).Message)
	}
	if len(slices.Compact(slices.Clone(told))) != 3 || !strings.Contains(told[1], "connecté") {
		t.Errorf("got %q", told)
	}
}

func TestIndependentFactsAreReadSideBySide(t *testing.T) {
	var together sync.WaitGroup
	together.Add(2)
	var reads atomic.Int64
	w := gatetest.New(t, shopWith(t,
		`facts: {order: `, `facts: {twin: 'read("get_order", {"id": "a2"})', unused: 'read("get_order", {"id": "a3"})', order: `,
		"      - {id: ask,", "      - {id: twin, when: facts.twin == null && facts.unused == null, then: block}\n      - {id: ask,",
	), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if reads.Add(1) <= 2 {
			together.Done()
		}
		together.Wait() // one after the other, the first would never be answered
		_, _ = w.Write([]byte(`{"owner": "ana", "state": "paid", "total": 1}`))
	}))
	v := w.Propose(w.Conversation("ana"), "refund", `{"id": "o1", "amount": 1}`)
	if v.Status != action.AwaitingConfirmation || reads.Load() != 2 {
		t.Errorf("got %s after %d reads", v.Status, reads.Load())
	}
}
