// Package account keeps the people who log in to the console. Each is a [store.Principal], as a staff key is, so the
// gate judges both alike. Nobody is ever given a password: a one-time link lets them choose one.
package account

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

// A Refusal is why a request about an account was not carried out. It can be told to whoever asked.
type Refusal string

// The refusals.
const (
	ErrNotAllowed    Refusal = "not_allowed"
	ErrBadName       Refusal = "bad_name"
	ErrNameTaken     Refusal = "name_taken"
	ErrBadRoles      Refusal = "bad_roles"
	ErrBadGroups     Refusal = "bad_groups"
	ErrOwnAccount    Refusal = "own_account"
	ErrFromProvider  Refusal = "from_provider"
	ErrBadLink       Refusal = "bad_link"
	ErrWeakPassword  Refusal = "weak_password"
	ErrWrongPassword Refusal = "wrong_password" // or no such name
	ErrThrottled     Refusal = "throttled"
	ErrNoAccess      Refusal = "no_access"
)

// In says r in a person's language.
func (r Refusal) In(locale string) string { return i18n.Say(locale, "account."+string(r)) }

func (r Refusal) Error() string { return r.In("en") }

// Rights are what a person may do.
type Rights struct {
	Roles   []store.Role `json:"roles" doc:"approver, auditor or administrator"`
	Groups  []string     `json:"groups,omitempty" doc:"Those that an approver answers for."`
	Tenants []string     `json:"tenants,omitempty" doc:"Default: all."`
}

// Roles are those that a person can hold.
var Roles = []store.Role{store.Approver, store.Auditor, store.Administrator}

func (r Rights) giveTo(p *store.Principal) error {
	p.Roles, p.Groups, p.Tenants = r.Roles, r.Groups, r.Tenants
	switch {
	case len(r.Roles) == 0 || slices.ContainsFunc(r.Roles, func(role store.Role) bool { return !slices.Contains(Roles, role) }):
		return ErrBadRoles
	case auth.CheckRights(p) != nil, slices.ContainsFunc(slices.Concat(r.Groups, r.Tenants), unreadable):
		return ErrBadGroups
	}
	return nil
}

func unreadable(name string) bool {
	return name == "" || len(name) > 200 || !utf8.ValidString(name) || i18n.Visible(name) != name
}

// tidy gives one spelling to a name, whatever keyboard it was typed on.
func tidy(name string) string { return strings.Join(strings.Fields(norm.NFC.String(name)), " ") }

// A handle has a colon, so it is never the digest of a key.
func handleOf(name string) string { return "name:" + auth.Digest(strings.ToLower(tidy(name))) }

// manages reports whether by administers every tenant that p serves.
func manages(by *auth.Caller, p *store.Principal) bool {
	if len(p.Tenants) == 0 {
		return by.Can("", store.Administrator)
	}
	return !slices.ContainsFunc(p.Tenants, func(tenant string) bool { return !by.Can(tenant, store.Administrator) })
}

