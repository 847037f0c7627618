package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

// DefaultTenant is the tenant of a conversation that names none.
const DefaultTenant = "default"

const (
	defaultTTL   = 24 * time.Hour
	maxTTL       = 365 * 24 * time.Hour
	maxNameBytes = 256
	maxAttrBytes = 16 << 10
)

// An Opening is what the app says of a new conversation. Every field is optional.
type Opening struct {
	Tenant        string
	User          *User // nil for an anonymous visitor
	Locale        string
	Timezone      string
	TTL           time.Duration
	Untrusted     bool // it starts with outside content, such as a mail that came in
	TrustedClient bool // see [UserAtClient]
}

// A User is a person whom the app has verified.
type User struct {
	ID    string       `json:"id" doc:"The app's own id for the user."`
	Attrs exact.Object `json:"attrs,omitempty" doc:"What rules see as user.attrs."`
}

// A Ticket is a conversation's credentials. They cannot be had again, only replaced.
type Ticket struct {
	ID         string    `json:"id"`
	AgentToken string    `json:"agent_token" doc:"For the model loop."`
	UserToken  string    `json:"user_token" doc:"For the visitor alone. It must never reach the model."`
	ExpiresAt  time.Time `json:"expires_at"`
}

// Open starts a conversation for an app.
func (g *Gate) Open(ctx context.Context, c *auth.Caller, o Opening) (*Ticket, error) {
	if !c.Can(cmp.Or(o.Tenant, DefaultTenant), store.App) {
		return nil, ErrForbidden
	}
	conv, err := g.newConversation(o)
	if err != nil {
		return nil, err
	}
	ticket := g.issue(conv, o.TTL)
	ev := conversationEvent(ctx, c, audit.ConversationOpened, conv)
	return ticket, g.store.Write(func(tx *store.Tx) error { return tx.AddConversation(conv, ev) })
}

// newConversation returns one that has no tokens yet.
func (g *Gate) newConversation(o Opening) (*store.Conversation, error) {
	who := action.Subject{Tenant: cmp.Or(o.Tenant, DefaultTenant), Locale: o.Locale, Timezone: o.Timezone}
	if err := cmp.Or(checkName("tenant", who.Tenant), o.User.check(), checkTTL(o.TTL)); err != nil {
		return nil, err
	}
	var ok bool
	if who.Locale, ok = i18n.Locale(o.Locale); !ok && o.Locale != "" {
		return nil, &InputError{"locale", "be a language tag, such as fr or pt-BR"}
	}
	if _, err := i18n.Zone(o.Timezone); err != nil && o.Timezone != "" {
		return nil, &InputError{"timezone", "be an IANA time zone, such as Europe/Paris"}
	}
	if o.Untrusted {
		who.Exposure = action.Untrusted
	}
	who.Conversation = action.NewID("conv", g.now())
	conv := &store.Conversation{ID: who.Conversation, Subject: *g.edition.Load().localize(&who), TrustedClient: o.TrustedClient}
	conv.Ref = g.store.Keys.Digest("conversation", who.Tenant, conv.ID)
	g.setUser(conv, o.User)
	return conv, nil
}

// localize gives the catalogue's locale and time zone to a subject that has none. An agent key is made where no
// catalogue is loaded, and so gets them at each proposal.
func (ed *edition) localize(who *action.Subject) *action.Subject {
	if who.Locale != "" && who.Timezone != "" || ed.Digest == "" {
		return who
	}
	local := *who
	local.Locale, local.Timezone = cmp.Or(who.Locale, ed.Locales[0]), cmp.Or(who.Timezone, ed.Timezone)
	return &local
}

// Renew replaces both tokens of a conversation, live or expired, and gives it a new term.
func (g *Gate) Renew(ctx context.Context, c *auth.Caller, id string, ttl time.Duration) (ticket *Ticket, err error) {
	if err := checkTTL(ttl); err != nil {
		return nil, err
	}
	err = g.changeConversation(ctx, c, id, audit.ConversationRenewed, func(_ *store.Tx, conv *store.Conversation) error {
		ticket = g.issue(conv, ttl)
		return nil
	})
	return ticket, err
}

