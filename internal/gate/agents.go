package gate

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/store"
)

// agentKeyLife is as good as for ever.
const agentKeyLife = 100 * 365 * 24 * time.Hour

// CreateAgentKey makes a lasting credential for one user's agent, with a conversation of its own that has no user token.
func (g *Gate) CreateAgentKey(ctx context.Context, c *auth.Caller, name string, o Opening) (string, error) {
	conv, err := g.newConversation(o)
	if err != nil {
		return "", err
	}
	if !c.Can(conv.Subject.Tenant, store.Administrator) {
		return "", ErrForbidden
	}
	p := &store.Principal{Name: name, Roles: []store.Role{store.Agent}, Tenants: []string{conv.Subject.Tenant}, Conversation: conv.ID}
	g.issue(conv, agentKeyLife)
	var secret string
	err = g.store.Write(func(tx *store.Tx) (err error) {
		if secret, err = auth.AddKey(ctx, tx, c, p); err != nil {
			return err
		}
		conv.AgentDigest = auth.Digest(secret)
		return tx.AddConversation(conv, conversationEvent(ctx, c, audit.ConversationOpened, conv))
	})
	return secret, err
}

// RevokeKey ends a key. That of an agent takes its conversation with it, and so all that waits there.
func (g *Gate) RevokeKey(ctx context.Context, c *auth.Caller, id string) error {
	if !c.Can("", store.Administrator) {
		return ErrForbidden
	}
	if err := auth.RevokeKey(ctx, g.store, c, id); err != nil {
		return err
	}
	return g.store.Write(func(tx *store.Tx) error {
		p, err := tx.Principal(id)
		if err != nil {
			return err
		}
		conv, err := tx.Conversation(p.Conversation)
		if errors.Is(err, store.ErrNotFound) || err == nil && conv.Revoked {
			return nil
		}
		if err == nil {
			err = revoke(ctx, tx, c, conv)
		}
		if err != nil {
			return err
		}
		return tx.SaveConversation(conv, conversationEvent(ctx, c, audit.ConversationRevoked, conv))
	})
}

// An OAuthGrant is what a verified access token says: that a client acts for a user.
type OAuthGrant struct {
	Issuer, Subject, Client string
	Tenant                  string
	User                    User
}

// AgentOf returns the holder of an access token. It is an agent, whoever signed in: it can never confirm.
func (g *Gate) AgentOf(ctx context.Context, token *OAuthGrant) (*auth.Caller, error) {
	// It stands where a token's digest would, and is of another length: no token leads to it.
	name := g.store.Keys.Digest("oauth", token.Issuer, token.Subject, token.Client, token.Tenant, token.User.ID)
	epoch, err := g.store.Epoch(ctx)
	if err != nil {
		return nil, err
	}
	c := &auth.Caller{Party: auth.Agent, Stops: epoch.Stops}
	c.Conversation, err = epoch.Conversation(ctx, name)
	if errors.Is(err, store.ErrNotFound) || err == nil && !token.fits(c.Conversation, g.now()) {
		err = g.store.Write(func(tx *store.Tx) (err error) {
			c.Conversation, err = g.conversationFor(ctx, tx, c, token, name)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// fits reports whether conv has the token's attributes, and time enough left for its user to confirm.
func (token *OAuthGrant) fits(conv *store.Conversation, now time.Time) bool {
	return conv.Live(now.Add(defaultTTL/2)) && bytes.Equal(exact.Marshal(conv.Subject.Attrs), exact.Marshal(token.User.Attrs))
}

func (g *Gate) conversationFor(
	ctx context.Context, tx *store.Tx, by *auth.Caller, token *OAuthGrant, name string,
) (*store.Conversation, error) {
	fresh, err := g.newConversation(Opening{Tenant: token.Tenant, User: &token.User})
	if err != nil {
		return nil, auth.ErrCredential
	}
	conv, err := tx.ConversationByToken(name)
	switch {
	case errors.Is(err, store.ErrNotFound):
	case err != nil || token.fits(conv, tx.Now):
		return conv, err
	case !conv.Revoked:
		conv.Subject.Attrs, conv.ExpiresAt = token.User.Attrs, tx.Now.Add(defaultTTL)
		return conv, tx.SaveConversation(conv, conversationEvent(ctx, by, audit.ConversationRenewed, conv))
	default: // The provider, not Aval, says who may come back. The revoked conversation gives up the name.
		auth.IssueTokens(conv)
		if err := tx.SaveConversation(conv, conversationEvent(ctx, by, audit.ConversationRevoked, conv)); err != nil {
			return nil, err
		}
		fresh.Subject.Exposure = conv.Subject.Exposure & action.Untrusted // the client may remember what it read
	}
	g.issue(fresh, defaultTTL)
	fresh.AgentDigest = name
	return fresh, tx.AddConversation(fresh, conversationEvent(ctx, by, audit.ConversationOpened, fresh))
}
