package store

import (
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
)

// A Conversation is one exchange between a user and an agent. Its fields that are JSON are stored encrypted.
type Conversation struct {
	ID      string         `json:"-"`
	Subject action.Subject `json:"subject"`
	// Pseudonyms: of the conversation, of its user, and of the anonymous user that it had before the app named one.
	Ref        string `json:"ref"`
	User       string `json:"-"`
	FormerUser string `json:"former_user,omitempty"`

	PausedBy      []string `json:"paused_by,omitempty"`     // the cases in which staff have taken it over
	TrustedClient bool     `json:"trusted_client,omitzero"` // its MCP client may pass on the user's consent

	AgentDigest string    `json:"-"`
	UserDigest  string    `json:"-"`
	ExpiresAt   time.Time `json:"-"`
	Revoked     bool      `json:"-"`

	exposed atomic.Int64 // see KnownExposure
}

// Live reports whether the conversation's tokens work.
func (c *Conversation) Live(now time.Time) bool { return !c.Revoked && now.Before(c.ExpiresAt) }

// Users returns the pseudonyms under which this conversation's user has acted.
func (c *Conversation) Users() []string {
	if c.FormerUser == "" {
		return []string{c.User}
	}
	return []string{c.User, c.FormerUser}
}

// AddConversation stores a new conversation.
func (tx *Tx) AddConversation(c *Conversation, ev audit.Event) error {
	err := tx.putConversation(c, ev, `INSERT INTO conversations
		(id, user_ref, agent_digest, user_digest, expires_at, revoked, sealed) VALUES ($1, $2, $3, $4, $5, $6, $7)`)
	if err != nil || c.Subject.Exposure == 0 {
		return err
	}
	return tx.Expose(c.ID, c.Subject.Exposure)
}

// SaveConversation stores a change to a conversation that was read in tx. It holds on every node at once.
func (tx *Tx) SaveConversation(c *Conversation, ev audit.Event) error {
	tx.newEpoch, tx.touched = true, append(tx.touched, c.ID)
	if _, err := tx.exec(`UPDATE conversations SET changed_seq = $2 WHERE id = $1`, c.ID, tx.head.Seq+1); err != nil {
		return err
	}
	return tx.putConversation(c, ev, `UPDATE conversations
		SET user_ref = $2, agent_digest = $3, user_digest = $4, expires_at = $5, revoked = $6, sealed = $7 WHERE id = $1`)
}

func (tx *Tx) putConversation(c *Conversation, ev audit.Event, statement string) error {
	sealed, err := tx.store.seal(c, c.ID)
	if err != nil {
		return err
	}
	err = tx.execOne(statement, c.ID, c.User, c.AgentDigest, c.UserDigest, micros(c.ExpiresAt), flag(c.Revoked), sealed)
	if err != nil {
		return err
	}
	return tx.Append(ev)
}

const selectConversations = `SELECT id, user_ref, agent_digest, user_digest, expires_at, revoked, sealed, exposure
	FROM conversations `

func (s *Store) scanConversation(row scanner) (*Conversation, error) {
	var (
		c        Conversation
		expires  int64
		exposure action.Exposure
		sealed   sql.RawBytes
	)
	if err := row.Scan(&c.ID, &c.User, &c.AgentDigest, &c.UserDigest, &expires, &c.Revoked, &sealed, &exposure); err != nil {
		return nil, err
	}
	c.ExpiresAt = time.UnixMicro(expires).UTC()
	err := s.unseal(sealed, c.ID, &c)
	c.Subject.Exposure = exposure
	return &c, err
}

// Conversation returns one conversation, live or not.
func (r Reader) Conversation(id string) (*Conversation, error) {
	if !action.IsID(id) {
		return nil, ErrNotFound
	}
	return one(r, r.store.scanConversation, selectConversations+`WHERE id = $1`, id)
}

// ConversationByToken returns the conversation, live or not, that has a token with this digest.
func (r Reader) ConversationByToken(digest string) (*Conversation, error) {
	return one(r, r.store.scanConversation, selectConversations+`WHERE agent_digest = $1 OR user_digest = $1`, digest)
}
