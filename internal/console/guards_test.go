package console

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestEachRoleReachesOnlyItsPages(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "A1", "amount": 42, "note": "private words"}`)
	only := func(role store.Role) account.Rights { return account.Rights{Roles: []store.Role{role}} }
	people := []person{
		{shop: s}, s.hire("Approver", desk), s.hire("Auditor", only(store.Auditor)), s.hire("Administrator", only(store.Administrator)),
		s.hire("Other group", account.Rights{Roles: desk.Roles, Groups: []string{"billing"}}),
		s.hire("Other tenant", account.Rights{Roles: account.Roles, Groups: desk.Groups, Tenants: []string{"north"}}),
	}
	for path, want := range map[string][]int{
		root:                           {303, 200, 303, 200, 200, 200},
		actionPath(id):                 {303, 200, 303, 200, 403, 404},
		actionPath(id) + "/correct":    {303, 200, 403, 303, 403, 404},
		root + "log":                   {303, 403, 200, 200, 403, 200},
		root + "log/" + id:             {303, 403, 200, 200, 403, 404},
		root + "log/export?format=csv": {303, 403, 200, 200, 403, 200},
		root + "people":                {303, 403, 403, 200, 403, 200},
		root + "stop":                  {303, 200, 403, 200, 200, 200},
		root + "overview":              {303, 200, 200, 200, 200, 200},
	} {
		for i, p := range people {
			got := p.send(path, nil)
			if concerned := i == 1 || i == 3; got.code != want[i] || !concerned && regexp.MustCompile("private words|Order A1").MatchString(got.body) {
				t.Errorf("person %d at %s: status %d, want %d, and none of another's content", i, path, got.code, want[i])
			}
			if !strings.Contains(got.header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
				t.Errorf("%s can be framed", path)
			}
		}
	}
	approval := people[1].look(actionPath(id), "approve", "")
	for i, p := range people {
		if i != 1 {
			p.send(actionPath(id), approval)
		}
	}
	s.wantStatus(id, action.AwaitingApproval)
}

func TestAFormFromAnotherSiteDoesNothing(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "A1", "amount": 42}`)
	ana := s.hire("Ana", desk)
	approval := ana.look(actionPath(id), "approve", "")
	ana.send(actionPath(id), approval, "Sec-Fetch-Site", "same-site").want(t, http.StatusForbidden, "came from another site")
	ana.send(actionPath(id), approval, "Origin", "https://elsewhere.example").want(t, http.StatusForbidden)
	ana.send(actionPath(id)+"?"+approval.Encode(), nil).want(t, http.StatusOK)
	s.wantStatus(id, action.AwaitingApproval)
	for range 2 { // a double click
		ana.send(actionPath(id), approval).want(t, http.StatusSeeOther)
	}
	s.wantSent(`{"amount":42,"customer":"ines"}`)
}

func TestALoginLeadsOnlyIntoTheConsole(t *testing.T) {
	for next, want := range map[string]string{
		"/console/log?tool=refund": "/console/log?tool=refund", "https://elsewhere.example/console/": root,
		"//elsewhere.example": root, "/console/../mcp": root, `/console/\..\..\x`: root, "": root,
	} {
		if got := within(next); got != want {
			t.Errorf("within(%q) = %q, want %q", next, got, want)
		}
	}
}

func TestLoggingOutEndsTheSession(t *testing.T) {
	ana := newShop(t).hire("Ana", desk)
	cookie := ana.send(root+"login", url.Values{"name": {"Ana"}, "password": {password}}).header.Get("Set-Cookie")
	if !strings.Contains(cookie, "HttpOnly; Secure; SameSite=Lax") {
		t.Errorf("the cookie is %q", cookie)
	}
	ana.send(root+"logout", url.Values{})
	ana.send(root, nil).want(t, http.StatusSeeOther)
	if to := ana.send(root+"logout", url.Values{}).header.Get("Location"); to != root+"login" {
		t.Errorf("logging out of a session that has ended leads to %s", to)
	}
}

