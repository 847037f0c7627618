package gate

import (
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// A Restoration is what Restored did.
type Restoration struct {
	Unknown       []string // the ids of the actions that were open
	Conversations int      // how many were revoked
}

// Restored makes data that has gone back in time safe to serve. Whatever was open may have run since, so it becomes
// unknown and is never sent again; reconcile can still prove it done. Every conversation is revoked, and the stop switch
// is pulled. No server may be running. If it fails, call it again.
func (g *Gate) Restored(ctx context.Context, c *auth.Caller) (*Restoration, error) {
	if c.Party != auth.Operator {
		return nil, ErrForbidden
	}
	if err := g.Suspend(ctx, c, store.Stop{Reason: "The data was restored from a backup."}); err != nil {
		return nil, err
	}
	done, stopped := new(Restoration), g.store.Seq()
	for more := true; more; {
		err := g.store.Write(func(tx *store.Tx) error {
			open, err := tx.OpenAsOf(stopped)
			if err != nil {
				return err
			}
			for _, a := range open {
				becomeUnknown(a, action.Restored, tx.Now)
				a.Idempotent, a.ExpiresAt = false, tx.Now // either forbids a resend
				if err := tx.Save(a, event(ctx, c, audit.Restored, a)); err != nil {
					return err
				}
				done.Unknown = append(done.Unknown, a.ID)
			}
			revoked, err := tx.RevokeConversations()
			done.Conversations += revoked
			more = len(open)+revoked > 0
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return done, g.store.Write(func(tx *store.Tx) error {
		// The keys may have been rotated since the backup, and for a reason.
		if err := errors.Join(tx.EndSessions(), tx.UseNewestKeys(tx.Now)); err != nil {
			return err
		}
		ev := c.Event(ctx, audit.Restored)
		ev.Count = int64(len(done.Unknown))
		return tx.Append(ev)
	})
}
