package account

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
)

const sessionPrefix = "aval_session_"

// SessionLife is how long a login lasts: a long shift.
const SessionLife = 12 * time.Hour

// A Session is a new login. Only the digest of its secret is stored.
type Session struct {
	Secret string
	Person *store.Principal
}

func startSession(ctx context.Context, tx *store.Tx, p *store.Principal) (*Session, error) {
	secret, digest := auth.NewSecret(sessionPrefix)
	if err := tx.AddAccess(digest, p.ID, SessionLife); err != nil {
		return nil, err
	}
	return &Session{secret, p}, tx.Append(event(ctx, as(p), audit.LoggedIn, p))
}

// Authenticate returns the holder of a session, with the rights that they have now.
func Authenticate(ctx context.Context, s *store.Store, secret string) (*auth.Caller, error) {
	if !strings.HasPrefix(secret, sessionPrefix) {
		return nil, auth.ErrCredential
	}
	r := s.Read(ctx)
	var p *store.Principal
	id, err := r.AccessHolder(auth.Digest(secret))
	if err == nil {
		p, err = r.Principal(id)
	}
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && !p.Has(Roles...):
		return nil, auth.ErrCredential
	case err != nil:
		return nil, err
	}
	c := as(p)
	c.Stops, err = r.Stops()
	return c, err
}

// LogOut ends the session that c holds.
func LogOut(ctx context.Context, s *store.Store, c *auth.Caller, secret string) error {
	return s.Write(func(tx *store.Tx) error {
		if err := tx.DropAccess(auth.Digest(secret)); err != nil {
			return err
		}
		return tx.Append(event(ctx, c, audit.LoggedOut, c.Principal))
	})
}

// Admit starts a session for someone whom the provider vouches for, with the rights that their groups give today. If
// those are none, the rights that they had are taken away.
func Admit(ctx context.Context, s *store.Store, provider *oidc.Provider, who *oidc.Identity) (session *Session, err error) {
	handle := "oidc:" + auth.Digest(provider.Issuer+" "+who.Subject)
	p := personAt(provider, who)
	err = s.Write(func(tx *store.Tx) error {
		known, err := tx.PersonByHandle(handle)
		switch {
		case err == nil:
			err = refresh(ctx, tx, known, p)
		case errors.Is(err, store.ErrNotFound) && len(p.Roles) == 0:
			return nil // a visitor, of whom nothing is kept
		case errors.Is(err, store.ErrNotFound):
			err = insert(ctx, tx, nil, p, handle)
		}
		if err == nil && p.Has(Roles...) {
			session, err = startSession(ctx, tx, p)
		}
		return err
	})
	if err == nil && session == nil {
		err = refuse(ctx, s, p, ErrNoAccess)
	}
	return session, err
}

func refresh(ctx context.Context, tx *store.Tx, known, p *store.Principal) error {
	p.ID, p.Person, p.CreatedAt, p.RevokedAt = known.ID, true, known.CreatedAt, known.RevokedAt
	if reflect.DeepEqual(known, p) {
		return nil
	}
	return tx.SavePrincipal(p, event(ctx, nil, audit.RightsChanged, p))
}

func personAt(provider *oidc.Provider, who *oidc.Identity) *store.Principal {
	p := &store.Principal{Name: tidy(who.Name), Subject: who.Subject, UserID: who.UserID, Groups: provider.ApprovesFor(who), Roles: []store.Role{}}
	if !slices.Contains(who.Tenants, "*") {
		p.Tenants = who.Tenants
	}
	for i, holds := range []bool{len(p.Groups) > 0, who.In(provider.Auditors), who.In(provider.Administrators)} {
		if holds {
			p.Roles = append(p.Roles, Roles[i])
		}
	}
	return p
}