func TestARemovedRightTakesEffectAtOnce(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "A1", "amount": 2000}`)
	ana, rui, eva := s.hire("Ana", desk), s.hire("Rui", desk), s.hire("Eva", boss)
	ana.send(actionPath(id), ana.look(actionPath(id), "approve", ""))
	open := rui.look(actionPath(id), "approve", "")
	_, err := account.SetRights(t.Context(), s.Store, auth.AsOperator(), rui.id, account.Rights{Roles: desk.Roles, Groups: []string{"billing"}})
	testkit.Check(t, err)
	rui.send(actionPath(id), open).want(t, http.StatusForbidden)

	eva.send(root+"people/"+ana.id, url.Values{"verb": {"remove"}}).want(t, http.StatusSeeOther)
	ana.send(root, nil).want(t, http.StatusSeeOther)
	eva.send(actionPath(id), eva.look(actionPath(id), "approve", ""))
	s.Pass(0)
	s.wantSent() // Ana's approval went with her account
}

func TestAnAnswerFromAnOldPageIsNotRecorded(t *testing.T) {
	s := newShop(t)
	ana, rui := s.hire("Ana", desk), s.hire("Rui", desk)
	for i, c := range []struct{ amount, colleague, hers string }{
		{"42", "reject", "approve"}, {"42", "ask", "approve"}, {"2000", "approve", "approve"}, {"42", "take-over", "approve"},
		{"42", "reject", "reject"}, {"42", "approve", "ask"}, {"42", "", "approve"},
	} {
		_, id := s.refund("ines", fmt.Sprintf(`{"order": "A%d", "amount": %s}`, i, c.amount))
		hers := ana.look(actionPath(id), c.hers, "Her own words")
		if c.colleague == "" {
			s.Clock.Advance(4 * time.Hour)
		} else {
			rui.send(actionPath(id), rui.look(actionPath(id), c.colleague, "His words")).want(t, http.StatusSeeOther)
		}
		ana.send(actionPath(id), hers).want(t, http.StatusConflict, "Your answer was not recorded", "Her own words")
		for _, ev := range s.Events(id) {
			if ev.By.Name == "Ana" {
				t.Errorf("%+v: her answer was recorded, as %s", c, ev.Kind)
			}
		}
	}
}

func TestNobodyDecidesOnTheirOwnRequestOrRejectsWithoutAReason(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "A1", "amount": 42}`)
	ana, ines := s.hire("Ana", desk), s.hire("Ines", desk)
	ines.send(actionPath(id), nil).want(t, http.StatusOK, "This is your own request")
	ines.send(actionPath(id), ana.look(actionPath(id), "approve", "")).want(t, http.StatusForbidden)
	ana.send(actionPath(id), ana.look(actionPath(id), "reject", " ")).want(t, http.StatusUnprocessableEntity)
	s.wantStatus(id, action.AwaitingApproval)
}

func TestAnUnknownOutcomeIsSettledWithANote(t *testing.T) {
	s := newShop(t)
	_, id := s.refund("ines", `{"order": "lost", "amount": 5}`)
	ana := s.hire("Ana", boss)
	form := ana.look(actionPath(id), "resolve", "It is not in the till.")
	form.Set("outcome", "failed")
	ana.send(actionPath(id), form).want(t, http.StatusSeeOther)
	s.wantStatus(id, action.Failed)
	ana.send(root+"log/"+id, nil).want(t, http.StatusOK, "Authorised", "Not executed")
	ana.send(root+"log/verify", url.Values{}).want(t, http.StatusOK, "The log is intact.")
}

func TestTheInboxIsPaged(t *testing.T) {
	s := newShop(t)
	for i := range 27 {
		s.refund(fmt.Sprint("customer", i), `{"order": "A1", "amount": 42}`)
	}
	ana := s.hire("Ana", desk)
	first := ana.send(root+"?tool=refund", nil).body
	next := regexp.MustCompile(`href="([^"]*)" rel="next"`).FindStringSubmatch(first)
	rows := func(body string) int { return strings.Count(body, `href="/console/actions/`) }
	if next == nil || rows(first) != 25 || rows(ana.send(html.UnescapeString(next[1]), nil).body) != 2 {
		t.Errorf("want pages of 25 and 2; the first has %d, and leads to %q", rows(first), next)
	}
	ana.send(root+"?tool=draft_reply", nil).want(t, http.StatusOK, "Nothing is waiting here")
}
