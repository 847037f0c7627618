package console

import (
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
)

const (
	sessionCookie  = "aval_staff"
	deviceCookie   = "aval_device"
	languageCookie = "aval_language"
	year           = 365 * 24 * 60 * 60
)

// A visit is one request.
type visit struct {
	*http.Request
	console  *Console
	w        http.ResponseWriter
	language string
	caller   *auth.Caller // nil on the pages that need no login

	notice string // why a form was not accepted
	status int
}

var (
	errOtherSite = errors.New("the form was sent by another site")
	errBadForm   = errors.New("the form cannot be read")
)

func (v *visit) readForm() error {
	if v.console.origins.Check(v.Request) != nil {
		return errOtherSite
	}
	v.Body = http.MaxBytesReader(v.w, v.Body, 4*door.MaxBody) // a form spends three bytes on one that is not ASCII
	if v.ParseForm() != nil {
		return errBadForm
	}
	return nil
}

// field returns what was typed in a form or a query.
func (v *visit) field(name string) string {
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(v.Form.Get(name), "\r\n", "\n"), "\uFFFD"))
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func (v *visit) identify() (err error) {
	v.caller, err = account.Authenticate(v.Context(), v.console.Store, cookie(v.Request, sessionCookie))
	return err
}

type tongue struct{ Tag, Name string }

var tongues = []tongue{{"en", "English"}, {"fr", "Français"}, {"pt", "Português"}}

// languageOf returns the language that the person chose, or else the first of their browser's that the console speaks.
func languageOf(r *http.Request) string {
	tags, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // a malformed header asks for none
	wanted := []string{cookie(r, languageCookie)}
	for _, tag := range tags {
		base, _ := tag.Base()
		wanted = append(wanted, base.String())
	}
	for _, tag := range wanted {
		if slices.ContainsFunc(tongues, func(t tongue) bool { return t.Tag == tag }) {
			return tag
		}
	}
	return "en"
}

func (v *visit) say(key string, pairs ...any) string { return i18n.Say(v.language, key, pairs...) }

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.Request, to, http.StatusSeeOther)
	return nil
}

// within returns an address if it is one of the console's, and otherwise that of the first page.
func within(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, root) || !strings.HasPrefix(path.Clean(u.Path)+"/", root) || strings.Contains(u.Path, `\`) {
		return root
	}
	return u.RequestURI()
}

// here returns the page's address with some of its query changed, and from its start. Pairs are a name and a value.
func (v *visit) here(pairs ...string) string {
	query := v.URL.Query()
	query.Del("after")
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	return (&url.URL{Path: v.URL.Path, RawQuery: query.Encode()}).RequestURI()
}

// object notes why a form was not accepted, for the page that is drawn next.
func (v *visit) object(status int, notice string) { v.status, v.notice = status, notice }

// objects reports whether err is a mistake that the person can put right, and if so notes it for the next page.
func (v *visit) objects(err error) bool {
	if refusal, ok := errors.AsType[account.Refusal](err); ok {
		v.object(http.StatusUnprocessableEntity, refusal.In(v.language))
		if refusal == account.ErrThrottled {
			v.status = http.StatusTooManyRequests
		}
		return true
	}
	if _, ok := errors.AsType[*gate.InputError](err); ok {
		v.object(http.StatusUnprocessableEntity, v.say("console.bad_input"))
		return true
	}
	return false
}

type failurePage struct{ Title, Explanation, Reference string }

// fail answers with what can be told of err.
func (v *visit) fail(err error) {
	if errors.Is(err, auth.ErrCredential) {
		query := url.Values{"next": {v.URL.RequestURI()}}
		if v.Method == http.MethodPost {
			query.Set("lapsed", "1")
		}
		_ = v.redirect(root + "login?" + query.Encode())
		return
	}
	kind, page := "unavailable", failurePage{}
	switch {
	case errors.Is(err, errOtherSite):
		kind, v.status = "other_site", http.StatusForbidden
	case errors.Is(err, errBadForm):
		v.status = http.StatusBadRequest
	default:
		v.status = door.Explain(v.Request, v.console.Log, err).Status
	}
	switch {
	case kind == "other_site":
	case v.status == http.StatusForbidden:
		kind = "forbidden"
	case v.status == http.StatusNotFound:
		kind = "not_found"
	case v.status < http.StatusInternalServerError:
		kind = "bad_request"
	default:
		page.Reference, v.caller = audit.RequestOf(v.Context()), nil // the menu needs the store too
	}
	v.notice, page.Title, page.Explanation = "", v.say("console.failure."+kind), v.say("console.why."+kind)
	if v.show("failure", heading{Title: page.Title}, page) != nil {
		http.Error(v.w, page.Explanation, v.status)
	}
}
