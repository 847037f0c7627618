package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"github.com/aval-gateway/aval/internal/store"
)

// The prefixes let people, and scanners for leaked secrets, tell credentials apart.
const (
	keyPrefix   = "aval_key_"
	agentPrefix = "aval_agent_"
	userPrefix  = "aval_user_"
)

// NewSecret returns a credential with at least 128 random bits, and the digest to store.
func NewSecret(prefix string) (secret, digest string) {
	secret = prefix + rand.Text()
	return secret, Digest(secret)
}

// Digest is what is stored of a secret. A fast hash is enough: the secret is random, not a password.
func Digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Tokens are a conversation's two credentials. They are handed out once.
type Tokens struct{ Agent, User string }

// IssueTokens gives c new tokens in place of any that it had.
func IssueTokens(c *store.Conversation) (t Tokens) {
	t.Agent, c.AgentDigest = NewSecret(agentPrefix)
	t.User, c.UserDigest = NewSecret(userPrefix)
	return t
}
