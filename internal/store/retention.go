package store

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// unfinished selects the ids of the actions of which retention and erasure delete nothing: no payload, conversation,
// catalogue, row or event. To hold more, add a UNION ALL that an index serves.
const unfinished = `SELECT id FROM actions WHERE is_open = 1
	UNION ALL SELECT action_id FROM inbox WHERE queue = 'cases' AND audience = 'administrators'`

// withPayload deletes all that is personal in the action $1. A table that holds more of it adds its statement here.
var withPayload = []string{
	`DELETE FROM payloads WHERE action_id = $1`,
}

// SweepSize is the most actions or conversations that one transaction deletes, so that requests never wait long.
const SweepSize = 200

// Unfinished visits the unfinished actions, without their payloads.
func (r Reader) Unfinished(visit func(*action.Action)) error {
	return r.each(func(row scanner) error {
		a, err := record[action.Action](row)
		if err == nil {
			visit(a)
		}
		return err
	}, `SELECT record FROM actions WHERE id IN (`+unfinished+`)`)
}

// DeletePayloads deletes those of some finished actions that last changed before a time, and returns how many.
func (tx *Tx) DeletePayloads(before time.Time) (int, error) {
	// Ids sort by the time of their making, so the index skips all that is too young.
	return tx.deletePayloads(`action_id < $1 AND updated_at < $2`, action.NewID("act", before.Add(time.Millisecond)), micros(before))
}

func (tx *Tx) deletePayloads(where string, args ...any) (int, error) {
	ids, err := all(tx.Reader, value[string], `SELECT action_id FROM payloads JOIN actions ON id = action_id
		WHERE `+where+` AND id NOT IN (`+unfinished+`) LIMIT $3`, append(args, SweepSize)...)
	if err != nil {
		return 0, err
	}
	return len(ids), tx.execEach(withPayload, ids...)
}

func (tx *Tx) execEach(statements []string, ids ...string) error {
	for _, id := range ids {
		for _, statement := range statements {
			if _, err := tx.exec(statement, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// EndedConversations returns the next of those that ended before a time. Pass the last of one batch for the next, and
// nil for the first.
func (r Reader) EndedConversations(before time.Time, after *Conversation) ([]*Conversation, error) {
	if after == nil {
		after = &Conversation{ExpiresAt: time.Unix(0, 0)}
	}
	return all(r, r.store.scanConversation, selectConversations+`WHERE expires_at < $1 AND (expires_at, id) > ($2, $3)
		ORDER BY expires_at, id LIMIT $4`, micros(before), micros(after.ExpiresAt), after.ID, SweepSize)
}

// DeleteConversation deletes c, unless it was renewed since it was read. It also stays while there are payloads from
// before its user was named: erasure finds those through it.
func (tx *Tx) DeleteConversation(c *Conversation) (bool, error) {
	n, err := tx.exec(`DELETE FROM conversations WHERE id = $1 AND expires_at = $2
		AND NOT EXISTS (SELECT 1 FROM actions JOIN payloads ON action_id = actions.id WHERE actions.user_ref = $3)`,
		c.ID, micros(c.ExpiresAt), c.FormerUser)
	tx.newEpoch = tx.newEpoch || n > 0 // so that no node keeps it in memory
	return n > 0, err
}

// FirstHeldEvent returns the number of the first event of any unfinished action, or 0.
func (r Reader) FirstHeldEvent() (int64, error) {
	// With "seq" alone, a planner walks the whole log in order until it meets one.
	return one(r, value[int64], `SELECT COALESCE(MIN(seq + 0), 0) FROM events WHERE action_id IN (`+unfinished+`)`)
}

// Trim removes the events up to the one that the note is for. It fails with ErrChanged unless the log still starts
// right after the event numbered from.
func (tx *Tx) Trim(from int64, to Note) error {
	if err := tx.execOne(`UPDATE trimmed SET seq = $2, note = $3 WHERE seq = $1`, from, to.Seq, to.Text); err != nil {
		return err
	}
	for statement, last := range map[string]int64{
		`DELETE FROM events WHERE seq <= $1`:        to.Seq,
		`DELETE FROM checkpoints WHERE seq <= $1`:   to.Seq,
		`DELETE FROM event_blocks WHERE block < $1`: to.Seq / BlockSize,
	} {
		if _, err := tx.exec(statement, last); err != nil {
			return err
		}
	}
	return nil
}

// DeleteActions goes through some of the actions whose events were all trimmed, as far as those that last changed
// before a time, and returns how many it looked at. It keeps for good those that an Idempotency-Key leads to.
func (tx *Tx) DeleteActions(before time.Time) (int, error) {
	old, err := tx.actions(`WHERE seq > (SELECT actions_seq FROM trimmed) AND seq <= (SELECT seq FROM trimmed)
		ORDER BY seq LIMIT $1`, SweepSize)
	for i, a := range old {
		if !a.UpdatedAt.Before(before) {
			return i, nil
		}
		if err := tx.deleteAction(a); err != nil {
			return i, err
		}
		if err := tx.execOne(`UPDATE trimmed SET actions_seq = $1`, a.Seq); err != nil {
			return i, err
		}
	}
	return len(old), err
}

func (tx *Tx) deleteAction(a *action.Action) error {
	// A key leads on from an action to the one that replaced it, and that one always changed later.
	kept, err := one(tx.Reader, value[bool], `SELECT EXISTS (SELECT 1 FROM aliases WHERE action_id = $1 AND alias <> repeat_key)
		OR EXISTS (SELECT 1 FROM actions WHERE id = $2)
		OR EXISTS (SELECT 1 FROM (`+unfinished+`) AS held WHERE id = $1)`, a.ID, a.Replaces)
	if err != nil || kept {
		return err
	}
	if err := tx.execEach(withPayload, a.ID); err != nil {
		return err
	}
	return tx.execEach([]string{`DELETE FROM aliases WHERE action_id = $1`, `DELETE FROM actions WHERE id = $1`}, a.ID)
}

// UseCatalogs notes that catalogues are in use, then deletes those that no node has used since a time.
func (tx *Tx) UseCatalogs(digests []string, unusedSince time.Time) error {
	for _, digest := range digests {
		if _, err := tx.exec(`UPDATE catalogs SET used_at = $2 WHERE digest = $1`, digest, micros(tx.Now)); err != nil {
			return err
		}
	}
	_, err := tx.exec(`DELETE FROM catalogs WHERE used_at < $1`, micros(unusedSince))
	return err
}
