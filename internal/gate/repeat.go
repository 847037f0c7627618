package gate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/policy"
	"github.com/aval-gateway/aval/internal/store"
)

// replayWindow is how long the same proposal gets the answer that it got before.
const replayWindow = 10 * time.Minute

var errKeyReused = &InputError{"Idempotency-Key", "be new for each different tool call"}

// takeRepeatArgument moves the id of an earlier action from the arguments to RepeatOf.
func (p *Proposal) takeRepeatArgument() {
	sent := policy.Sent(p.Arguments)
	earlier, given := sent[action.RepeatArgument]
	if !given {
		return
	}
	if earlier != nil && p.RepeatOf == "" {
		p.RepeatOf = exact.Text(earlier)
	}
	sent = maps.Clone(sent)
	delete(sent, action.RepeatArgument)
	p.Arguments = sent
}

func (s *submission) findRepeatKeys() {
	arguments := string(exact.ByValue(s.given))
	for _, user := range s.users {
		s.repeatKeys = append(s.repeatKeys, s.gate.store.Keys.Digest("repeat", user, s.Tool, arguments))
	}
}

func (s *submission) idempotencyAlias(user string) string {
	return s.gate.store.Keys.Digest("idempotency", user, s.IdempotencyKey)
}

// findRepeated returns the earlier action that answers this proposal, or nil if it is new.
func (s *submission) findRepeated(r store.Reader) (*action.Action, error) {
	if known, err := s.findByIdempotencyKey(r); known != nil || err != nil {
		return known, err
	}
	if err := s.checkRepeatOf(r); err != nil || s.verdict.Code == action.InvalidRepeat {
		return nil, err
	}
	for _, key := range s.repeatKeys {
		latest, _, err := byAlias(r, key)
		for err == nil && latest != nil {
			if latest.ID == s.RepeatOf && !latest.Status.Open() {
				return nil, nil
			}
			if stands, err := s.stillAnswers(r, latest); stands || err != nil {
				return latest, err
			}
			if latest.RepeatOf == "" {
				break
			}
			// A deliberate repeat that came to nothing does not hide the action that it repeated.
			latest, err = r.Action(latest.RepeatOf)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	return nil, nil
}

func (s *submission) findByIdempotencyKey(r store.Reader) (*action.Action, error) {
	if s.IdempotencyKey == "" {
		return nil, nil
	}
	for _, user := range s.users {
		known, alias, err := byAlias(r, s.idempotencyAlias(user))
		switch {
		case errors.Is(err, store.ErrNotFound):
			continue
		case err == nil && alias.RepeatKey != "" && s.repeatKeys != nil && !slices.Contains(s.repeatKeys, alias.RepeatKey):
			return nil, errKeyReused // the other call's success would read as this one's
		}
		return known, err
	}
	return nil, nil
}

// checkRepeatOf refuses a deliberate repeat unless it names an action of this user, for this very call.
func (s *submission) checkRepeatOf(r store.Reader) error {
	if s.RepeatOf == "" || s.repeatKeys == nil {
		return nil
	}
	named, err := r.Action(s.RepeatOf)
	if errors.Is(err, store.ErrNotFound) || err == nil && !slices.Contains(s.repeatKeys, named.RepeatKey) {
		s.refuse(action.Block, action.InvalidRepeat, "")
		return nil
	}
	return err
}

// byAlias returns the action with this alias or, if staff or a re-check replaced it, the one that stands in its place.
func byAlias(r store.Reader, name string) (*action.Action, store.Alias, error) {
	alias, err := r.Alias(name)
	if err != nil {
		return nil, alias, err
	}
	a, err := r.Action(alias.Action)
	for err == nil && a.Status == action.Superseded && a.Code != action.NewerProposal {
		a, err = r.Action(a.ReplacedBy)
	}
	return a, alias, err
}

// stillAnswers reports whether the same proposal joins earlier, or gets its stored answer.
func (s *submission) stillAnswers(r store.Reader, earlier *action.Action) (bool, error) {
	now := s.gate.now()
	if earlier.Status.Open() {
		return !earlier.Lapsed(now), nil
	}
	if earlier.Status == action.HandedOff { // staff may be doing it by hand
		return earlier.Case.Open() && (earlier.Code == action.TakenOver || earlier.Code == action.Disputed), nil
	}
	// Staff who correct an action to what a colleague refused are not a model that insists.
	counts := earlier.Status == action.Succeeded || earlier.RefusedByPerson() && s.corrects == nil
	if !counts || now.Sub(earlier.StatusAt) >= replayWindow {
		return false, nil
	}
	overtaken, err := r.Overtaken(earlier)
	return !overtaken, err
}

func (s *submission) recordRepeat(ctx context.Context, tx *store.Tx) error {
	ev := event(ctx, s.by, audit.Repeated, s.repeated)
	ev.Conversation = s.action.ConversationRef
	ev.Status, ev.Code, ev.Attempt = "", "", 0 // it changes nothing
	if err := tx.Append(ev); err != nil {
		return err
	}
	if known, err := s.findByIdempotencyKey(tx.Reader); known != nil || err != nil {
		return err
	}
	return s.keepIdempotencyKey(tx, s.repeated)
}

func (s *submission) keepIdempotencyKey(tx *store.Tx, a *action.Action) error {
	if s.IdempotencyKey == "" {
		return nil
	}
	alias := store.Alias{Action: a.ID}
	if s.repeatKeys != nil {
		alias.RepeatKey = s.repeatKeys[0]
	}
	return tx.SetAlias(s.idempotencyAlias(s.users[0]), alias)
}
