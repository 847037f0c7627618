package api_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func linkSecret(w *gatetest.World, id string) string {
	link, err := w.Gate.Link(w.T.Context(), w.As(w.AppKey), id)
	testkit.Check(w.T, err)
	_, secret, _ := strings.Cut(link.URL, "#")
	return secret
}

func TestOnlyTheAppGetsALink(t *testing.T) {
	w := streamedWorld(t)
	ines := w.Conversation("ines")
	id := refundOrder(w, ines, 1)
	for secret, want := range map[string]error{
		w.AppKey: nil, ines.AgentToken: gate.ErrForbidden, ines.UserToken: gate.ErrForbidden,
		w.Key(store.Principal{Name: "Rui", Roles: []store.Role{store.Administrator}}):      gate.ErrForbidden,
		w.Key(store.Principal{Roles: []store.Role{store.App}, Tenants: []string{"north"}}): gate.ErrNotFound,
	} {
		if _, err := w.Gate.Link(t.Context(), w.As(secret), id); !errors.Is(err, want) {
			t.Errorf("%.10s: %v, want %v", secret, err, want)
		}
	}
}

func TestAPageSessionReachesOneActionWhileItsConversationLives(t *testing.T) {
	w := streamedWorld(t)
	ctx, ines := t.Context(), w.Conversation("ines")
	other, id := refundOrder(w, ines, 1), refundOrder(w, ines, 2)
	secret, unused := linkSecret(w, id), linkSecret(w, id)
	fails := func(what string, want error) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if !errors.Is(err, want) {
				t.Errorf("%s: %v, want %v", what, err, want)
			}
		}
	}
	fails("a link as a credential", auth.ErrCredential)(auth.Authenticate(ctx, w.Store, secret))
	session, err := w.Gate.RedeemLink(ctx, id, secret)
	testkit.Check(t, err)
	fails("a session as a link", gate.ErrNotFound)(w.Gate.RedeemLink(ctx, id, session))
	fails("her other action", gate.ErrNotFound)(w.Gate.Confirm(ctx, w.As(session), w.Seen(ines.UserToken, other)))
	fails("a login with no tenant", gate.ErrNotFound)(
		w.Gate.AdmitUser(ctx, refundOrder(w, w.Open(gate.Opening{Tenant: "north", User: &gate.User{ID: "ines"}}), 3), "ines", nil))
	r := followEvents(t, w, session, "")
	r.next("action", id)
	r.next("ready")

	w.Pass(5 * time.Hour)
	fails("a late link", gate.ErrNotFound)(w.Gate.RedeemLink(ctx, id, unused))
	r.next("action", id, "expired")
	testkit.Check(t, w.Gate.Revoke(ctx, w.As(w.AppKey), ines.ID))
	r.next("end")
	fails("a link after revocation", gate.ErrConversationOver)(w.Gate.Link(ctx, w.As(w.AppKey), id))
	fails("a login after revocation", gate.ErrConversationOver)(w.Gate.AdmitUser(ctx, id, "ines", nil))
	fails("a stranger's", gate.ErrNotFound)(w.Gate.AdmitUser(ctx, id, "marc", nil))
}
