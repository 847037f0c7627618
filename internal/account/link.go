package account

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	linkPrefix    = "aval_link_"
	linkLife      = 48 * time.Hour
	firstLinkLife = time.Hour // it is printed where logs are kept
)

// LinkURL is the page at which a link's secret is used.
func LinkURL(publicURL, link string) string {
	return strings.TrimSuffix(publicURL, "/") + "/console/welcome?link=" + link
}

func newLink(tx *store.Tx, principalID string, life time.Duration) (string, error) {
	secret, digest := auth.NewSecret(linkPrefix)
	return secret, tx.AddAccess(digest, principalID, life)
}

// FirstLink returns the secret of a link that makes the first administrator, or "" if there is one.
func FirstLink(s *store.Store) (link string, err error) {
	err = s.Write(func(tx *store.Tx) error {
		exists, err := hasAdministrator(tx.Reader)
		if err == nil && !exists {
			link, err = newLink(tx, "", firstLinkLife)
		}
		return err
	})
	return link, err
}

func hasAdministrator(r store.Reader) (bool, error) {
	all, err := r.Principals()
	return slices.ContainsFunc(all, func(p *store.Principal) bool { return p.Person && p.Has(store.Administrator) }), err
}

// Invited returns the person whom a link is for, or nil if it is for the first administrator. It does not use the link
// up, since mail and chat programs open links too.
func Invited(r store.Reader, link string) (*store.Principal, error) {
	id, err := r.AccessHolder(auth.Digest(link))
	switch {
	case errors.Is(err, store.ErrNotFound), !strings.HasPrefix(link, linkPrefix):
		return nil, ErrBadLink
	case err != nil:
		return nil, err
	case id != "":
		return r.Principal(id)
	}
	exists, err := hasAdministrator(r)
	if exists {
		err = ErrBadLink
	}
	return nil, err
}

// Accept uses up a link to set a password, and logs its owner in. Only the first administrator chooses a name.
func Accept(ctx context.Context, s *store.Store, link, name, password string) (session *Session, err error) {
	if _, err := Invited(s.Read(ctx), link); err != nil { // before the costly hash
		return nil, err
	}
	hash, err := hashNewPassword(ctx, password)
	if err != nil {
		return nil, err
	}
	err = s.Write(func(tx *store.Tx) error {
		p, err := Invited(tx.Reader, link)
		if err == nil && p == nil {
			p, err = addFirstAdministrator(ctx, tx, name)
		}
		if err != nil {
			return err
		}
		if err := tx.DropAccess(auth.Digest(link)); err != nil {
			return err
		}
		session, err = setPassword(ctx, tx, p, hash)
		return err
	})
	return session, err
}

func addFirstAdministrator(ctx context.Context, tx *store.Tx, name string) (*store.Principal, error) {
	p, err := newPerson(name, Rights{Roles: []store.Role{store.Auditor, store.Administrator}})
	if err != nil {
		return nil, err
	}
	return p, insert(ctx, tx, auth.AsOperator(), p, handleOf(name))
}

// setPassword ends the person's sessions, and starts a new one.
func setPassword(ctx context.Context, tx *store.Tx, p *store.Principal, hash string) (*Session, error) {
	if err := tx.SetPassword(p.ID, hash); err != nil {
		return nil, err
	}
	if err := tx.Append(event(ctx, as(p), audit.PasswordSet, p)); err != nil {
		return nil, err
	}
	return startSession(ctx, tx, p)
}
