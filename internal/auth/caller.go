// Package auth knows who is calling. Identity comes from a credential alone, never from arguments or chat text, and
// credentials are stored only as digests.
package auth

import (
	"context"
	"errors"
	"strings"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// ErrCredential means that the credential is missing, wrong, expired or revoked. It does not say which.
var ErrCredential = errors.New("the credential is missing, wrong, expired or revoked")

// A Party is a kind of caller.
type Party string

// The parties.
const (
	App      Party = "app"      // the site's server
	Agent    Party = "agent"    // the model loop of one conversation
	User     Party = "user"     // the visitor of one conversation
	Runner   Party = "runner"   // the process that carries out a backend's calls
	Staff    Party = "staff"    // someone with a staff key or a login
	Operator Party = "operator" // someone who runs a command on the data directory
)

// A Caller is who makes one request. Do not keep it for another: rights change.
type Caller struct {
	Party        Party
	Conversation *store.Conversation // of an agent or a user
	Principal    *store.Principal    // of any other party
	Page         string              // of a user on an action's page: its id. They reach it and its successors only.
	Stops        store.Stops         // in force when the request came
}

// Authenticate returns the holder of a key or a token.
func Authenticate(ctx context.Context, s *store.Store, secret string) (*Caller, error) {
	epoch, err := s.Epoch(ctx)
	if err != nil {
		return nil, err
	}
	c := &Caller{Stops: epoch.Stops}
	switch {
	case strings.HasPrefix(secret, keyPrefix):
		if err = c.findPrincipal(ctx, epoch, Digest(secret)); err == nil && c.Principal.Has(store.Agent) {
			c.Principal = nil
			err = c.findConversation(ctx, s, epoch, Digest(secret))
		}
	case strings.HasPrefix(secret, agentPrefix), strings.HasPrefix(secret, userPrefix):
		err = c.findConversation(ctx, s, epoch, Digest(secret))
	case strings.HasPrefix(secret, PagePrefix):
		err = c.findPage(ctx, s, Digest(secret))
	default:
		err = ErrCredential
	}
	if errors.Is(err, store.ErrNotFound) {
		err = ErrCredential
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Caller) findPrincipal(ctx context.Context, epoch *store.Epoch, digest string) (err error) {
	c.Principal, err = epoch.Principal(ctx, digest)
	switch {
	case err != nil:
		return err
	case !c.Principal.RevokedAt.IsZero():
		return ErrCredential
	case c.Principal.Has(store.App):
		c.Party = App
	case c.Principal.Has(store.Runner):
		c.Party = Runner
	default:
		c.Party = Staff
	}
	return nil
}

func (c *Caller) findConversation(ctx context.Context, s *store.Store, epoch *store.Epoch, digest string) (err error) {
	c.Conversation, err = epoch.Conversation(ctx, digest)
	switch {
	case err != nil:
		return err
	case !c.Conversation.Live(s.Now()):
		return ErrCredential
	case c.Conversation.UserDigest == digest:
		c.Party = User
	default:
		c.Party = Agent
	}
	return nil
}

// AsOperator is the caller of a command that opens the store itself. Whoever can do that administers Aval, but
// approving still takes a staff credential.
func AsOperator() *Caller {
	return &Caller{Party: Operator, Principal: &store.Principal{Roles: []store.Role{store.Administrator, store.Auditor}}}
}

// Can reports whether c holds one of the roles for a tenant, or for all tenants if that is "".
func (c *Caller) Can(tenant string, roles ...store.Role) bool {
	return c.Principal != nil && c.Principal.Has(roles...) && c.Principal.Serves(tenant)
}

// Actor is c as the log tells it. A nil Caller is Aval itself.
func (c *Caller) Actor() audit.Actor {
	switch {
	case c == nil:
		return audit.Actor{}
	case c.Principal == nil:
		return audit.Actor{Party: string(c.Party)}
	}
	return audit.Actor{Party: string(c.Party), ID: c.Principal.ID, Name: c.Principal.Name}
}

// Event starts an event that c causes in the request of ctx.
func (c *Caller) Event(ctx context.Context, kind audit.Kind) audit.Event {
	return audit.Event{Kind: kind, Request: audit.RequestOf(ctx), By: c.Actor()}
}
