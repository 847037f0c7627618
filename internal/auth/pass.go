package auth

import (
	"context"
	"strings"

	"github.com/aval-gateway/aval/internal/store"
)

// The prefixes of a one-time link's secret, which is no credential, and of the session that it is exchanged for.
const (
	LinkPrefix = "aval_link_"
	PagePrefix = "aval_page_"
)

// IsLink reports whether secret has the form of a one-time link's.
func IsLink(secret string) bool { return strings.HasPrefix(secret, LinkPrefix) }

// findPage makes c the user of an action's conversation, for that action alone.
func (c *Caller) findPage(ctx context.Context, s *store.Store, digest string) (err error) {
	r := s.Read(ctx)
	if c.Page, err = r.PassAction(digest, s.Now()); err != nil {
		return err
	}
	a, err := r.Action(c.Page)
	if err != nil {
		return err
	}
	if c.Conversation, err = r.Conversation(a.Conversation); err != nil {
		return err
	}
	if !c.Conversation.Live(s.Now()) {
		return ErrCredential
	}
	c.Party = User
	return nil
}
