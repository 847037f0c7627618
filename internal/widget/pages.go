package widget

import (
	"bytes"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/oidc"
)

const (
	sessionCookie = "aval_page"
	pagePolicy    = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'; " +
		"base-uri 'none'; frame-ancestors 'none'"
)

var pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(files, "page.html")) })

// pages serves the card on a page of its own. Without a session a page is the same whether its action exists or not.
type pages struct {
	*Widget
	root   string // the path under which people reach Aval
	secure bool
	login  *oidc.Login // nil if visitors cannot log in
}

func newPages(wd *Widget) *pages {
	p, public := &pages{Widget: wd}, strings.TrimSuffix(wd.PublicURL, "/")
	if u, err := url.Parse(public); err == nil {
		p.root, p.secure = u.Path, u.Scheme == "https"
	}
	if wd.OIDC != nil && wd.OIDC.ClientID != "" {
		p.login = wd.OIDC.Login(public + "/actions/callback")
	}
	return p
}

func (p *pages) register(mux *http.ServeMux) {
	sameSite := http.NewCrossOriginProtection()
	handle := func(pattern string, serve func(w http.ResponseWriter, r *http.Request, id string) error) {
		mux.Handle(pattern, sameSite.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			h := w.Header()
			h.Set("Content-Security-Policy", pagePolicy)
			h.Set("X-Frame-Options", "DENY")
			h.Set("Referrer-Policy", "same-origin")
			h.Set("Cache-Control", "no-store")
			h.Set("X-Content-Type-Options", "nosniff")
			if id := r.PathValue("id"); id != "" && !action.IsID(id) {
				p.show(w, r, http.StatusNotFound, page{Subject: "spent"})
			} else if err := serve(w, r, id); err != nil {
				p.explain(w, r, err)
			}
		})))
	}
	handle("GET /actions/{id}", p.showAction)
	handle("GET /actions/{id}/open", p.offerLink)
	handle("POST /actions/{id}/open", p.redeemLink)
	if p.login != nil {
		handle("GET /actions/{id}/login", p.login.Begin)
		handle("GET /actions/callback", p.finishLogin)
	}
}

// A page is what page.html shows: the card, or some words and a way on.
type page struct {
	Subject string // names its words
	Token   string // shows the card
	Redeem  string // the address that takes the one-time link
	Login   string
	Note    string

	Locale, Root, Site string
}

// Say returns the words of a name under "hosted.".
func (p page) Say(name string) string { return i18n.Say(p.Locale, "hosted."+name) }

func (p *pages) show(w http.ResponseWriter, r *http.Request, status int, content page) {
	cat := p.Gate.Catalog()
	if content.Root, content.Site = p.root, cat.Site; content.Locale == "" {
		content.Locale = door.Language(r, cat.Locales[0])
	}
	if content.Token != "" && p.Note != nil {
		content.Note = p.Note(content.Locale)
	}
	var html bytes.Buffer
	if err := pageTemplate().Execute(&html, content); err != nil {
		door.Explain(r, p.Log, err).Write(w)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w)
}

func (p *pages) explain(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case errors.Is(err, gate.ErrNotFound):
		p.show(w, r, http.StatusNotFound, page{Subject: "spent"})
	case errors.Is(err, gate.ErrConversationOver):
		p.show(w, r, http.StatusGone, page{Subject: "over"})
	default:
		p.show(w, r, door.Explain(r, p.Log, err).Status, page{Subject: "unavailable"})
	}
}

func (p *pages) path(id string) string { return p.root + "/actions/" + id }

// session returns the page that shows the card, or nil if the browser has no session on this action.
func (p *pages) session(r *http.Request, id string) (*page, error) {
	for _, cookie := range r.CookiesNamed(sessionCookie) {
		c, err := auth.Authenticate(r.Context(), p.Store, cookie.Value)
		if err == nil && c.Page == id {
			return &page{Subject: "card", Token: cookie.Value, Locale: c.Conversation.Subject.Locale}, nil
		} else if err != nil && !errors.Is(err, auth.ErrCredential) {
			return nil, err
		}
	}
	return nil, nil
}

func (p *pages) showAction(w http.ResponseWriter, r *http.Request, id string) error {
	switch card, err := p.session(r, id); {
	case err != nil:
		return err
	case card != nil:
		p.show(w, r, http.StatusOK, *card)
	case p.login != nil:
		p.show(w, r, http.StatusOK, page{Subject: "login", Login: p.path(id) + "/login"})
	default:
		p.show(w, r, http.StatusOK, page{Subject: "elsewhere"})
	}
	return nil
}

// offerLink uses nothing up: messengers and mail scanners open links, and some run their scripts.
func (p *pages) offerLink(w http.ResponseWriter, r *http.Request, id string) error {
	card, err := p.session(r, id)
	if card != nil {
		p.toAction(w, id)
	} else if err == nil {
		p.show(w, r, http.StatusOK, page{Subject: "link", Redeem: p.path(id) + "/open"})
	}
	return err
}

func (p *pages) redeemLink(w http.ResponseWriter, r *http.Request, id string) error {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
	token, err := p.Gate.RedeemLink(r.Context(), id, r.PostFormValue("secret"))
	if err == nil {
		p.admit(w, id, token)
	}
	return err
}

func (p *pages) finishLogin(w http.ResponseWriter, r *http.Request, _ string) error {
	who, id, err := p.login.Finish(w, r)
	if errors.Is(err, oidc.ErrRefused) {
		again := page{Subject: "login_failed"}
		if id != "" {
			again.Login = p.path(id) + "/login"
		}
		p.show(w, r, http.StatusForbidden, again)
		return nil
	} else if err != nil {
		return err
	}
	token, err := p.Gate.AdmitUser(r.Context(), id, who.UserID, who.Tenants)
	if errors.Is(err, gate.ErrNotFound) {
		p.show(w, r, http.StatusNotFound, page{Subject: "not_yours"})
		return nil
	} else if err == nil {
		p.admit(w, id, token)
	}
	return err
}

// admit starts the session. Its cookie only lets the page be shown: answers carry the token, so no site can forge one.
func (p *pages) admit(w http.ResponseWriter, id, token string) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: token, Path: p.path(id), MaxAge: int(gate.PageSessionLife.Seconds()),
		HttpOnly: true, Secure: p.secure, SameSite: http.SameSiteLaxMode,
	})
	p.toAction(w, id)
}

func (p *pages) toAction(w http.ResponseWriter, id string) {
	w.Header().Set("Location", p.path(id)+"#") // without a fragment of its own, a redirect would keep the link's secret
	w.WriteHeader(http.StatusSeeOther)
}
