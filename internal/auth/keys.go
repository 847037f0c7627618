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
func CreateKey(ctx context.Context, s *store.Store, by *Caller, p *store.Principal) (string, error) {
	if err := CheckRights(p); err != nil {
		return "", err
	}
	secret, digest := NewSecret(keyPrefix)
	return secret, s.Write(func(tx *store.Tx) error {
		p.ID, p.CreatedAt = action.NewID("key", tx.Now), tx.Now
		ev := by.Event(ctx, audit.KeyCreated)
		ev.Key = p.ID
		return tx.AddPrincipal(p, digest, ev)
	})
}

// CheckRights says what is wrong with the name and rights of a new principal.
func CheckRights(p *store.Principal) error {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	switch {
	case len(p.Roles) == 0:
		return errors.New("a role is needed")
	case p.Has(store.App) && len(p.Roles) > 1:
		return errors.New("an app's key can have no other role: an app never approves")
	case !p.Has(store.App) && blank(p.Name):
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
