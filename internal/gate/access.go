package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// find returns an action to one of its parties.
func find(r store.Reader, c *auth.Caller, id string) (*action.Action, error) {
	if c.Page != "" {
		return findOnPage(r, c, id)
	}
	a, err := r.Action(id)
	switch {
	case err != nil:
		return nil, err
	case isParty(c, a):
		return a, nil
	case c.Party == auth.Staff && c.Principal.Serves(a.Tenant):
		return nil, ErrForbidden
	}
	return nil, ErrNotFound
}

func isParty(c *auth.Caller, a *action.Action) bool {
	if c.Conversation != nil {
		return a.User == c.Conversation.User || a.User == c.Conversation.FormerUser
	}
	return c.Can(a.Tenant, store.App, store.Administrator) || handles(c, a)
}

// handles reports whether c is an approver whom a concerns.
func handles(c *auth.Caller, a *action.Action) bool {
	groups := a.Groups()
	return c.Can(a.Tenant, store.Approver) && (len(groups) == 0 || len(sharedGroups(c.Principal, groups)) > 0)
}

func sharedGroups(p *store.Principal, groups []string) []string {
	return slices.DeleteFunc(slices.Clone(p.Groups), func(g string) bool { return !slices.Contains(groups, g) })
}

// checkNotOwn refuses a member of staff who is the action's user, or who logged in to its conversation later.
func checkNotOwn(r store.Reader, p *store.Principal, a *action.Action) error {
	conv, err := r.Conversation(a.Conversation)
	switch gone := errors.Is(err, store.ErrNotFound) && !a.Status.Open(); { // to retention or erasure
	case gone && a.Payload == nil:
		return nil // there is nothing left to decide
	case gone: // it can still be disputed
		conv = &store.Conversation{Subject: a.Payload.Subject}
	case err != nil:
		return err
	}
	if user := conv.Subject.UserID; samePerson(p.Name, user) || p.Subject == user || samePerson(p.UserID, user) {
		return ErrOwnRequest
	}
	return nil
}

// samePerson compares names as people type them.
func samePerson(a, b string) bool {
	return store.FoldName(a) == store.FoldName(b)
}

// change applies a party's request to an action that is read, checked and saved in one transaction. An action whose
// time is over expires first, so that no answer depends on when Step last ran.
func (g *Gate) change(
	ctx context.Context, c *auth.Caller, id string, apply func(*store.Tx, *action.Action) error,
) (a *action.Action, err error) {
	err = g.store.Write(func(tx *store.Tx) (err error) {
		if a, err = find(tx.Reader, c, id); err != nil {
			return err
		}
		if a.Lapsed(tx.Now) {
			if err := expire(ctx, tx, a); err != nil {
				return err
			}
		}
		return apply(tx, a)
	})
	return a, err
}
