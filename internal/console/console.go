// Package console is the staff's door: pages drawn on the server, in English, French and Portuguese, that work without
// script. It turns forms into calls of the gate, and decides nothing.
//
// A page is one Go file, with its routes and a struct, and one file in templates, which defines "main". A part that
// several pages use goes in templates/parts.
package console

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
)

const root = "/console/"

// A Console serves /console/.
type Console struct {
	Gate     *gate.Gate
	Store    *store.Store
	Evidence *evidence.Log
	OIDC     *oidc.Provider // nil if there is none
	Log      *slog.Logger

	mux       *http.ServeMux
	origins   *http.CrossOriginProtection
	templates sync.Map // language and page → *template.Template
	trials    trials
}

// Register adds the console's routes to mux.
func (c *Console) Register(mux *http.ServeMux) {
	c.mux, c.origins = mux, http.NewCrossOriginProtection()
	if public, err := url.Parse(c.Gate.PublicURL()); err == nil {
		_ = c.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host) // for proxies that change Host; else not needed
	}
	c.staticRoutes()
	c.loginRoutes()
	c.welcomeRoutes()
	c.accountRoutes()
	c.liveRoutes()
	c.inboxRoutes()
	c.reviewRoutes()
	c.correctRoutes()
	c.letterRoutes()
	c.sheetRoutes()
	c.stopRoutes()
	c.overviewRoutes()
	c.logRoutes()
	c.catalogueRoutes()
	c.teamSheetRoutes()
	c.peopleRoutes()
	c.page(root, func(*visit) error { return gate.ErrNotFound })
}

// A section is an entry of the menu. Its name is also that of its icon, and ends the key of its words.
type section struct {
	Name, Path string
	roles      []store.Role
}

var sections = []section{
	{"inbox", root, []store.Role{store.Approver, store.Administrator}},
	{"sheets", root + "sheets", account.Roles},
	{"overview", root + "overview", account.Roles},
	{"log", root + "log", []store.Role{store.Auditor, store.Administrator}},
	{"catalogue", root + "catalogue", account.Roles},
	{"team_sheet", teamSheetPath, account.Roles},
	{"people", root + "people", []store.Role{store.Administrator}},
	{"stop", root + "stop", []store.Role{store.Approver, store.Administrator}},
}

const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// open serves a route to anyone.
func (c *Console) open(pattern string, handle func(*visit) error) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		v := &visit{Request: r, console: c, w: w, language: languageOf(r)}
		err := v.readForm()
		if err == nil {
			err = handle(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

// page serves a route to staff who are logged in, with the rights that they have at this moment.
func (c *Console) page(pattern string, handle func(*visit) error) {
	c.open(pattern, func(v *visit) error {
		if err := v.identify(); err != nil {
			return err
		}
		return handle(v)
	})
}

func (c *Console) setCookie(w http.ResponseWriter, name, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: root, MaxAge: seconds, HttpOnly: true,
		Secure: strings.HasPrefix(c.Gate.PublicURL(), "https:"), SameSite: http.SameSiteLaxMode, // links in mail must work
	})
}
