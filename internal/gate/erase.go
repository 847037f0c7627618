package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// An Erasure is what Erase did, and what it could not do yet.
type Erasure struct {
	Cancelled     int    `json:"cancelled" doc:"Actions that were waiting."`
	Payloads      int    `json:"payloads" doc:"Actions whose arguments, results and notes were deleted."`
	Conversations int    `json:"conversations" doc:"Conversations that were deleted."`
	Kept          []Kept `json:"kept" doc:"Unfinished actions, kept with their conversations. Erase again once they end."`
}

// Kept is an action that erasure had to leave.
type Kept struct {
	ID     string        `json:"id"`
	Status action.Status `json:"status"`
}

// Erase deletes what is kept about one user of a tenant, with what they did before they logged in. It revokes their
// conversations and cancels what waits. Events stay, since they hold only pseudonyms. It is safe to call again.
func (g *Gate) Erase(ctx context.Context, c *auth.Caller, tenant, userID string) (*Erasure, error) {
	tenant = cmp.Or(tenant, DefaultTenant)
	if !c.Can(tenant, store.Administrator) {
		return nil, ErrForbidden
	}
	if err := cmp.Or(checkName("tenant", tenant), (&User{ID: userID}).check()); err != nil {
		return nil, err
	}
	e := &eraser{store: g.store, by: c, tenant: tenant, users: []string{g.store.Pseudonym(tenant, userID)}}
	for _, step := range []func(context.Context) error{e.revoke, e.cancel, e.deletePayloads, e.deleteConversations} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	ev := e.event(ctx, audit.UserErased, e.users[0], 0)
	if err := g.store.Append(ev); err != nil {
		return nil, err
	}
	return &e.Erasure, g.store.Scrub(ctx)
}

// An eraser works in small transactions, since a user can have any number of actions and conversations.
type eraser struct {
	Erasure
	store         *store.Store
	by            *auth.Caller
	tenant        string
	users         []string // the user's pseudonym, then those that they had while anonymous
	conversations []*store.Conversation
	held          map[string]bool // the conversations that unfinished actions need
}

func (e *eraser) event(ctx context.Context, kind audit.Kind, user string, count int) audit.Event {
	ev := e.by.Event(ctx, kind)
	ev.Tenant, ev.User, ev.Count = e.tenant, user, int64(count)
	return ev
}

func (e *eraser) revoke(ctx context.Context) (err error) {
	if e.conversations, err = e.store.Read(ctx).ConversationsOf(e.users[0]); err != nil {
		return err
	}
	return e.inBatches(func(tx *store.Tx, conv *store.Conversation) error {
		if conv.FormerUser != "" {
			e.users = append(e.users, conv.FormerUser)
		}
		if conv.Revoked {
			return nil
		}
		markRevoked(conv, tx.Now)
		return tx.SaveConversation(conv, conversationEvent(ctx, e.by, audit.ConversationRevoked, conv))
	})
}

// inBatches applies change to each of the user's conversations, as it stands in the transaction.
func (e *eraser) inBatches(change func(*store.Tx, *store.Conversation) error) error {
	for batch := range slices.Chunk(e.conversations, store.SweepSize) {
		err := e.store.Write(func(tx *store.Tx) error {
			for _, listed := range batch {
				conv, err := tx.Conversation(listed.ID)
				if err == nil {
					err = change(tx, conv)
				}
				if err != nil && !errors.Is(err, store.ErrNotFound) { // retention may have come first
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *eraser) cancel(ctx context.Context) error {
	for _, user := range e.users {
		err := e.store.Write(func(tx *store.Tx) error {
			open, err := tx.OpenOfUser(user)
			for _, a := range open {
				if err == nil && a.Status.Waiting() {
					err = end(ctx, tx, e.by, a, action.Cancelled, action.Revoked)
					e.Cancelled++
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deletePayloads lists what is unfinished first. So an action that ends meanwhile is reported as kept though it is
// gone, never the reverse.
func (e *eraser) deletePayloads(ctx context.Context) error {
	e.held = map[string]bool{}
	err := e.store.Read(ctx).Unfinished(func(a *action.Action) {
		if slices.Contains(e.users, a.User) {
			e.Kept = append(e.Kept, Kept{a.ID, a.Status})
			for _, id := range a.Conversations() {
				e.held[id] = true
			}
		}
	})
	for _, user := range e.users {
		for n := store.SweepSize; err == nil && n == store.SweepSize; e.Payloads += n {
			err = e.store.Write(func(tx *store.Tx) (err error) {
				if n, err = tx.ErasePayloads(e.tenant, user); err != nil || n == 0 {
					return err
				}
				return tx.Append(e.event(ctx, audit.PayloadsDeleted, user, n))
			})
		}
	}
	return err
}

func (e *eraser) deleteConversations(context.Context) error {
	return e.inBatches(func(tx *store.Tx, conv *store.Conversation) error {
		if e.held[conv.ID] {
			return nil
		}
		deleted, err := tx.DeleteConversation(conv)
		if deleted {
			e.Conversations++
		}
		return err
	})
}
