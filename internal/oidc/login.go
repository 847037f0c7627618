package oidc

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
)

// loginTime is how long a person has to log in at the provider.
const loginTime = 15 * time.Minute

// A Login is the authorization-code flow, with PKCE, state and nonce, for one callback address. What it must remember
// is sealed in a cookie, so any node can finish what another began.
type Login struct {
	provider *Provider
	callback string
}

// Login returns the flow that ends at callback, an absolute URL that is registered with the provider.
func (p *Provider) Login(callback string) *Login { return &Login{p, callback} }

type attempt struct {
	Nonce, Verifier, Memo string
	Until                 time.Time
}

// Begin sends the browser to the provider. Finish gives back memo, such as the page that the person wanted. If Begin
// fails it has written nothing. Reach it by a link: a content policy's form-action stops a form's redirect.
func (l *Login) Begin(w http.ResponseWriter, r *http.Request, memo string) error {
	remote, err := l.provider.discover()
	if err != nil {
		return err
	}
	state := rand.Text()
	begun := attempt{Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Memo: memo, Until: l.provider.now().Add(loginTime)}
	plain, err := json.Marshal(begun)
	if err != nil {
		return ErrRefused
	}
	l.setCookie(w, state, base64.RawURLEncoding.EncodeToString(l.provider.keys.Seal(plain, l.label(state))), int(loginTime.Seconds()))
	to := l.client(remote).AuthCodeURL(state, gooidc.Nonce(begun.Nonce), oauth2.S256ChallengeOption(begun.Verifier))
	http.Redirect(w, r, to, http.StatusSeeOther)
	return nil
}

// Finish handles the request to the callback. It writes no reply.
func (l *Login) Finish(w http.ResponseWriter, r *http.Request) (who *Identity, memo string, err error) {
	query := r.URL.Query()
	begun, ok := l.attemptOf(r, query.Get("state"))
	if !ok {
		return nil, "", fmt.Errorf("%w: this browser began no such login, or too long ago", ErrRefused)
	}
	l.setCookie(w, query.Get("state"), "", -1)
	if query.Get("code") == "" || query.Has("iss") && query.Get("iss") != l.provider.Issuer {
		return nil, begun.Memo, fmt.Errorf("%w: the provider gave no code", ErrRefused)
	}
	who, err = l.redeem(gooidc.ClientContext(r.Context(), l.provider.client), query.Get("code"), begun)
	return who, begun.Memo, err
}

func (l *Login) redeem(ctx context.Context, code string, begun attempt) (*Identity, error) {
	p := l.provider
	remote, err := p.discover()
	if err != nil {
		return nil, err
	}
	tokens, err := l.client(remote).Exchange(ctx, code, oauth2.VerifierOption(begun.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		return nil, fmt.Errorf("%w: the provider answered the code with %.40q", ErrRefused, refusal.ErrorCode)
	} else if err != nil {
		return nil, ErrUnavailable
	}
	idToken, _ := tokens.Extra("id_token").(string)
	found, err := p.verify(ctx, idToken, p.ClientID)
	if err != nil {
		return nil, err
	}
	if found.text("nonce") != begun.Nonce || found["azp"] != nil && found.text("azp") != p.ClientID {
		return nil, fmt.Errorf("%w: the token is for another login", ErrRefused)
	}
	// A provider may keep all but the subject for its UserInfo endpoint (OpenID Connect Core, 5.4).
	if p.lacksAny(found) && remote.UserInfoEndpoint() != "" {
		info, err := remote.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err != nil {
			return nil, ErrUnavailable
		}
		more, err := readClaims(info)
		if err != nil || info.Subject != found.text("sub") {
			return nil, fmt.Errorf("%w: the user's details are another's", ErrRefused)
		}
		maps.Copy(more, found)
		found = more
	}
	return p.identity(found)
}

func (l *Login) client(remote *gooidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: l.provider.ClientID, ClientSecret: l.provider.ClientSecret, Endpoint: remote.Endpoint(),
		RedirectURL: l.callback, Scopes: append([]string{gooidc.ScopeOpenID}, l.provider.Scopes...),
	}
}

func (l *Login) label(state string) string { return "login " + l.callback + " " + state }

// Each attempt has its own cookie, so that logins in two tabs do not spoil each other.
const cookiePrefix = "aval_login_"

func (l *Login) setCookie(w http.ResponseWriter, state, value string, seconds int) {
	callback, _ := url.Parse(l.callback) // the provider accepts no malformed one
	http.SetCookie(w, &http.Cookie{
		Name: cookiePrefix + state, Value: value, Path: callback.Path, MaxAge: seconds,
		HttpOnly: true, Secure: callback.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

func (l *Login) attemptOf(r *http.Request, state string) (begun attempt, ok bool) {
	cookie, err := r.Cookie(cookiePrefix + state)
	if err != nil {
		return begun, false
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // what does not decode does not unseal
	plain, err := l.provider.keys.Unseal(sealed, l.label(state))
	return begun, err == nil && json.Unmarshal(plain, &begun) == nil && l.provider.now().Before(begun.Until)
}
