package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// A User is a visitor whom the app has identified.
type User struct {
	ID    string         `json:"id"`
	Attrs map[string]any `json:"attrs,omitempty"`
}

// An Opening describes a new conversation. Every field is optional.
type Opening struct {
	Tenant        string `json:"tenant,omitempty"`
	User          *User  `json:"user,omitempty"`
	Locale        string `json:"locale,omitempty"`
	Timezone      string `json:"timezone,omitempty"`
	TTL           string `json:"ttl,omitempty"` // such as "2h"
	Untrusted     bool   `json:"untrusted,omitempty"`
	TrustedClient bool   `json:"trusted_client,omitempty"`
}

// A Conversation holds the credentials of its two parties.
type Conversation struct {
	ID         string    `json:"id"`
	AgentToken string    `json:"agent_token"` // for the model loop
	UserToken  string    `json:"user_token"`  // for the visitor alone: it can consent
	ExpiresAt  time.Time `json:"expires_at"`
}

func conversationPath(id string) string { return "/v1/conversations/" + url.PathEscape(id) }

// Open starts a conversation. Like the other methods on conversations, it takes an app key.
func (c *Client) Open(ctx context.Context, o Opening) (*Conversation, error) {
	return call[*Conversation](ctx, c, http.MethodPost, "/v1/conversations", o, nil)
}

// Renew replaces a conversation's tokens. An empty ttl is Aval's default.
func (c *Client) Renew(ctx context.Context, id, ttl string) (*Conversation, error) {
	return call[*Conversation](ctx, c, http.MethodPost, conversationPath(id)+"/renew", Opening{TTL: ttl}, nil)
}

// NameUser says who the visitor of an anonymous conversation is.
func (c *Client) NameUser(ctx context.Context, id string, user User) error {
	return c.tell(ctx, http.MethodPost, conversationPath(id)+"/user", user)
}

// MarkUntrusted says that the model has been given outside content.
func (c *Client) MarkUntrusted(ctx context.Context, id string) error {
	return c.tell(ctx, http.MethodPost, conversationPath(id)+"/untrusted", struct{}{})
}

// Revoke ends a conversation, and cancels what it has waiting.
func (c *Client) Revoke(ctx context.Context, id string) error {
	return c.tell(ctx, http.MethodDelete, conversationPath(id), nil)
}