// List returns the people whom by manages, by name. Of those who were removed, it keeps the ones that the provider
// would otherwise let in again.
func List(ctx context.Context, s *store.Store, by *auth.Caller) ([]*store.Principal, error) {
	if by.Principal == nil || !by.Principal.Has(store.Administrator) {
		return nil, ErrNotAllowed
	}
	people, err := s.Read(ctx).Principals()
	people = slices.DeleteFunc(people, func(p *store.Principal) bool { return !p.Person || !manages(by, p) })
	slices.SortStableFunc(people, func(a, b *store.Principal) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return people, err
}

// Add makes an account, and returns the secret of the link at which its owner chooses a password.
func Add(ctx context.Context, s *store.Store, by *auth.Caller, name string, rights Rights) (p *store.Principal, link string, err error) {
	if p, err = newPerson(name, rights); err != nil {
		return nil, "", err
	}
	if !manages(by, p) {
		return nil, "", ErrNotAllowed
	}
	err = s.Write(func(tx *store.Tx) (err error) {
		if err := insert(ctx, tx, by, p, handleOf(name)); err != nil {
			return err
		}
		link, err = newLink(tx, p.ID, linkLife)
		return err
	})
	return p, link, err
}

func newPerson(name string, rights Rights) (*store.Principal, error) {
	p := &store.Principal{Name: tidy(name)}
	if unreadable(p.Name) {
		return nil, ErrBadName
	}
	return p, rights.giveTo(p)
}

func insert(ctx context.Context, tx *store.Tx, by *auth.Caller, p *store.Principal, handle string) error {
	if _, err := tx.PersonByHandle(handle); err == nil {
		return ErrNameTaken
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	p.ID, p.CreatedAt, p.Person = action.NewID("usr", tx.Now), tx.Now, true
	return tx.AddPrincipal(p, handle, event(ctx, by, audit.AccountCreated, p))
}

// SetRights replaces a person's rights, on every node at once.
func SetRights(ctx context.Context, s *store.Store, by *auth.Caller, id string, rights Rights) (*store.Principal, error) {
	return change(ctx, s, by, id, audit.RightsChanged, func(_ *store.Tx, p *store.Principal) error {
		if p.Subject != "" {
			return ErrFromProvider
		}
		switch err := rights.giveTo(p); {
		case err != nil:
			return err
		case !manages(by, p):
			return ErrNotAllowed
		case p.ID == by.Principal.ID && !p.Has(store.Administrator):
			return ErrOwnAccount
		}
		return nil
	})
}

// Reset ends a person's sessions and password, and returns the secret of a new link. Someone who logs in through the
// provider gets no link; if they were removed, their next login makes a new account.
func Reset(ctx context.Context, s *store.Store, by *auth.Caller, id string) (link string, err error) {
	_, err = change(ctx, s, by, id, audit.AccountReset, func(tx *store.Tx, p *store.Principal) (err error) {
		switch err = tx.SetPassword(p.ID, ""); {
		case err != nil:
		case p.Subject == "":
			link, err = newLink(tx, p.ID, linkLife)
		case !p.RevokedAt.IsZero():
			err = forget(tx, p)
		}
		return err
	})
	return link, err
}

// Remove ends an account at once, on every node. An approval that it gave no longer counts unless the action has run.
func Remove(ctx context.Context, s *store.Store, by *auth.Caller, id string) error {
	_, err := change(ctx, s, by, id, audit.AccountRemoved, func(tx *store.Tx, p *store.Principal) error {
		if p.ID == by.Principal.ID {
			return ErrOwnAccount
		}
		p.RevokedAt = tx.Now
		if err := tx.SetPassword(p.ID, ""); err != nil || p.Subject != "" {
			return err // the handle stays taken, or the next login through the provider would undo this
		}
		return forget(tx, p)
	})
	return err
}

// forget leaves of a removed account only the revoked principal that old approvals and events name.
func forget(tx *store.Tx, p *store.Principal) error {
	p.Person = false
	return tx.FreeHandle(p.ID)
}

func change(
	ctx context.Context, s *store.Store, by *auth.Caller, id string, kind audit.Kind, apply func(*store.Tx, *store.Principal) error,
) (p *store.Principal, err error) {
	if by.Principal == nil || !by.Principal.Has(store.Administrator) {
		return nil, ErrNotAllowed
	}
	err = s.Write(func(tx *store.Tx) (err error) {
		if p, err = tx.Principal(id); err != nil {
			return err
		}
		if !p.Person || !manages(by, p) {
			return store.ErrNotFound
		}
		if err := apply(tx, p); err != nil {
			return err
		}
		return tx.SavePrincipal(p, event(ctx, by, kind, p))
	})
	return p, err
}

func event(ctx context.Context, by *auth.Caller, kind audit.Kind, p *store.Principal) audit.Event {
	ev := by.Event(ctx, kind)
	ev.Key = p.ID
	if kind == audit.AccountCreated || kind == audit.RightsChanged {
		ev.Rights = &audit.Rights{Groups: p.Groups, Tenants: p.Tenants}
		for _, role := range p.Roles {
			ev.Rights.Roles = append(ev.Rights.Roles, string(role))
		}
	}
	return ev
}

func as(p *store.Principal) *auth.Caller { return &auth.Caller{Party: auth.Staff, Principal: p} }
