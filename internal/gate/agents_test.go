package gate_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestAnAgentKeyLastsAndNeverConsents(t *testing.T) {
	s := newShop(t, "locales: [en, fr, pt]", "locales: [fr, en]")
	command := gate.New(gate.Options{Store: s.Store}) // as `aval keys` has it: with no catalogue
	key, err := command.CreateAgentKey(t.Context(), auth.AsOperator(), "laptop", gate.Opening{User: &gate.User{ID: "ana"}})
	testkit.Check(t, err)
	s.Pass(1000 * 24 * time.Hour)
	agent, ana := &gate.Ticket{AgentToken: key}, s.Conversation("ana")
	id := s.refund(agent, "10")
	if told := s.Get(key, id); told.Hash != "" || !strings.Contains(told.Message, "Rien") {
		t.Errorf("the agent is told %+v", told)
	}
	if _, err := s.Gate.Confirm(t.Context(), s.As(key), s.Seen(ana.UserToken, id)); !errors.Is(err, gate.ErrForbidden) {
		t.Errorf("confirming: got %v", err)
	}
	s.want(s.Confirm(ana, id), action.Succeeded)

	id = s.refund(agent, "20")
	keys, err := s.Store.Read(t.Context()).Principals()
	testkit.Check(t, err)
	for _, p := range keys {
		if p.Name == "laptop" {
			testkit.Check(t, command.RevokeKey(t.Context(), auth.AsOperator(), p.ID))
		}
	}
	s.want(s.Confirm(ana, id), action.Cancelled)
	if _, err := auth.Authenticate(t.Context(), s.Store, key); !errors.Is(err, auth.ErrCredential) {
		t.Errorf("a revoked key: got %v", err)
	}
}

func TestAnOAuthClientHasOneConversation(t *testing.T) {
	s := newShop(t)
	token := gate.OAuthGrant{Issuer: "https://id.example", Subject: "1", Client: "desktop", User: gate.User{ID: "ana"}}
	agent := func(token gate.OAuthGrant) *auth.Caller {
		c, err := s.Gate.AgentOf(t.Context(), &token)
		testkit.Check(t, err)
		return c
	}
	first := agent(token).Conversation.ID
	s.Pass(48 * time.Hour)
	token.User.Attrs = exact.Object{"barred": true}
	if c := agent(token); c.Conversation.ID != first || c.Conversation.Subject.Attrs["barred"] != true || !c.Conversation.Live(s.Clock.Now()) {
		t.Errorf("a later token got %+v", c.Conversation)
	}
	other := token
	if other.Client = "phone"; agent(other).Conversation.ID == first {
		t.Error("another client shares the conversation")
	}
	testkit.Check(t, s.Gate.Revoke(t.Context(), s.As(s.AppKey), first))
	if c := agent(token); c.Conversation.ID == first || c.Conversation.Revoked {
		t.Errorf("after revocation: %+v", c.Conversation)
	}
}
