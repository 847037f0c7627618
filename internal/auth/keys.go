package auth

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// CreateKey stores a key with p's name and rights, and returns its secret, which cannot be had again.
func CreateKey(ctx context.Context, s *store.Store, by *Caller, p *store.Principal) (secret string, err error) {
	err = s.Write(func(tx *store.Tx) (err error) {
		secret, err = AddKey(ctx, tx, by, p)
		return err
	})
	return secret, err
}

// AddKey is CreateKey within a transaction.
func AddKey(ctx context.Context, tx *store.Tx, by *Caller, p *store.Principal) (string, error) {
	if err := CheckRights(p); err != nil {
		return "", err
	}
	secret, digest := NewSecret(keyPrefix)
	p.ID, p.CreatedAt = action.NewID("key", tx.Now), tx.Now
	ev := by.Event(ctx, audit.KeyCreated)
	ev.Key = p.ID
	return secret, tx.AddPrincipal(p, digest, ev)
}

// CheckRights says what is wrong with the name and rights of a new principal.
func CheckRights(p *store.Principal) error {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	program := p.Has(store.App, store.Agent, store.Runner)
	switch {
	case len(p.Roles) == 0:
		return errors.New("a role is needed")
	case program && len(p.Roles) > 1:
		return errors.New("the key of an app, agent or runner can have no other role: a program never approves")
	case p.Has(store.Agent) != (p.Conversation != ""):
		return errors.New("an agent needs a user")
	case p.Has(store.Runner) != (len(p.Backends) > 0), p.Has(store.Runner) && len(p.Tenants) > 0:
		return errors.New("a runner, and only a runner, needs a backend, and serves all its tenants")
	case !program && blank(p.Name):
		return errors.New("staff need a name, which the log records with what they do")
	case p.Has(store.Approver) && len(p.Groups) == 0:
		return errors.New("an approver needs a group: one that a rule names in `by`")
	case !p.Has(store.Approver) && len(p.Groups) > 0:
		return errors.New("only an approver has groups")
	case slices.ContainsFunc(p.Groups, blank), slices.ContainsFunc(p.Tenants, blank):
		return errors.New("the name of a group or tenant is empty")
	}
	return nil
}

// RevokeKey ends a key at once, on every node. An approval that it gave no longer counts unless the action has run.
func RevokeKey(ctx context.Context, s *store.Store, by *Caller, id string) error {
	return s.Write(func(tx *store.Tx) error {
		p, err := tx.Principal(id)
		if err == nil && !p.IsKey() {
			return store.ErrNotFound
		}
		if err != nil || !p.RevokedAt.IsZero() {
			return err
		}
		p.RevokedAt = tx.Now
		ev := by.Event(ctx, audit.KeyRevoked)
		ev.Key = p.ID
		return tx.SavePrincipal(p, ev)
	})
}
