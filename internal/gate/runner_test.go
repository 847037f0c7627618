package gate_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend/runner"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

// A runnerShop has its tags added by a runner, which is connected to another node than the agent is.
type runnerShop struct {
	*shop
	node *gatetest.World
	key  string
	ana  *gate.Ticket
}

func newRunnerShop(t *testing.T, timeout string) *runnerShop {
	edits := []string{
		"backends:\n", "backends:\n  app: {runner: {timeout: " + timeout + "}}\n", " idempotent: true,", " returns: all,",
		`{backend: shop, method: POST, path: "/orders/{id}/tag"}`, "{backend: app}",
	}
	s := &runnerShop{shop: newShop(t, edits...)}
	s.node, s.ana = s.Node(shopWith(t, edits...)), s.Conversation("ana")
	s.key = s.Key(store.Principal{Roles: []store.Role{store.Runner}, Backends: []string{"app"}})
	return s
}

func (s *runnerShop) take(patience time.Duration) []*store.RunnerCall {
	calls, err := s.node.Gate.TakeCalls(s.T.Context(), s.node.As(s.key), "app", 10, patience)
	testkit.Check(s.T, err)
	return calls
}

func (s *runnerShop) report(call *store.RunnerCall, status int) error {
	report := &runner.Report{Status: status, Result: []byte(`{"n": 19.10}`)}
	return s.node.Gate.Report(s.T.Context(), s.node.As(s.key), "app", call.ID, report)
}

// proposeTag returns at once. The answer comes when the call is over.
func (s *runnerShop) proposeTag() <-chan *gate.View {
	answer := make(chan *gate.View, 1)
	go func() { answer <- s.Propose(s.ana, "tag", `{"id": "o1"}`) }()
	return answer
}

func TestARunnerGetsACallOnce(t *testing.T) {
	for status, want := range map[int]action.Status{200: action.Succeeded, 422: action.Failed, 500: action.Unknown} {
		s := newRunnerShop(t, "60s")
		s.take(0)
		answer := s.proposeTag()
		calls := s.take(time.Minute)
		if len(calls) != 1 || calls[0].Arguments != `{"id":"o1"}` || len(s.take(0)) != 0 {
			t.Fatalf("got %+v, or got it twice", calls)
		}
		testkit.Check(t, s.report(calls[0], status))
		if v := s.want(<-answer, want); want == action.Succeeded && string(v.Result) != `{"n":19.10}` {
			t.Errorf("got the result %s", v.Result)
		}
		if err := s.report(calls[0], http.StatusOK); !errors.Is(err, gate.ErrNotFound) {
			t.Errorf("a second report: got %v", err)
		}
	}
}

func TestWithNoRunnerNothingIsLost(t *testing.T) {
	s := newRunnerShop(t, "2s")
	id := s.want(<-s.proposeTag(), action.Approved, action.NoRunner).ID
	s.take(0) // a runner comes, and goes before it is offered anything
	s.Pass(0)
	s.want(s.Get(s.ana.AgentToken, id), action.Approved, action.NoRunner)

	s.take(0)
	go func() { _, _ = s.Gate.Step(t.Context()) }()
	testkit.Check(t, s.report(s.take(time.Minute)[0], http.StatusOK))
	s.want(s.Get(s.ana.AgentToken, id), action.Succeeded)
}

func TestARunnerThatFallsSilentLeavesItsCallUnknown(t *testing.T) {
	s := newRunnerShop(t, "2s")
	s.take(0)
	answer := s.proposeTag()
	call := s.take(time.Minute)[0]
	id := s.want(<-answer, action.Unknown).ID
	s.Pass(time.Minute)
	if again := s.take(0); len(again) != 0 {
		t.Fatalf("it was handed over again: %+v", again)
	}
	testkit.Check(t, s.report(call, http.StatusOK))
	s.want(s.Get(s.ana.AgentToken, id), action.Succeeded)
}

func TestACallThatIsHaltedWhileOnOfferIsNotHandedOver(t *testing.T) {
	for code, halt := range map[action.Code]func(*runnerShop) error{
		action.Stopped: func(s *runnerShop) error {
			return s.Gate.Suspend(t.Context(), s.As(s.Approver("Fay", "finance")), store.Stop{})
		},
		action.Revoked: func(s *runnerShop) error { return s.Gate.Revoke(t.Context(), s.As(s.AppKey), s.ana.ID) },
	} {
		s := newRunnerShop(t, "60s")
		s.take(0)
		answer := s.proposeTag()
		runner.Poll(t.Context(), s.Store, store.RunnersOf("app"), func() bool {
			offered, err := s.Store.Read(t.Context()).Offered("app", s.Store.Now(), 1)
			testkit.Check(t, err)
			return len(offered) > 0
		})
		testkit.Check(t, halt(s))
		if calls := s.take(0); len(calls) != 0 {
			testkit.Check(t, s.report(calls[0], http.StatusOK)) // or the gate waits for it
			t.Fatalf("%s, but handed over", code)
		}
		id := s.want(<-answer, action.Approved, code).ID
		s.Pass(time.Second)
		if code == action.Revoked {
			s.want(s.Get(s.Conversation("ana").AgentToken, id), action.Cancelled, code)
			continue
		}
		testkit.Check(t, s.Gate.Resume(t.Context(), s.As(s.Approver("Gil", "finance")), "", ""))
		go func() { _, _ = s.Gate.Step(t.Context()) }()
		testkit.Check(t, s.report(s.take(time.Minute)[0], http.StatusOK))
		s.want(s.Get(s.ana.AgentToken, id), action.Succeeded)
	}
}

func TestALateReportCountsAfterItsBackendHasLeftTheCatalogue(t *testing.T) {
	s := newRunnerShop(t, "2s")
	s.take(0)
	answer := s.proposeTag()
	call := s.take(time.Minute)[0]
	id := s.want(<-answer, action.Unknown).ID
	s.node.Load(shopWith(t))
	testkit.Check(t, s.report(call, http.StatusOK))
	s.want(s.Get(s.ana.AgentToken, id), action.Succeeded)
}

func TestOnlyItsOwnRunnerTakesABackendsCalls(t *testing.T) {
	s := newRunnerShop(t, "60s")
	other := s.Key(store.Principal{Roles: []store.Role{store.Runner}, Backends: []string{"other"}})
	for _, secret := range []string{other, s.AppKey, s.ana.AgentToken, s.Approver("Fay", "finance")} {
		if _, err := s.Gate.TakeCalls(t.Context(), s.As(secret), "app", 1, 0); !errors.Is(err, gate.ErrForbidden) {
			t.Errorf("as %s: got %v", s.As(secret).Party, err)
		}
	}
	if _, err := s.Gate.Get(t.Context(), s.As(s.key), s.refund(s.ana, "1")); !errors.Is(err, gate.ErrNotFound) {
		t.Errorf("a runner reading an action: got %v", err)
	}
}
