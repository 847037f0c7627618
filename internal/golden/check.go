package golden

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// A Failure is the first step of a case that did not go as expected.
type Failure struct {
	Step       int         `json:"step"` // from 1
	Place      string      `json:"place"`
	Mismatches []Mismatch  `json:"mismatches,omitempty"`
	Error      string      `json:"error,omitempty"`   // why the step could not be taken
	Message    string      `json:"message,omitempty"` // what the agent was told
	Rules      []RuleValue `json:"rules,omitempty"`   // at the latest evaluation
	Cause      string      `json:"cause,omitempty"`   // of a check that could not be made then
}

// A Mismatch is one thing that was expected, and what came instead.
type Mismatch struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// run plays a case to its end, or to the first step that fails.
func (p *play) run(c *Case) *Failure {
	effects := []Effect{} // any that a case does not list fail it
	for i, s := range c.steps {
		f := &Failure{Step: i + 1, Place: s.place}
		seen, err := p.takeAndLook(s)
		if err != nil {
			f.Error = err.Error()
			return f
		}
		for _, e := range s.expected {
			if found := e.check(seen); found != nil {
				f.Place, f.Mismatches = e.place, append(f.Mismatches, found...)
			}
			if e.effects != nil {
				effects = e.effects
			}
		}
		if i == len(c.steps)-1 && !slices.ContainsFunc(s.expected, func(e *expectation) bool { return e.effects != nil }) {
			f.Mismatches = append(f.Mismatches, (&expectation{effects: effects}).check(&sight{effects: p.desk.effects})...)
		}
		if f.Mismatches != nil {
			if f.Rules, f.Cause = ruleValues(p.judged()), cause(p.judged()); seen != nil {
				f.Message = seen.agent.Message
			}
			return f
		}
	}
	return nil
}

// A sight is how things stand after a step.
type sight struct {
	agent, user *gate.View
	rules       []string // all that matched, as the log has them
	refused     string
	effects     []Effect
}

// takeAndLook returns nil if nothing is expected of the step. A refusal that is not expected is an error.
func (p *play) takeAndLook(s *step) (*sight, error) {
	err := p.take(s)
	refused := refusalName(err)
	if refused != "" && slices.ContainsFunc(s.expected, func(e *expectation) bool { return e.refused != "" }) {
		err = nil
	} else if refused != "" {
		err = fmt.Errorf("refused (%s): %w", refused, err)
	}
	if err != nil || len(s.expected) == 0 {
		return nil, err
	}
	seen, err := p.look()
	seen.refused = refused
	return seen, err
}

// look sees the subject of the latest step as its own user and agent do, even if they have logged out.
func (p *play) look() (*sight, error) {
	seen := &sight{agent: cmp.Or(p.told, &gate.View{Status: noProposal}), effects: p.desk.effects}
	seen.user = seen.agent
	if p.subject == "" {
		return seen, nil
	}
	r := p.store.Read(p.ctx)
	a, err := p.action()
	if errors.Is(err, store.ErrNotFound) { // a read, of which only the log knows
		events, err := r.EventsOf(p.subject)
		for _, ev := range events {
			seen.rules = ev.Rules
		}
		return seen, err
	} else if err != nil {
		return seen, err
	}
	seen.rules = a.Rules
	conv, err := r.Conversation(a.Conversation)
	if err == nil {
		seen.user, err = p.gate.Get(p.ctx, &auth.Caller{Party: auth.User, Conversation: conv}, a.ID)
	}
	if err == nil && p.told == nil {
		seen.agent, err = p.gate.Get(p.ctx, &auth.Caller{Party: auth.Agent, Conversation: conv}, a.ID)
	}
	return seen, err
}

func (e *expectation) check(seen *sight) (found []Mismatch) {
	differ := func(differs bool, what, expected, actual string) {
		if differs {
			found = append(found, Mismatch{what, expected, cmp.Or(actual, "none")})
		}
	}
	if e.effects != nil {
		differ(!slices.EqualFunc(seen.effects, e.effects, Effect.is), "effects", fmt.Sprint(e.effects), fmt.Sprint(seen.effects))
	}
	v := seen.agent
	if v == nil {
		return found
	}
	differ(e.refused != "" && e.refused != seen.refused, "refused", e.refused, seen.refused)
	differ(len(e.statuses) > 0 && !slices.Contains(e.statuses, string(v.Status)), "status", strings.Join(e.statuses, " or "), string(v.Status))
	differ(e.code != "" && e.code != string(v.Code), "code", e.code, string(v.Code))
	differ(e.next != "" && e.next != string(v.Next), "next", e.next, string(v.Next))
	if e.rules != nil {
		differ(!slices.Equal(sorted(e.rules), sorted(seen.rules)), "rules", listed(e.rules), listed(seen.rules))
	}
	if e.replayed != nil {
		differ(*e.replayed != v.Replayed, "replayed", strconv.FormatBool(*e.replayed), strconv.FormatBool(v.Replayed))
	}
	result, _ := exact.Parse(v.Result) // nil if there is none
	if e.result != nil {
		differ(!same(*e.result, result), "result", string(exact.Marshal(*e.result)), string(v.Result))
	}
	shown := plainSpaces(strings.Join(append([]string{wordsShown(seen.user)}, leaves(result)...), " | "))
	for _, words := range e.shows {
		differ(!holds(shown, words), "shows", words, shown)
	}
	for _, words := range e.hides {
		all := plainSpaces(shown + " | " + v.Message + " | " + string(v.Result))
		differ(holds(all, words), "hides", words, all)
	}
	return found
}

func sorted(list []string) []string { return slices.Sorted(slices.Values(list)) }

func listed(list []string) string { return "[" + strings.Join(list, ", ") + "]" }

// wordsShown returns all that the user reads.
func wordsShown(v *gate.View) string {
	parts := append([]string{v.Message}, v.Warnings...)
	if s := v.Summary; s != nil {
		parts = append(parts, s.What, s.Object, s.Consequences, s.Undo)
	}
	if l := v.Letter; l != nil {
		parts = append(parts, l.To, l.Subject, l.Body)
	}
	return plainSpaces(strings.Join(parts, " | "))
}

// holds reports whether text has words in it, however their accents are composed.
func holds(text, words string) bool {
	return strings.Contains(norm.NFC.String(text), norm.NFC.String(plainSpaces(words)))
}

// plainSpaces spares a case's author from typing the no-break spaces of French prices.
func plainSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }
