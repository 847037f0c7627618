package widget

import (
	"cmp"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/oidctest"
)

func (s *stage) link(id string) string {
	link, err := s.Gate.Link(s.T.Context(), s.As(s.AppKey), id)
	testkit.Check(s.T, err)
	return strings.Replace(link.URL, "https://aval.example", s.aval.URL, 1)
}

type reply struct {
	status int
	header http.Header
	body   string
}

// fetch takes headers as names and values in turn.
func (s *stage) fetch(client *http.Client, method, path, body string, headers ...string) reply {
	s.T.Helper()
	req, err := http.NewRequest(method, s.aval.URL+path, strings.NewReader(body))
	testkit.Check(s.T, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := cmp.Or(client, http.DefaultClient).Do(req)
	testkit.Check(s.T, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	testkit.Check(s.T, err)
	return reply{resp.StatusCode, resp.Header, string(text)}
}

func withCookies() *http.Client {
	jar, _ := cookiejar.New(nil)
	return &http.Client{Jar: jar}
}

func TestThePlainLinkRevealsNothingAndCannotBeFramed(t *testing.T) {
	s := newStage(t, oidc.Config{})
	conv := s.Conversation("ines")
	known := s.fetch(nil, "GET", "/actions/"+s.refund(conv, "o1"), "", "Cookie", sessionCookie+"="+conv.UserToken)
	if madeUp := s.fetch(nil, "GET", "/actions/"+action.NewID("act", time.Now()), ""); known.status != 200 || known.body != madeUp.body {
		t.Errorf("a real action's page differs from that of none:\n%s", known.body)
	}
	if !strings.Contains(known.body, `href="https://shop.example/chat"`) {
		t.Errorf("no way back to the site:\n%s", known.body)
	}
	if !strings.Contains(known.header.Get("Content-Security-Policy"), "frame-ancestors 'none'") || known.header.Get("Cache-Control") != "no-store" {
		t.Error(known.header)
	}
}

func TestOnlyAPressOfTheButtonUsesALink(t *testing.T) {
	s := newStage(t, oidc.Config{})
	conv := s.Conversation("ines")
	id, other := s.refund(conv, "o1"), s.refund(conv, "o2")
	link, _ := url.Parse(s.link(id))
	form, visitor := "secret="+link.Fragment, withCookies()
	for _, try := range []struct {
		client                   *http.Client
		method, path, form, site string
		status                   int
		card                     bool
	}{
		{withCookies(), "GET", link.Path + "?" + form, "", "none", 200, false},
		{withCookies(), "POST", link.Path, form, "cross-site", 403, false},
		{withCookies(), "POST", link.Path, form + "A", "same-origin", 404, false},
		{withCookies(), "POST", "/actions/" + other + "/open", form, "same-origin", 404, false},
		{visitor, "POST", link.Path, form, "same-origin", 200, true},
		{visitor, "GET", "/actions/" + id, "", "none", 200, true},
		{visitor, "GET", "/actions/" + other, "", "none", 200, false},
		{withCookies(), "POST", link.Path, form, "same-origin", 404, false},
	} {
		got := s.fetch(try.client, try.method, try.path, try.form, "Sec-Fetch-Site", try.site)
		if card := strings.Contains(got.body, "<aval-card"); got.status != try.status || card != try.card {
			t.Errorf("%+v: status %d, card %t", try, got.status, card)
		}
	}
	if status := s.Get(conv.UserToken, id).Status; status != action.AwaitingConfirmation {
		t.Errorf("opening the link left the action %s", status)
	}
}

func TestALoginOpensOnlyOnesOwnAction(t *testing.T) {
	remote := oidctest.Start(t, oidctest.Accounts{
		"ines": {"site": "north"}, "marc": {"site": "north"},
	}, "/actions/callback")
	s := newStage(t, oidc.Config{
		Issuer: remote.Issuer, ClientID: oidctest.ClientID, ClientSecret: oidctest.ClientSecret, Scopes: []string{"profile"}, TenantClaim: "site",
	})
	in := func(tenant string) string {
		return s.refund(s.Open(gate.Opening{Tenant: tenant, User: &gate.User{ID: "ines"}}), "o1")
	}
	north := in("north")
	if page := s.fetch(nil, "GET", "/actions/"+north, "").body; !strings.Contains(page, north+"/login") {
		t.Errorf("no way to log in:\n%s", page)
	}
	for _, try := range []struct{ account, action, want string }{
		{"ines", north, "<aval-card"},
		{"marc", north, "no such request"},
		{"ines", in("south"), "no such request"},
		{"ines", action.NewID("act", time.Now()), "no such request"},
	} {
		if _, page := remote.LogIn(withCookies(), s.aval.URL+"/actions/"+try.action+"/login", try.account); !strings.Contains(page, try.want) {
			t.Errorf("%+v:\n%s", try, page)
		}
	}
	if got := s.fetch(nil, "GET", "/actions/callback?state=x&code=y", ""); got.status != http.StatusForbidden {
		t.Errorf("a callback that nobody began: %d", got.status)
	}
}

func TestOnlyListedOriginsAreLetIn(t *testing.T) {
	s := newStage(t, oidc.Config{})
	allowed := func(origin, path string) bool {
		return s.fetch(nil, "OPTIONS", path, "", "Origin", origin).header.Get("Access-Control-Allow-Origin") != ""
	}
	if !allowed(s.site.URL, "/v1/events") || allowed("https://other.example", "/widget/cards") || allowed("null", "/widget/cards") ||
		allowed(s.site.URL, "/v1/conversations") || allowed(s.site.URL, "/v1/actions") {
		t.Error("the list, or the routes that it opens, are not kept to")
	}
	if s.Load(shop); allowed(s.site.URL, "/widget/cards") {
		t.Error("a site is let in by default")
	}
	s.Load(shop + `origins: ["HTTPS://Shop.Example:443/", "https://café.example", "http://[::1]:3000"]`)
	for _, origin := range []string{"https://shop.example", "https://xn--caf-dma.example", "http://[::1]:3000"} {
		if !allowed(origin, "/widget/cards") {
			t.Errorf("%s is not let in", origin)
		}
	}
}

func TestTheScriptIsSmallAndCached(t *testing.T) {
	s := newStage(t, oidc.Config{})
	got := s.fetch(nil, "GET", "/widget.js", "", "Accept-Encoding", "gzip")
	if t.Logf("%d bytes", len(got.body)); got.header.Get("Content-Encoding") != "gzip" || len(got.body) > 15_000 {
		t.Errorf("%d bytes, with %v", len(got.body), got.header)
	}
	if again := s.fetch(nil, "GET", "/widget.js", "", "Accept-Encoding", "gzip", "If-None-Match", got.header.Get("ETag")); again.status != 304 {
		t.Errorf("asked again: %d", again.status)
	}
}

func TestEveryStatusHasWords(t *testing.T) {
	for _, status := range action.Statuses {
		c := newCard(&gate.View{Status: status, Message: "m", Summary: new(action.Summary)}, "fr", time.Now())
		if strings.HasPrefix(c.Headline, "card.") || strings.HasPrefix(c.Message[0], "card.") {
			t.Errorf("%s: %q, %q", status, c.Headline, c.Message)
		}
	}
}
