package oidc

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/oidctest"
)

func TestAgainstARealProvider(t *testing.T) {
	remote := oidctest.Start(t, oidctest.Accounts{
		"s1":        {"name": "Ana", "realm": map[string]any{"roles": []string{"cn=desk", "other"}}, "site": "north", "plan": 3},
		"no-tenant": {"name": "Rui"},
	})
	config := Config{
		Issuer: remote.Issuer, ClientID: oidctest.ClientID, ClientSecret: oidctest.ClientSecret, Scopes: []string{"profile"},
		GroupsClaim: "realm.roles", TenantClaim: "site", AttributeClaims: []string{"plan"}, Approvers: []string{"cn=desk=reception", "billing"},
	}
	keys, later := keyring.Ephemeral(), clock.At(time.Now())
	first, second := New(config, keys, time.Now), New(config, keys, later.Now) // two nodes
	const ana = "s1 Ana [reception] [north] map[plan:3]"
	describe := func(who *Identity) string {
		return fmt.Sprint(who.UserID, " ", who.Name, " ", first.ApprovesFor(who), who.Tenants, who.Attrs)
	}

	var tamper atomic.Value // the parameter of the request to the provider to change
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		callback := "http://" + r.Host + "/callback"
		if r.URL.Path != "/callback" {
			begun := httptest.NewRecorder()
			if err := first.Login(callback).Begin(begun, r, "memo"); err != nil {
				t.Error(err)
			}
			name := tamper.Load().(string)
			to, _ := begun.Result().Location()
			query := to.Query()
			query.Set(name, strings.Repeat("A", 43))
			to.RawQuery = query.Encode()
			w.Header()["Set-Cookie"] = begun.Header()["Set-Cookie"]
			http.Redirect(w, r, to.String(), http.StatusSeeOther)
		} else if who, memo, err := second.Login(callback).Finish(w, r); err != nil {
			_, _ = fmt.Fprint(w, err)
		} else {
			_, _ = fmt.Fprint(w, memo, " ", describe(who))
		}
	}))
	defer site.Close()
	logIn := func(account, changed, want string) {
		t.Helper()
		tamper.Store(changed)
		jar, _ := cookiejar.New(nil)
		if _, got := remote.LogIn(&http.Client{Jar: jar}, site.URL, account); !strings.Contains(got, want) {
			t.Errorf("%s, with another %s: %q, want %q", account, changed, got, want)
		}
	}
	logIn("s1", "nothing", "memo "+ana)
	logIn("s1", "state", "began no such login")
	logIn("s1", "nonce", "for another login")
	logIn("s1", "code_challenge", "invalid_grant")
	logIn("no-tenant", "nothing", "lacks the claim site")

	const resource = "https://aval.example/mcp"
	token := remote.AccessToken("s1", resource)
	who, err := second.VerifyAccessToken(t.Context(), token, resource)
	testkit.Check(t, err)
	if describe(who) != ana || !who.ExpiresAt.After(time.Now()) {
		t.Errorf("the token's holder is %s, until %s", describe(who), who.ExpiresAt)
	}
	later.Advance(2 * time.Hour)
	logIn("s1", "nothing", "too long ago")
	for name, c := range map[string]struct {
		node  *Provider
		token string
	}{
		"expired": {second, token}, "for another resource": {first, remote.AccessToken("s1", "https://other.example")},
		"badly signed": {first, token[:len(token)-8] + "AAAAAAAA"}, "no JWT": {first, "opaque"},
	} {
		if _, err := c.node.VerifyAccessToken(t.Context(), c.token, resource); !errors.Is(err, ErrRefused) {
			t.Errorf("a token that is %s: %v", name, err)
		}
	}
}

func TestAProviderThatWasDownIsAskedAgain(t *testing.T) {
	var asked atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		_, _ = fmt.Fprintf(w, `{"issuer": "http://%s"}`, r.Host)
	}))
	defer remote.Close()
	login := New(Config{Issuer: remote.URL}, keyring.Ephemeral(), time.Now).Login("http://127.0.0.1/callback")
	for i, want := range []error{ErrUnavailable, nil, nil} {
		if err := login.Begin(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil), ""); !errors.Is(err, want) {
			t.Errorf("attempt %d: %v, want %v", i, err, want)
		}
	}
	if asked.Load() != 2 {
		t.Errorf("the provider was asked %d times, want 2", asked.Load())
	}
}

func TestAMailAddressIdentifiesOnlyOnceVerified(t *testing.T) {
	p := &Provider{Config: Config{UserClaim: "email"}}
	for verified, want := range map[any]error{true: nil, "true": nil, false: ErrRefused, nil: ErrRefused} {
		if _, err := p.identity(claims{"sub": "s", "email": "a@example.org", "email_verified": verified}); !errors.Is(err, want) {
			t.Errorf("email_verified %v: %v, want %v", verified, err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for issuer, right := range map[string]bool{
		"https://id.example/realm": true, "http://127.0.0.1:9": true, "http://id.example": false, "id.example": false, "": false,
	} {
		if err := (Config{Issuer: issuer, ClientID: "aval"}).Check(); (err == nil) != right {
			t.Errorf("issuer %q: %v", issuer, err)
		}
	}
}
