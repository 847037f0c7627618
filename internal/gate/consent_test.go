package gate_test

import (
	"errors"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestOnlyTheRightPartyConsents(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	finance := s.Approver("Fay", "finance")
	id := s.refund(ana, "500")
	seen := s.Seen(ana.UserToken, id)
	namesake := s.Open(gate.Opening{Tenant: "north", User: &gate.User{ID: "ana"}})
	for secret, want := range map[string]error{
		ana.AgentToken: gate.ErrForbidden, s.AppKey: gate.ErrForbidden, finance: gate.ErrForbidden,
		s.Conversation("ben").UserToken: gate.ErrNotFound, namesake.UserToken: gate.ErrNotFound,
	} {
		if _, err := s.Gate.Confirm(t.Context(), s.As(secret), seen); !errors.Is(err, want) {
			t.Errorf("confirming as %s: got %v, want %v", s.As(secret).Party, err, want)
		}
	}
	if _, err := s.Gate.Approve(t.Context(), s.As(finance), seen); !errors.Is(err, gate.ErrNotYet) {
		t.Errorf("approving first: got %v", err)
	}

	s.want(s.Confirm(s.Conversation("ana"), id), action.AwaitingApproval) // her other conversation will do
	north := store.Principal{Name: "Nils", Roles: []store.Role{store.Approver}, Groups: []string{"finance"}, Tenants: []string{"north"}}
	for secret, want := range map[string]error{
		ana.AgentToken: gate.ErrForbidden, ana.UserToken: gate.ErrForbidden, s.AppKey: gate.ErrForbidden,
		s.Approver("Sam", "sales"): gate.ErrForbidden, s.Approver("Ana", "finance"): gate.ErrOwnRequest,
		s.Key(store.Principal{Name: "Ada", Roles: []store.Role{store.Administrator}}): gate.ErrForbidden,
		s.Key(north): gate.ErrNotFound,
	} {
		if _, err := s.Gate.Approve(t.Context(), s.As(secret), seen); !errors.Is(err, want) {
			t.Errorf("approving as %+v: got %v, want %v", s.As(secret).Actor(), err, want)
		}
	}
	s.wantEffects(0)
	s.want(s.Approve(finance, id), action.Succeeded)
	s.wantEffects(1)
}

func TestAnotherAmountNeedsNewConsent(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	first := s.Seen(ana.UserToken, s.refund(ana, "10"))
	second := s.refund(ana, "100")
	s.want(s.Must(s.Gate.Confirm(t.Context(), s.As(ana.UserToken), first)), action.Superseded)
	_, err := s.Gate.Confirm(t.Context(), s.As(ana.UserToken), gate.Answer{Action: second, Hash: first.Hash})
	if s.wantEffects(0); !errors.Is(err, gate.ErrStaleHash) {
		t.Errorf("the old hash on the new action: got %v", err)
	}
}

func TestEachGroupNeedsAPersonOfItsOwn(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "5000")
	s.Confirm(ana, id)
	s.want(s.Approve(s.Approver("Bo", "finance", "director"), id), action.AwaitingApproval)
	s.want(s.Approve(s.Approver("bo", "director"), id), action.AwaitingApproval)
	s.want(s.Approve(s.Approver("Fay", "finance"), id), action.Succeeded) // so Bo counts as the director
}

func TestTheTwoClocks(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	finance := s.Approver("Fay", "finance")

	late := s.Seen(ana.UserToken, s.refund(ana, "10"))
	s.Clock.Advance(10 * time.Minute) // and no Step
	s.want(s.Must(s.Gate.Confirm(t.Context(), s.As(ana.UserToken), late)), action.Expired, action.Unanswered)

	silent := s.Confirm(ana, s.refund(ana, "5000")).ID
	s.Pass(time.Hour)
	if last := s.Events(silent)[2]; last.Status != action.HandedOff {
		t.Errorf("silence was not passed on: %+v", last)
	}

	held := s.Confirm(ana, s.refund(ana, "500")).ID
	s.Pass(4*time.Hour - time.Second) // her confirmation lasts while staff have time to answer
	s.set(func() { s.readCode = 500 })
	s.want(s.Approve(finance, held), action.Approved, action.CheckFailed)
	s.set(func() { s.readCode = 0 })
	s.Pass(5 * time.Minute)
	s.want(s.Get(ana.AgentToken, held), action.Expired, action.ConsentExpired)
	s.wantEffects(0)
}

func TestWhatWaitsForStaffOutlivesItsConversationAndARestart(t *testing.T) {
	s := newShop(t)
	ana := s.Open(gate.Opening{User: &gate.User{ID: "ana"}, TTL: time.Minute})
	id := s.Confirm(ana, s.refund(ana, "500")).ID
	s.Gate.Close()
	testkit.Check(t, s.Store.Close())
	s.World = s.Node(shopCatalog)
	s.Pass(time.Hour)
	if _, err := auth.Authenticate(t.Context(), s.Store, ana.AgentToken); !errors.Is(err, auth.ErrCredential) {
		t.Errorf("an expired token: got %v", err)
	}
	s.want(s.Approve(s.Approver("Fay", "finance"), id), action.Succeeded)
}

func TestRevokingCancelsWhatWasProposedOrConfirmedThere(t *testing.T) {
	s := newShop(t)
	for _, revokeProposer := range []bool{true, false} {
		proposer, confirmer := s.Conversation("ana"), s.Conversation("ana")
		id := s.Confirm(confirmer, s.refund(proposer, "500")).ID
		revoked := map[bool]*gate.Ticket{true: proposer, false: confirmer}[revokeProposer]
		testkit.Check(t, s.Gate.Revoke(t.Context(), s.As(s.AppKey), revoked.ID))
		s.want(s.Approve(s.Approver("Fay", "finance"), id), action.Cancelled, action.Revoked)
		if _, err := s.Gate.Renew(t.Context(), s.As(s.AppKey), revoked.ID, 0); !errors.Is(err, gate.ErrRevoked) {
			t.Errorf("renewing: got %v", err)
		}
	}
	s.wantEffects(0)
}

func TestAVisitorIsNamedOnceAndKeepsTheirActions(t *testing.T) {
	s := newShop(t)
	conv := s.Open(gate.Opening{})
	id := s.want(s.Propose(conv, "tag", `{"id": "o1"}`), action.Succeeded).ID
	testkit.Check(t, s.Gate.NameUser(t.Context(), s.As(s.AppKey), conv.ID, gate.User{ID: "ana"}))
	s.want(s.Propose(conv, "get_order", `{"id": "o1"}`), action.Succeeded)
	if again := s.Propose(conv, "tag", `{"id": "o1"}`); again.ID != id || s.Get(conv.UserToken, id).ID != id {
		t.Errorf("logging in made the same call new: %+v", again)
	}
	if err := s.Gate.NameUser(t.Context(), s.As(s.AppKey), conv.ID, gate.User{ID: "ben"}); !errors.Is(err, gate.ErrUserNamed) {
		t.Errorf("naming another user: got %v", err)
	}

	renewed, err := s.Gate.Renew(t.Context(), s.As(s.AppKey), conv.ID, time.Hour)
	testkit.Check(t, err)
	s.Get(renewed.AgentToken, id)
	if _, err := auth.Authenticate(t.Context(), s.Store, conv.UserToken); !errors.Is(err, auth.ErrCredential) {
		t.Errorf("a replaced token: got %v", err)
	}
}
