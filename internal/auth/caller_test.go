package auth_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// wantParty checks who holds a secret; "" stands for nobody.
func wantParty(t *testing.T, s *store.Store, secret string, want auth.Party) *auth.Caller {
	t.Helper()
	c, err := auth.Authenticate(t.Context(), s, secret)
	if want == "" && !errors.Is(err, auth.ErrCredential) || want != "" && (err != nil || c.Party != want) {
		t.Fatalf("%q: got %+v, %v; want party %q", secret, c, err, want)
	}
	return c
}

func TestAKeyHoldsItsRightsUntilItIsRevokedOnAnyNode(t *testing.T) {
	opts := storetest.Options(t)
	one, other := storetest.Open(t, opts), storetest.Open(t, opts)
	appKey, err := auth.CreateKey(t.Context(), one, auth.AsOperator(), &store.Principal{Roles: []store.Role{store.App}})
	testkit.Check(t, err)
	p := &store.Principal{Name: "Rui", Roles: []store.Role{store.Approver}, Groups: []string{"finance"}, Tenants: []string{"north"}}
	key, err := auth.CreateKey(t.Context(), one, auth.AsOperator(), p)
	testkit.Check(t, err)

	c := wantParty(t, other, key, auth.Staff)
	if !c.Can("north", store.Approver) || c.Can("south", store.Approver) || c.Can("", store.Approver) || c.Can("north", store.Auditor) {
		t.Errorf("wrong rights: %+v", c.Principal)
	}
	for _, wrong := range []string{"", "aval_key_", key + "A", key[:len(key)-1], strings.ToLower(key), auth.Digest(key), p.ID} {
		wantParty(t, other, wrong, "")
	}
	for range 2 {
		testkit.Check(t, auth.RevokeKey(t.Context(), one, auth.AsOperator(), p.ID))
	}
	wantParty(t, other, key, "")
	wantParty(t, other, appKey, auth.App)

	records, err := one.Read(t.Context()).Records(0, 10)
	if err != nil || len(records) != 3 {
		t.Fatalf("%d events, %v; want two creations and one revocation", len(records), err)
	}
	for _, rec := range records {
		if body := string(rec.Body); strings.Contains(body, key) || strings.Contains(body, auth.Digest(key)) {
			t.Errorf("the log holds the key: %s", body)
		}
	}
}

func TestTokensEndWithRenewalExpiryAndRevocation(t *testing.T) {
	opts, now := storetest.Options(t), clock.At(time.Now())
	opts.Now = now.Now
	one, other := storetest.Open(t, opts), storetest.Open(t, opts)
	conv := &store.Conversation{ID: action.NewID("conv", now.Now()), ExpiresAt: now.Now().Add(time.Hour)}
	save := func() {
		testkit.Check(t, one.Write(func(tx *store.Tx) error { return tx.SaveConversation(conv, audit.Event{}) }))
	}
	first := auth.IssueTokens(conv)
	testkit.Check(t, one.Write(func(tx *store.Tx) error { return tx.AddConversation(conv, audit.Event{}) }))
	wantParty(t, other, first.User, auth.User)
	if wantParty(t, other, first.Agent, auth.Agent).Can("default", store.App, store.Approver, store.Administrator) {
		t.Error("an agent has a role")
	}
	wantParty(t, other, strings.Replace(first.Agent, "_agent_", "_user_", 1), "")

	second := auth.IssueTokens(conv)
	save()
	wantParty(t, other, first.User, "")
	wantParty(t, other, second.User, auth.User)
	now.Advance(time.Hour)
	wantParty(t, other, second.User, "")

	conv.ExpiresAt = now.Now().Add(time.Hour)
	save()
	wantParty(t, other, second.Agent, auth.Agent)
	conv.Revoked = true
	save()
	wantParty(t, other, second.Agent, "")
}

func TestRightsThatMakeNoSenseAreRefused(t *testing.T) {
	roles := func(roles ...store.Role) []store.Role { return roles }
	for words, p := range map[string]store.Principal{
		"a role is needed":         {Name: "Rui"},
		"a program never approves": {Name: "Rui", Roles: roles(store.App, store.Approver), Groups: []string{"finance"}},
		"need a name":              {Name: " ", Roles: roles(store.Auditor)},
		"needs a group":            {Name: "Rui", Roles: roles(store.Approver)},
		"only an approver":         {Name: "Rui", Roles: roles(store.Auditor), Groups: []string{"finance"}},
		"is empty":                 {Roles: roles(store.App), Tenants: []string{""}},
	} {
		if err := auth.CheckRights(&p); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v: got %v; want %q", p, err, words)
		}
	}
}
