// Package evidence is the one way to read the audit log, and looks after it: search, an action's story, exports,
// checkpoints, verification and retention. Every door passes its caller; the right to read is checked here, and a
// reading is on record before anything is shown.
//
// The log is read a block at a time and never under one long transaction, so a slow reader holds nobody up.
package evidence

import (
	"context"
	"sync"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// A Log is the audit log of one store. It is safe for concurrent use, and any number can share a store.
type Log struct {
	store *store.Store

	signing sync.Mutex
	signed  []audit.Statement // the last checkpoint made here, which holds even if the stored ones are deleted

	sweeping sync.Mutex
	scrubbed bool // nothing that was deleted is left in the files
}

// New returns the log of s.
func New(s *store.Store) *Log { return &Log{store: s} }

// MayRead reports whether c may read the log, of all tenants or of some.
func MayRead(c *auth.Caller) bool {
	return c.Principal != nil && c.Principal.Has(store.Auditor, store.Administrator)
}

// recordReading checks c's right to what f selects, and records that c reads it.
func (l *Log) recordReading(ctx context.Context, c *auth.Caller, kind audit.Kind, f *Filter) error {
	if !MayRead(c) || f.Tenant != "" && !c.Principal.Serves(f.Tenant) {
		return gate.ErrForbidden
	}
	if err := f.check(); err != nil {
		return err
	}
	ev := c.Event(ctx, kind)
	ev.Tenant, ev.Query = f.Tenant, f.describe(l.store)
	return l.store.Append(ev)
}

// PublicKeys returns the keys that check this log's checkpoints and exports, newest first. They are no secret.
func (l *Log) PublicKeys() []string {
	_ = l.store.Keys.Reload() // another process may have rotated them; if the file is unreadable, those at hand serve
	return l.store.Keys.CheckpointVerifiers()
}

func (l *Log) keys() audit.PublicKeys {
	keys, _ := audit.ParsePublicKeys(l.PublicKeys()) // the keyring made them
	return keys
}

func (l *Log) sign(claim audit.Claim, head audit.Head) (store.Note, error) {
	text, err := audit.Statement{Claim: claim, Head: head, Time: l.store.Now()}.Sign(l.store.Keys.CheckpointSigner())
	return store.Note{Seq: head.Seq, Text: text}, err
}
