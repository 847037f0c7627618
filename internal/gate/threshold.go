package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/store"
)

// once is the threshold of what is handed off the first time. It keeps the second time from opening another case.
var once = catalog.Threshold{Count: 1}

// strike counts the new action a towards a threshold of its conversation, and reports whether that is reached. If so, a
// is to join the open case that is returned or, with none, to open one. Closing that case starts the count again.
func strike(tx *store.Tx, a *action.Action, kind string, t catalog.Threshold) (reached bool, open *action.Action, err error) {
	s, err := tx.Strikes(a.Conversation, kind)
	if err != nil {
		return false, nil, err
	}
	if s.Case != "" {
		if open, err = tx.Action(s.Case); err != nil && !errors.Is(err, store.ErrNotFound) {
			return false, nil, err
		}
		if err != nil || !open.Case.Open() {
			s, open = new(store.Strikes), nil
		}
	}
	s.Times = append(slices.DeleteFunc(s.Times, func(at time.Time) bool { return tx.Now.Sub(at) >= t.Within }), tx.Now)
	if reached = len(s.Times) >= t.Count; reached {
		if s.Times = s.Times[len(s.Times)-t.Count:]; open == nil {
			s.Case = a.ID
		}
	}
	return reached, open, tx.SetStrikes(a.Conversation, kind, s)
}

// count counts the new action a towards one of the catalogue's thresholds, and hands it off if that is reached.
func (e *evaluation) count(tx *store.Tx, a *action.Action, kind action.Code, about string) (handedOff bool, err error) {
	t, on := e.edition.Handoff.Thresholds[kind]
	if !on {
		return false, nil
	}
	reached, open, err := strike(tx, a, string(kind), t)
	if !reached || err != nil {
		return false, err
	}
	a.Decision, a.Queue, a.Needs, a.HashKey, a.Payload.Hash, a.Payload.Say = action.Handoff, t.To, nil, "", "", ""
	a.End(action.HandedOff, kind)
	a.Case.About = about
	join(a, open)
	return true, nil
}

// join makes a handed-off action part of an open case, if there is one, in place of a case of its own.
func join(a, open *action.Action) {
	if open != nil {
		a.Case = action.Case{In: open.ID, Reason: a.Code}
	}
}

// countRefusal looks at a new action that was not permitted, before it is stored.
func (e *evaluation) countRefusal(tx *store.Tx, a *action.Action) error {
	if a.Status == action.HandedOff {
		call := e.gate.store.Keys.Digest("case", a.Tool, string(exact.ByValue(e.given)))
		_, open, err := strike(tx, a, call, once)
		join(a, open)
		return err
	}
	_, err := e.count(tx, a, e.strikeOf(a), "")
	return err
}

// strikeOf returns the threshold that a refusal counts towards. For most that is none.
func (e *evaluation) strikeOf(a *action.Action) action.Code {
	if a.Code == action.UnknownTool {
		return action.OutsideCatalog
	}
	if a.Status != action.Blocked {
		return ""
	}
	for _, rule := range e.tool.Rules {
		// A read that finds nothing counts like one whose result is blocked, or the fifth would tell them apart.
		refused := !e.verdict.Concealed && rule.ID == a.RefusedBy || e.verdict.Concealed && rule.NeedsResult
		if refused && rule.CountsAs != "" {
			return rule.CountsAs
		}
	}
	return ""
}

// countPermitted looks at a permitted effect that is about to wait or run: it may be the same request changed again,
// or one that a person has just refused, in other words.
func (s *submission) countPermitted(tx *store.Tx) (handedOff bool, err error) {
	a := s.action
	switch {
	case s.corrects != nil:
		return false, nil
	case a.Replaces != "":
		return s.count(tx, a, action.Contradiction, a.Replaces)
	case len(a.Needs) == 0: // it troubles nobody
		return false, nil
	}
	for _, user := range s.users {
		refused, _, err := byAlias(tx.Reader, refusalAlias(user, a))
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return false, err
		}
		if stands, err := s.stillAnswers(tx.Reader, refused); err != nil {
			return false, err
		} else if stands {
			return s.count(tx, a, action.Insisting, refused.ID)
		}
	}
	return false, nil
}

// refusalAlias names the latest action that a person refused for a user, with a's tool and on a's target.
func refusalAlias(user string, a *action.Action) string {
	return "refused " + user + " " + a.Tool + " " + a.TargetKey
}

// countRepeat looks at a proposal that would get a stored answer. If that is a person's refusal, and it has been given
// too often, the proposal is stored as handed off instead.
func (s *submission) countRepeat(ctx context.Context, tx *store.Tx) (handedOff bool, err error) {
	a, refused := s.action, s.repeated
	if !refused.RefusedByPerson() || refused.Payload == nil {
		return false, nil
	}
	if retried, err := s.findByIdempotencyKey(tx.Reader); retried != nil || err != nil { // by the network, not the model
		return false, err
	}
	s.refuse(action.Handoff, action.Insisting, "")
	s.describe(a)
	if handedOff, err = s.count(tx, a, action.Insisting, refused.ID); !handedOff {
		return false, err
	}
	s.repeated, a.Payload.Content.Summary = nil, refused.Payload.Content.Summary
	if err := tx.Save(a, event(ctx, s.by, audit.Proposed, a)); err != nil {
		return false, err
	}
	return true, s.keepIdempotencyKey(tx, a)
}
