package evidence

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
)

// shortestMemory is how long an action's row and a catalogue stay, however short retention is. It is well above the
// time for which a repeat gets the stored answer, and that between two sweeps of a node.
const shortestMemory = time.Hour

// Sweep deletes what the catalogue's retention no longer keeps, in small transactions, and nothing of an unfinished
// action. Several nodes can sweep at once.
func (l *Log) Sweep(ctx context.Context, cat *catalog.Catalog) error {
	l.sweeping.Lock()
	defer l.sweeping.Unlock()
	now := l.store.Now()
	personal, forgotten := now.Add(-cat.Retention.Payloads), now.Add(-max(cat.Retention.Events, shortestMemory))
	conversations, catalogs := map[string]bool{}, map[string]bool{cat.Digest: true}
	err := l.store.Read(ctx).Unfinished(func(a *action.Action) {
		catalogs[a.Catalog] = true
		for _, id := range a.Conversations() {
			conversations[id] = true
		}
	})
	if err != nil {
		return err
	}
	// A step that fails holds up no other: a broken chain is no reason to keep payloads.
	err = cmp.Or(
		l.deletePayloads(ctx, personal),
		l.deleteConversations(ctx, personal, conversations),
		l.trim(ctx, now.Add(-cat.Retention.Events)),
		l.inBatches(ctx, func(tx *store.Tx) (int, error) { return tx.DeleteActions(forgotten) }),
		l.store.Write(func(tx *store.Tx) error { return tx.UseCatalogs(slices.Collect(maps.Keys(catalogs)), forgotten) }),
	)
	if !l.scrubbed {
		unscrubbed := l.store.Scrub(ctx)
		l.scrubbed, err = unscrubbed == nil, cmp.Or(err, unscrubbed)
	}
	return err
}

// inBatches repeats a deletion for as long as it finds a full batch.
func (l *Log) inBatches(ctx context.Context, batch func(*store.Tx) (int, error)) (err error) {
	for n := store.SweepSize; n == store.SweepSize && err == nil; err = cmp.Or(err, ctx.Err()) {
		err = l.store.Write(func(tx *store.Tx) (err error) {
			n, err = batch(tx)
			return err
		})
		l.scrubbed = l.scrubbed && n == 0
	}
	return err
}

func (l *Log) deletePayloads(ctx context.Context, before time.Time) error {
	return l.inBatches(ctx, func(tx *store.Tx) (int, error) {
		n, err := tx.DeletePayloads(before)
		if err != nil || n == 0 {
			return 0, err
		}
		return n, tx.Append(audit.Event{Kind: audit.PayloadsDeleted, Count: int64(n)})
	})
}

func (l *Log) deleteConversations(ctx context.Context, before time.Time, held map[string]bool) error {
	var last *store.Conversation
	return l.inBatches(ctx, func(tx *store.Tx) (int, error) {
		ended, err := tx.EndedConversations(before, last)
		for _, last = range ended {
			if err == nil && !held[last.ID] {
				_, err = tx.DeleteConversation(last)
			}
		}
		return len(ended), err
	})
}

// trim removes the start of the log, up to the first event that is too young or of an unfinished action.
func (l *Log) trim(ctx context.Context, before time.Time) error {
	from, cuts, err := l.findCuts(ctx, before)
	for _, cut := range cuts {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			break
		}
		var note store.Note
		if note, err = l.sign(audit.Trim, cut); err != nil {
			break
		}
		err = l.store.Write(func(tx *store.Tx) error {
			if err := tx.Trim(from, note); err != nil {
				return err
			}
			return tx.Append(audit.Event{Kind: audit.LogTrimmed, Count: cut.Seq - from})
		})
		from, l.scrubbed = cut.Seq, false
	}
	if errors.Is(err, store.ErrChanged) { // another node is at it
		return nil
	}
	return err
}

// findCuts returns where the log now starts, and the places at which to cut it, a block apart. It recomputes the chain
// as far as a checkpoint past the last of them: a trim must never sign away the trace of a change.
func (l *Log) findCuts(ctx context.Context, before time.Time) (from int64, cuts []audit.Head, err error) {
	r := l.store.Read(ctx)
	first, _, noExtent := extent(r)
	held, noHeld := r.FirstHeldEvent()
	oldest, noRows := r.Records(first-1, 1)
	if err := cmp.Or(noExtent, noHeld, noRows); err != nil || len(oldest) == 0 || !audit.TimeOf(oldest[0].Body).Before(before) {
		return 0, nil, err
	}
	signed, err := l.Checkpoint(ctx)
	if err != nil {
		return 0, nil, err
	}
	var last audit.Head // the last event that can go
	v, young := audit.NewVerifier(l.keys()), false
	err = walk(ctx, r, 0, signed.Seq, notesTo(v), func(row *audit.Row) error {
		if young && v.Signed() >= last.Seq {
			return errEnough
		}
		if young = young || row.Seq == held || row.At >= before.UnixMicro(); !young {
			if last = (audit.Head{Seq: row.Seq, Hash: row.Hash}); last.Seq%store.BlockSize == 0 {
				cuts = append(cuts, last)
			}
		}
		return v.Row(row)
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	if _, fault := v.Finish(last.Seq); cmp.Or(err, fault) != nil || v.Signed() < last.Seq {
		return 0, nil, cmp.Or(err, fault)
	}
	if last.Seq%store.BlockSize != 0 {
		cuts = append(cuts, last)
	}
	return first - 1, cuts, nil
}
