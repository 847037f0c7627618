package clinic_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/examples/clinic"
	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/keyring"
)

func now() time.Time { return time.Date(2027, 3, 1, 10, 30, 0, 0, time.UTC) }

// The catalogue's calls go straight to the backend here, with no rule in between.
func TestTheCatalogueFitsTheBackend(t *testing.T) {
	ring := keyring.Ephemeral()
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(grant.KeySet(ring.GrantKeys()))
	}))
	defer keys.Close()
	diary := clinic.New(keys.URL, now)
	server := httptest.NewServer(diary)
	defer server.Close()
	c, err := catalog.Load(".", func(name string) (string, bool) { return server.URL, name == "CLINIC_URL" })
	if err != nil {
		t.Fatal(err)
	}
	client := httpcall.New(c.Backends[clinic.Audience])
	defer client.Close()
	diary.ChangeSlot("S2", func(s *clinic.Slot) { s.Free = false })

	for _, step := range []struct {
		tool, args, action, want string
		effects                  int
	}{
		{"list_slots", `{"tenant":"default","doctor":"moreau"}`, "", `[{"doctor":"Dr Moreau","free":true,"id":"S1","start":"2027-03-04T08:00:00Z","tenant":"default"}]`, 0},
		{"get_slot", `{"id":"S2"}`, "", `"free":false`, 0},
		{"get_booking", `{"id":"B1"}`, "", `"fee":12.50`, 0},
		{"get_booking", `{"id":"B9"}`, "", "not_found", 0},
		{"list_bookings", `{"tenant":"default","patient":"ines"}`, "", `"start":"2027-03-02T06:00:00Z"`, 0},
		{"cancel_booking", `{"id":"B3"}`, "another patient's", "backend_refused", 0},
		{"cancel_booking", `{"id":"B4"}`, "another tenant's", "backend_refused", 0},
		{"move_booking", `{"id":"B1","slot":"S2"}`, "a1", "Someone has just taken that slot.", 0},
		{"move_booking", `{"id":"B1","slot":"S1"}`, "a2", `"slot":"S1"`, 1},
		{"get_slot", `{"id":"S6"}`, "", `"free":true`, 1},
		{"cancel_booking", `{"id":"B1"}`, "a3", `"status":"cancelled"`, 2},
		{"cancel_booking", `{"id":"B1"}`, "a4", "already cancelled", 2},
		{"request_callback", `{"phone":"0199001234"}`, "a5", `"id":"C1"`, 3},
		{"request_callback", `{"phone":"0199001234"}`, "a5", `"id":"C1"`, 3},
	} {
		args, _ := exact.Parse([]byte(step.args))
		scope := &expr.Scope{Context: t.Context(), Subject: &action.Subject{Locale: "en"}, Args: args.(map[string]any)}
		request, err := client.Resolve(c.Tools[step.tool], scope)
		if err != nil {
			t.Fatal(err)
		}
		sign := func(digest string) (string, error) {
			id, key := ring.GrantKey()
			return grant.Sign(id, key, grant.Claims{Audience: clinic.Audience, Tenant: "default", User: "ines", Verified: true,
				Tool: step.tool, Action: step.action, Digest: digest, IssuedAt: now()})
		}
		o := client.Send(t.Context(), backend.Call{Tool: c.Tools[step.tool], Scope: scope, Request: request, Action: step.action, Grant: sign})
		if got := string(o.Code) + " " + o.Say + " " + exact.Text(o.Result); !strings.Contains(got, step.want) || diary.Effects() != step.effects {
			t.Errorf("%s %s: %s, after %d effects; want %s, after %d", step.tool, step.args, got, diary.Effects(), step.want, step.effects)
		}
	}
}

func TestNothingIsServedWithoutAGrant(t *testing.T) {
	w := httptest.NewRecorder()
	clinic.New("", now).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/bookings/B1", nil))
	if w.Code != http.StatusUnauthorized {
		t.Errorf("status %d", w.Code)
	}
}
