package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/oidc"
)

const callbackPath = root + "oidc/callback"

type loginPage struct {
	Name, Next string
	Provider   string // where a login through the identity provider begins, if there is one
}

func (c *Console) loginRoutes() {
	c.open("GET /console/login", func(v *visit) error {
		if v.field("lapsed") != "" {
			v.notice = v.say("console.lapsed")
		}
		return c.showLogin(v, v.field("next"))
	})
	c.open("POST /console/login", c.logIn)
	c.open("POST /console/logout", c.logOut)
	c.open("POST /console/language", func(v *visit) error {
		c.setCookie(v.w, languageCookie, url.QueryEscape(v.field("language")), year)
		return v.redirect(within(v.field("back")))
	})
	if c.hasProvider() {
		c.providerRoutes(c.OIDC.Login(c.Gate.PublicURL() + callbackPath))
	}
}

func (c *Console) hasProvider() bool { return c.OIDC != nil && c.OIDC.GivesRoles() }

func (c *Console) showLogin(v *visit, next string) error {
	page := loginPage{Name: v.field("name"), Next: within(next)}
	if c.hasProvider() { // at the public address, since that is where the provider sends the browser back
		page.Provider = c.Gate.PublicURL() + root + "oidc/start?next=" + url.QueryEscape(page.Next)
	}
	v.URL = &url.URL{Path: root + "login", RawQuery: "next=" + url.QueryEscape(page.Next)} // to return to in another language
	return v.show("login", heading{Title: v.say("console.log_in")}, page)
}

func (v *visit) attempt(name string) account.Attempt {
	return account.Attempt{Name: name, Password: v.PostForm.Get("password"), Address: v.RemoteAddr, Device: cookie(v.Request, deviceCookie)}
}

func (c *Console) logIn(v *visit) error {
	session, err := account.LogIn(v.Context(), c.Store, v.attempt(v.field("name")))
	return c.finishLogin(v, session, err, v.field("next"))
}

func (c *Console) logOut(v *visit) error {
	err := v.identify()
	if err == nil {
		err = account.LogOut(v.Context(), c.Store, v.caller, cookie(v.Request, sessionCookie))
	}
	if err != nil && !errors.Is(err, auth.ErrCredential) { // a session that has lapsed is what she wanted
		return err
	}
	c.setCookie(v.w, sessionCookie, "", -1)
	return v.redirect(root + "login")
}

func (c *Console) providerRoutes(login *oidc.Login) {
	c.open("GET /console/oidc/start", func(v *visit) error {
		if err := login.Begin(v.w, v.Request, within(v.field("next"))); err != nil {
			return c.finishLogin(v, nil, err, v.field("next"))
		}
		return nil
	})
	c.open("GET "+callbackPath, func(v *visit) error {
		var session *account.Session
		who, next, err := login.Finish(v.w, v.Request)
		if err == nil {
			session, err = account.Admit(v.Context(), c.Store, c.OIDC, who)
		}
		return c.finishLogin(v, session, err, next)
	})
}

func (c *Console) finishLogin(v *visit, session *account.Session, err error, next string) error {
	switch {
	case err == nil:
		c.Enter(v.w, v.Request, session, next)
		return nil
	case v.objects(err):
		return c.showLogin(v, next)
	case errors.Is(err, oidc.ErrUnavailable):
		v.object(http.StatusBadGateway, v.say("console.provider_down"))
	case errors.Is(err, oidc.ErrRefused):
		v.object(http.StatusForbidden, v.say("console.provider_refused"))
	default:
		return err
	}
	c.Log.Warn("a login through the identity provider failed", "error", err)
	return c.showLogin(v, next)
}

// Enter hands a new session to a browser, and sends it on to a page of the console.
func (c *Console) Enter(w http.ResponseWriter, r *http.Request, session *account.Session, next string) {
	c.setCookie(w, sessionCookie, session.Secret, int(account.SessionLife.Seconds()))
	if session.Person.Subject == "" {
		c.setCookie(w, deviceCookie, account.DeviceFor(c.Store, session.Person), year)
	}
	http.Redirect(w, r, within(next), http.StatusSeeOther)
}
