package store

import (
	"database/sql"
	"fmt"
	"math"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
)

// inFlight is the ran_seq of an action that holds its target: it has run later than any event.
const inFlight = math.MaxInt64

// Save stores a's new state with the event that explains it. It fails with ErrChanged if someone else came first.
// After any failure, a no longer matches what is stored: read it again.
func (tx *Tx) Save(a *action.Action, ev audit.Event) error {
	a.StatusSeq, a.StatusAt = tx.head.Seq+1, tx.Now
	return tx.Annotate(a, ev)
}

// Annotate is Save for a change that leaves a's status as it was, such as work on its case.
func (tx *Tx) Annotate(a *action.Action, ev audit.Event) error {
	if a.Case.Open() && a.Case.OpenedAt.IsZero() {
		a.Case.OpenedAt = tx.Now
	}
	had := a.Listed
	a.Listed = a.Listings()
	if err := tx.Append(ev); err != nil {
		return err
	}
	a.Seq, a.UpdatedAt = tx.head.Seq, tx.Now
	if err := tx.saveRow(a); err != nil {
		return fmt.Errorf("saving action %s: %w", a.ID, err)
	}
	if a.Version == 0 || a.Edited {
		if err := tx.savePayload(a); err != nil {
			return fmt.Errorf("saving the payload of %s: %w", a.ID, err)
		}
	}
	if a.Status == action.Failed {
		if err := tx.Refund(a.ID); err != nil {
			return err
		}
	}
	if err := tx.relist(a, had); err != nil {
		return fmt.Errorf("listing action %s: %w", a.ID, err)
	}
	if err := tx.noticeOf(a, had, &ev); err != nil {
		return fmt.Errorf("noting action %s for staff: %w", a.ID, err)
	}
	a.Version, a.Edited = a.Version+1, false
	tx.touched = append(tx.touched, a.ID, a.User)
	return nil
}

func (tx *Tx) saveRow(a *action.Action) error {
	text, err := encode(a)
	if err != nil {
		return err
	}
	var ranSeq int64
	if a.Status.InFlight() {
		ranSeq = inFlight
	} else if a.Attempts > 0 || a.Status == action.Succeeded && a.Effect == action.Execute {
		ranSeq = a.StatusSeq
	}
	state := []any{
		a.ID, a.Version, a.Seq, string(a.Status), flag(a.Status.Open()), ranSeq, micros(a.UpdatedAt), micros(a.DueAt), text,
	}
	if a.Version == 0 {
		return tx.execOne(`INSERT INTO actions
			(id, version, seq, status, is_open, ran_seq, updated_at, due_at, record, tenant, user_ref, tool, target_key, anonymous)
			VALUES ($1, $2 + 1, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
			append(state, a.Tenant, a.User, a.Tool, a.TargetKey, flag(a.Anonymous))...)
	}
	// The version, not the status, says that nobody came first: a status can come round again.
	return tx.execOne(`UPDATE actions SET version = version + 1,
		seq = $3, status = $4, is_open = $5, ran_seq = $6, updated_at = $7, due_at = $8, record = $9
		WHERE id = $1 AND version = $2`, state...)
}

func (tx *Tx) savePayload(a *action.Action) error {
	sealed, err := tx.store.seal(a.Payload, a.ID)
	if err != nil {
		return err
	}
	if a.Version == 0 {
		return tx.execOne(`INSERT INTO payloads (action_id, sealed) VALUES ($1, $2)`, a.ID, sealed)
	}
	return tx.execOne(`UPDATE payloads SET sealed = $2 WHERE action_id = $1`, a.ID, sealed)
}

const selectActions = `SELECT version, seq, due_at, record, sealed
	FROM actions LEFT JOIN payloads ON action_id = id `

func (s *Store) scanAction(row scanner) (*action.Action, error) {
	var (
		a            action.Action
		due          sql.NullInt64
		text, sealed sql.RawBytes
	)
	if err := row.Scan(&a.Version, &a.Seq, &due, &text, &sealed); err != nil {
		return nil, err
	}
	if err := decode(text, &a); err != nil {
		return nil, err
	}
	if due.Valid {
		a.DueAt = time.UnixMicro(due.Int64).UTC()
	}
	if sealed == nil {
		return &a, nil
	}
	a.Payload = new(action.Payload)
	return &a, s.unseal(sealed, a.ID, a.Payload)
}

func (r Reader) actions(where string, args ...any) ([]*action.Action, error) {
	return all(r, r.store.scanAction, selectActions+where, args...)
}

// Action returns one action.
func (r Reader) Action(id string) (*action.Action, error) {
	if !action.IsID(id) {
		return nil, ErrNotFound
	}
	return one(r, r.store.scanAction, selectActions+`WHERE id = $1`, id)
}

// OpenOfUser returns the open actions of the user with this pseudonym, oldest first.
func (r Reader) OpenOfUser(user string) ([]*action.Action, error) {
	return r.actions(`WHERE user_ref = $1 AND is_open = 1 ORDER BY id`, user)
}

// OpenOnTarget returns the user's open actions on one target.
func (r Reader) OpenOnTarget(user, targetKey string) ([]*action.Action, error) {
	return r.actions(`WHERE user_ref = $1 AND target_key = $2 AND is_open = 1`, user, targetKey)
}

// Successes returns the user's latest successes with a tool, newest first.
func (r Reader) Successes(user, tool string, limit int) ([]*action.Action, error) {
	return r.actions(`WHERE user_ref = $1 AND tool = $2 AND status IN ('succeeded', 'drafted') ORDER BY seq DESC LIMIT $3`,
		user, tool, limit)
}

// OthersOnTarget says whether another action than a holds a's target, and gives the number of the event with which
// the last of them finished there.
func (r Reader) OthersOnTarget(a *action.Action) (busy bool, lastSeq int64, err error) {
	seqs, err := all(r, value[int64], `SELECT ran_seq FROM actions
		WHERE target_key = $1 AND ran_seq > 0 AND id <> $2 ORDER BY ran_seq DESC LIMIT 1`, a.TargetKey, a.ID)
	if len(seqs) == 0 {
		return false, 0, err
	}
	return seqs[0] == inFlight, seqs[0], nil
}

// LastSuccessOnTarget returns the latest action that succeeded on a target.
func (r Reader) LastSuccessOnTarget(targetKey string) (*action.Action, error) {
	return one(r, r.store.scanAction, selectActions+`WHERE target_key = $1 AND ran_seq > 0 AND status = 'succeeded'
		ORDER BY ran_seq DESC LIMIT 1`, targetKey)
}

// Overtaken reports whether another action has succeeded on a's target since a ended.
func (r Reader) Overtaken(a *action.Action) (bool, error) {
	later, err := all(r, value[string], `SELECT id FROM actions
		WHERE target_key = $1 AND ran_seq > 0 AND ran_seq > $2 AND status = 'succeeded' LIMIT 1`, a.TargetKey, a.StatusSeq)
	return len(later) > 0, err
}