// NameUser says who an anonymous visitor is. Naming the same user again replaces their attributes.
func (g *Gate) NameUser(ctx context.Context, c *auth.Caller, id string, user User) error {
	if err := user.check(); err != nil {
		return err
	}
	return g.changeConversation(ctx, c, id, audit.UserNamed, func(_ *store.Tx, conv *store.Conversation) error {
		if !conv.Subject.Verified {
			conv.FormerUser = conv.User
		} else if conv.Subject.UserID != user.ID {
			return ErrUserNamed
		}
		g.setUser(conv, &user)
		return nil
	})
}

// Revoke ends a conversation for good, and cancels all that was proposed or confirmed in it and not yet dispatched.
func (g *Gate) Revoke(ctx context.Context, c *auth.Caller, id string) error {
	err := g.changeConversation(ctx, c, id, audit.ConversationRevoked, func(tx *store.Tx, conv *store.Conversation) error {
		return revoke(ctx, tx, c, conv)
	})
	if errors.Is(err, ErrRevoked) {
		return nil
	}
	return err
}

func revoke(ctx context.Context, tx *store.Tx, by *auth.Caller, conv *store.Conversation) error {
	markRevoked(conv, tx.Now)
	for _, user := range conv.Users() {
		open, err := tx.OpenOfUser(user)
		if err != nil {
			return err
		}
		for _, a := range open {
			if a.Status.Waiting() && slices.Contains(a.Conversations(), conv.ID) {
				if err := end(ctx, tx, by, a, action.Cancelled, action.Revoked); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// markRevoked also brings the conversation's end forward, since retention counts from there.
func markRevoked(conv *store.Conversation, now time.Time) {
	conv.Revoked, conv.ExpiresAt = true, earliest(conv.ExpiresAt, now)
}

func (g *Gate) changeConversation(
	ctx context.Context, c *auth.Caller, id string, kind audit.Kind, apply func(*store.Tx, *store.Conversation) error,
) error {
	if c.Party != auth.App {
		return ErrForbidden
	}
	return g.store.Write(func(tx *store.Tx) error {
		conv, err := tx.Conversation(id)
		switch {
		case err != nil:
			return err
		case !c.Can(conv.Subject.Tenant, store.App):
			return ErrNotFound
		case conv.Revoked:
			return ErrRevoked
		}
		if err := apply(tx, conv); err != nil {
			return err
		}
		return tx.SaveConversation(conv, conversationEvent(ctx, c, kind, conv))
	})
}

func conversationEvent(ctx context.Context, c *auth.Caller, kind audit.Kind, conv *store.Conversation) audit.Event {
	ev := c.Event(ctx, kind)
	ev.Tenant, ev.Conversation, ev.User = conv.Subject.Tenant, conv.Ref, conv.User
	return ev
}

func (g *Gate) setUser(conv *store.Conversation, user *User) {
	who := &conv.Subject
	if who.Verified = user != nil; who.Verified {
		who.UserID, who.Attrs = user.ID, user.Attrs
	} else {
		who.UserID = "anonymous_" + rand.Text()
	}
	conv.User = g.store.Pseudonym(who.Tenant, who.UserID)
}

func (g *Gate) issue(conv *store.Conversation, ttl time.Duration) *Ticket {
	tokens := auth.IssueTokens(conv)
	conv.ExpiresAt = g.now().Add(cmp.Or(ttl, defaultTTL)).Truncate(time.Millisecond)
	return &Ticket{ID: conv.ID, AgentToken: tokens.Agent, UserToken: tokens.User, ExpiresAt: conv.ExpiresAt}
}

func (u *User) check() error {
	switch {
	case u == nil:
		return nil
	case strings.TrimSpace(u.ID) == "": // or all such visitors would be one user
		return &InputError{"user.id", "not be empty; leave out user for an anonymous visitor"}
	case len(exact.Marshal(map[string]any(u.Attrs))) > maxAttrBytes:
		return &InputError{"user.attrs", "be at most 16 KiB"}
	}
	return checkName("user.id", u.ID)
}

func checkName(field, name string) error {
	if len(name) > maxNameBytes || strings.ContainsFunc(name, unicode.IsControl) {
		return &InputError{field, "have at most 256 bytes, and no control characters"}
	}
	return nil
}

func checkTTL(ttl time.Duration) error {
	if ttl < 0 || ttl > maxTTL {
		return &InputError{"ttl", "be positive, and at most 365d"}
	}
	return nil
}
