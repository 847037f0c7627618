// Package oidc knows people through the team's OpenID Connect provider: by a login in the browser, or by an access
// token. The provider is first asked when someone needs it, so Aval starts and serves while it is down.
package oidc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"

	"github.com/aval-gateway/aval/internal/keyring"
)

var (
	// ErrUnavailable means that the provider could not be asked, or did not answer as one. Try again later.
	ErrUnavailable = errors.New("the identity provider cannot be reached")
	// ErrRefused means that the login or token proves nothing. Start again.
	ErrRefused = errors.New("the identity provider's proof is missing, wrong or expired")
)

// Config names the provider, and says how to read its claims. A dot in a claim's name goes into an object, as in
// realm_access.roles, unless a claim has that very name.
type Config struct {
	Issuer       string
	ClientID     string
	ClientSecret string   // none for a public client
	Scopes       []string // besides openid

	UserClaim       string // "sub" by default
	GroupsClaim     string // "groups" by default
	TenantClaim     string // none if the provider knows nothing of tenants
	AttributeClaims []string

	// The provider's groups whose members hold each role. "desk-team=reception" lets the members of desk-team approve
	// for the catalogue's group reception.
	Approvers      []string
	Auditors       []string
	Administrators []string
}

// A Provider is safe for concurrent use.
type Provider struct {
	Config

	keys       *keyring.Ring
	now        func() time.Time
	client     *http.Client
	discovered atomic.Pointer[gooidc.Provider]
	discovery  singleflight.Group
}

// Check says what is wrong with a configuration. One that names no provider is right.
func (c Config) Check() error {
	issuer, err := url.Parse(c.Issuer)
	switch {
	case c.Issuer == "" && (c.ClientID != "" || c.GivesRoles()):
		return errors.New("the identity provider's issuer is missing\n  hint: set --oidc-issuer")
	case c.Issuer == "":
		return nil
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && (issuer.Scheme != "http" || !loopback(issuer.Hostname())):
		return errors.New("the identity provider's issuer must be an https URL, or http on this machine\n  hint: see --oidc-issuer")
	case c.ClientID == "" && c.GivesRoles():
		return errors.New("staff cannot log in without a client id\n  hint: set --oidc-client-id")
	}
	return nil
}

func loopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// GivesRoles reports whether any of the provider's groups are staff.
func (c Config) GivesRoles() bool { return len(c.Approvers)+len(c.Auditors)+len(c.Administrators) > 0 }

// New returns the provider of a checked configuration, or nil if that names none. It makes no request.
func New(config Config, keys *keyring.Ring, now func() time.Time) *Provider {
	if config.Issuer == "" {
		return nil
	}
	config.UserClaim, config.GroupsClaim = cmp.Or(config.UserClaim, "sub"), cmp.Or(config.GroupsClaim, "groups")
	return &Provider{Config: config, keys: keys, now: now, client: &http.Client{Timeout: 10 * time.Second}}
}

// discover reads the provider's description, once it succeeds for good. Callers that come together share one request.
func (p *Provider) discover() (*gooidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	_, err, _ := p.discovery.Do("", func() (any, error) {
		found, err := gooidc.NewProvider(gooidc.ClientContext(context.Background(), p.client), p.Issuer)
		if err == nil {
			p.discovered.Store(found)
		}
		return nil, err
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err) // nothing personal has been sent yet
	}
	return p.discovered.Load(), nil
}

// verify returns the claims of a JWT that the provider signed for audience and that is still valid.
func (p *Provider) verify(ctx context.Context, token, audience string) (claims, error) {
	remote, err := p.discover()
	if err != nil {
		return nil, err
	}
	verified, err := remote.Verifier(&gooidc.Config{ClientID: audience, Now: p.now}).Verify(ctx, token)
	if err != nil {
		return nil, fmt.Errorf("%w: its signature, issuer, audience or time does not hold", ErrRefused)
	}
	return readClaims(verified)
}

// VerifyAccessToken returns the holder of an access token, which must be a JWT (RFC 9068) issued for audience: the URL
// of the resource. An ID token is for the client, and so is refused.
func (p *Provider) VerifyAccessToken(ctx context.Context, token, audience string) (*Identity, error) {
	found, err := p.verify(ctx, token, audience)
	if err != nil {
		return nil, err
	}
	return p.identity(found)
}
