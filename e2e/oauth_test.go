package e2e

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/oidctest"
)

const addNote = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "add_note", "arguments": {"text": "a"}}}`

func TestAClientsOwnTokenIsAnAgentsCredential(t *testing.T) {
	t.Parallel()
	provider := oidctest.Start(t, oidctest.Accounts{"ines": {}, "marc": {}}, "/actions/callback")
	stranger := oidctest.Start(t, oidctest.Accounts{"ines": {}})
	var upstream output
	notes := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _ = r.Header.Write(&upstream) }))
	defer notes.Close()
	s := newServer(t, noteCatalog, "NOTES="+notes.URL, "NOTES_KEY=key", "AVAL_OIDC_ISSUER="+provider.Issuer,
		"AVAL_OIDC_CLIENT_ID="+oidctest.ClientID, "AVAL_OIDC_CLIENT_SECRET="+oidctest.ClientSecret).serve()

	challenge := s.call("", "POST /mcp", addNote).header.Get("WWW-Authenticate")
	metadata := s.call("", "GET "+strings.TrimPrefix(strings.Split(challenge, `"`)[1], s.url), "")
	if metadata.text("resource") != s.url+"/mcp" || !strings.Contains(metadata.body, provider.Issuer) {
		t.Fatalf("%s leads to %s", challenge, metadata.body)
	}
	for why, token := range map[string]string{
		"another audience": provider.AccessToken("ines", "https://other.example/mcp"),
		"another issuer":   stranger.AccessToken("ines", s.url+"/mcp"),
	} {
		if r := s.call(token, "POST /mcp", addNote); r.code != http.StatusUnauthorized {
			t.Errorf("%s: got %d %s", why, r.code, r.body)
		}
	}

	token := provider.AccessToken("ines", s.url+"/mcp")
	pending := s.call(token, "POST /mcp", addNote).body
	id := regexp.MustCompile(`act_\w+`).FindString(pending)
	ines := s.openFor("ines")
	hash := `{"hash": "` + s.call(ines.user, "GET /v1/actions/"+id, "").text("hash") + `"}`
	if r := s.call(token, "POST /v1/actions/"+id+"/confirm", hash); r.code != http.StatusUnauthorized {
		t.Errorf("the token confirming: got %d %s", r.code, r.body)
	}
	for account, want := range map[string]bool{"ines": true, "marc": false} {
		jar, _ := cookiejar.New(nil)
		status, _ := provider.LogIn(&http.Client{Jar: jar}, s.url+"/actions/"+id+"/login", account)
		if (status == http.StatusOK) != want {
			t.Errorf("%s opening the action's page: got %d", account, status)
		}
	}
	wantStatus(t, ines.confirm(id), "succeeded")
	if strings.Contains(upstream.String(), token) {
		t.Error("the client's token was passed upstream")
	}

	key := s.aval("keys", "create", "--role", "agent", "--user", "ines")
	if again := s.call(key, "POST /mcp", addNote).body; !strings.Contains(again, "already done") {
		t.Errorf("an agent key of the same user got %s", again)
	}
}

func TestWithNoProviderAnAgentKeysUserConfirmsByALink(t *testing.T) {
	t.Parallel()
	var upstream output
	notes := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = upstream.Write([]byte(r.Method)) }))
	defer notes.Close()
	s := newServer(t, noteCatalog, "NOTES="+notes.URL, "NOTES_KEY=key").serve()
	key := s.aval("keys", "create", "--role", "agent", "--user", "ines")
	id := regexp.MustCompile(`act_\w+`).FindString(s.call(key, "POST /mcp", addNote).body)
	if r := s.call(key, "POST /v1/actions/"+id+"/link", ""); r.code != http.StatusForbidden {
		t.Errorf("the agent asking for the link: got %d %s", r.code, r.body)
	}

	address, secret, _ := strings.Cut(s.aval("link", id, "--public-url", s.url+"/"), "#")
	jar, _ := cookiejar.New(nil)
	page, err := (&http.Client{Jar: jar}).PostForm(address, url.Values{"secret": {secret}})
	testkit.Check(t, err)
	defer page.Body.Close()
	session := jar.Cookies(page.Request.URL)
	if len(session) != 1 || upstream.String() != "" {
		t.Fatalf("%s gave %d and the cookies %v; the backend got %q", address, page.StatusCode, session, upstream.String())
	}
	if wantStatus(t, s.answer(session[0].Value, "confirm", id), "succeeded"); upstream.String() != "POST" {
		t.Errorf("the backend got %q", upstream.String())
	}
}
