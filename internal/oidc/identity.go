package oidc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/exact"
)

// An Identity is a person, as the provider vouches for them.
type Identity struct {
	Subject   string
	UserID    string // what rules see as user.id
	Client    string // that an access token was issued to
	Name      string // to show; never empty
	Groups    []string
	Tenants   []string     // none if no claim is configured for them; otherwise at least one
	Attrs     exact.Object // what rules see as user.attrs
	ExpiresAt time.Time    // of the token
}

type claims map[string]any

func readClaims(token interface{ Claims(into any) error }) (claims, error) {
	var found exact.Object
	if token.Claims(&found) != nil {
		return nil, fmt.Errorf("%w: its claims cannot be read", ErrRefused)
	}
	return claims(found), nil
}

func (c claims) get(name string) any {
	if v, ok := c[name]; ok {
		return v
	}
	outer, inner, _ := strings.Cut(name, ".")
	if object, ok := c[outer].(map[string]any); ok {
		return claims(object).get(inner)
	}
	return nil
}

// texts reads a claim that providers give as one value or as a list.
func (c claims) texts(name string) (texts []string) {
	values, isList := c.get(name).([]any)
	if !isList {
		values = []any{c.get(name)}
	}
	for _, v := range values {
		if text := asText(v); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c claims) text(name string) string { return asText(c.get(name)) }

func asText(v any) string {
	switch v.(type) {
	case string, exact.Number:
		return exact.Text(v)
	}
	return ""
}

// lacksAny reports whether a claim that the configuration names is absent.
func (p *Provider) lacksAny(c claims) bool {
	names := append([]string{p.UserClaim, p.TenantClaim}, p.AttributeClaims...)
	if p.GivesRoles() {
		names = append(names, p.GroupsClaim)
	}
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && c.get(name) == nil })
}

func (p *Provider) identity(c claims) (*Identity, error) {
	who := &Identity{Subject: c.text("sub"), UserID: c.text(p.UserClaim), Groups: c.texts(p.GroupsClaim), Attrs: exact.Object{}}
	who.Client = cmp.Or(c.text("client_id"), c.text("azp"), c.text("cid"))
	who.Name = cmp.Or(c.text("name"), c.text("preferred_username"), c.text("email"), who.UserID)
	if p.TenantClaim != "" {
		who.Tenants = c.texts(p.TenantClaim)
	}
	switch {
	case who.Subject == "" || who.UserID == "":
		return nil, fmt.Errorf("%w: it lacks the claim %s", ErrRefused, p.UserClaim)
	case p.UserClaim == "email" && c.text("email_verified") != "true" && c["email_verified"] != true:
		return nil, fmt.Errorf("%w: it does not say that the mail address was verified", ErrRefused) // anyone could have typed it
	case p.TenantClaim != "" && len(who.Tenants) == 0:
		return nil, fmt.Errorf("%w: it lacks the claim %s", ErrRefused, p.TenantClaim)
	}
	for _, name := range p.AttributeClaims {
		if v := c.get(name); v != nil {
			who.Attrs[name] = v
		}
	}
	if expiry, ok := c["exp"].(exact.Number); ok {
		seconds, _ := expiry.Float64()
		who.ExpiresAt = time.Unix(int64(seconds), 0)
	}
	return who, nil
}

// In reports whether the person is in one of the provider's groups.
func (who *Identity) In(groups []string) bool {
	return slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(who.Groups, group) })
}

// ApprovesFor returns the catalogue's groups that a person answers for, sorted.
func (p *Provider) ApprovesFor(who *Identity) (groups []string) {
	for _, entry := range p.Approvers {
		theirs, ours := entry, entry
		if at := strings.LastIndex(entry, "="); at >= 0 { // the provider's name can hold one, as in cn=desk
			theirs, ours = entry[:at], entry[at+1:]
		}
		if slices.Contains(who.Groups, theirs) {
			groups = append(groups, ours)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
