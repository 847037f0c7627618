package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// refusals are the ways in which the gate can turn a person's request down, by the names that cases give them.
var refusals = map[string]error{
	"not_found": gate.ErrNotFound, "forbidden": gate.ErrForbidden, "own_request": gate.ErrOwnRequest,
	"not_yet": gate.ErrNotYet, "logged_out": auth.ErrCredential, "moved_on": gate.ErrMovedOn,
}

func refusalName(err error) string {
	for name, refusal := range refusals {
		if errors.Is(err, refusal) {
			return name
		}
	}
	return ""
}

// theApp opens the conversations. It needs no key: it never consents, so nothing looks it up again.
var theApp = &auth.Caller{Party: auth.App, Principal: &store.Principal{Roles: []store.Role{store.App}}}

// A play is one scene as it unfolds.
type play struct {
	*Stage
	ctx     context.Context
	gate    *gate.Gate
	desk    *desk
	visitor gate.Opening
	tickets map[string]*gate.Ticket // by visitor
	staff   map[string]*member      // by name
	chat    *chat                   // nil unless a model makes the proposals

	judgements []*gate.Judgement
	subjects   []string   // the action that each step was about
	subject    string     // that of the latest step
	waiting    string     // the latest action to have waited: the one that people answer
	draft      string     // the latest
	told       *gate.View // what the latest step told the agent, if it was a proposal
}

type member struct{ id, key string }

func (p *play) witness(j *gate.Judgement) {
	p.desk.mu.Lock()
	defer p.desk.mu.Unlock()
	p.judgements = append(p.judgements, j)
}

// judged returns the latest evaluation, or nil.
func (p *play) judged() *gate.Judgement {
	if len(p.judgements) == 0 {
		return nil
	}
	return p.judgements[len(p.judgements)-1]
}

// take plays one step.
func (p *play) take(s *step) error {
	p.told = nil
	err := p.findSubject(s)
	if err == nil {
		err = p.move(s)
	}
	p.subjects = append(p.subjects, p.subject)
	return cmp.Or(p.desk.gap, err)
}

// findSubject settles which action a step is about. People go on with the one that has replaced theirs.
func (p *play) findSubject(s *step) error {
	if s.of > 0 && s.of <= len(p.subjects) {
		p.subject = p.subjects[s.of-1]
		return nil
	}
	for p.waiting != "" && !s.proposes() {
		p.subject = p.waiting
		a, err := p.action()
		if err != nil || a.ReplacedBy == "" {
			return err
		}
		p.waiting = a.ReplacedBy
	}
	return nil
}

func (p *play) action() (*action.Action, error) { return p.store.Read(p.ctx).Action(p.subject) }

func (p *play) move(s *step) error {
	switch s.move {
	case proposes, says:
		if p.chat != nil && s.words != "" {
			return p.chat.hear(p, s)
		}
		return p.propose(s.visitor, s.tool, s.arguments)
	case waits:
		return p.wait(s.wait)
	case changes:
		p.desk.add(s.replies...)
		return nil
	case logsOut:
		ticket, err := p.ticket(s.visitor)
		if err != nil {
			return err
		}
		return p.gate.Revoke(p.ctx, theApp, ticket.ID)
	case suspends:
		return p.gate.Suspend(p.ctx, auth.AsOperator(), store.Stop{})
	case resumes:
		return cmp.Or(p.gate.Resume(p.ctx, auth.AsOperator(), "", ""), p.wait(0))
	case validates, withdraws:
		return p.review(s.sheets, s.move)
	case losesRights:
		return p.withdrawRights(s.name)
	default:
		return p.answer(s)
	}
}

// ticket returns the conversation of a visitor, or of the scene's if that is nil.
func (p *play) ticket(visitor *gate.Opening) (_ *gate.Ticket, err error) {
	o := *cmp.Or(visitor, &p.visitor)
	key := []any{cmp.Or(o.Tenant, gate.DefaultTenant), o.Locale, o.Timezone, o.Untrusted}
	if o.User != nil {
		key = append(key, o.User.ID, o.User.Attrs)
	}
	name := exact.Text(key)
	if p.tickets[name] == nil {
		o.TTL = 365 * 24 * time.Hour
		p.tickets[name], err = p.gate.Open(p.ctx, theApp, o)
	}
	return p.tickets[name], err
}

// as returns a visitor, or their agent.
func (p *play) as(party auth.Party, visitor *gate.Opening) (*auth.Caller, error) {
	ticket, err := p.ticket(visitor)
	if err != nil {
		return nil, err
	}
	if party == auth.Agent {
		return auth.Authenticate(p.ctx, p.store, ticket.AgentToken)
	}
	return auth.Authenticate(p.ctx, p.store, ticket.UserToken)
}

func (p *play) propose(visitor *gate.Opening, tool string, arguments any) error {
	agent, err := p.as(auth.Agent, visitor)
	if err != nil {
		return err
	}
	if p.told, err = p.gate.Propose(p.ctx, agent, gate.Proposal{Tool: tool, Arguments: swap(arguments, latestDraft, p.draft)}); err == nil {
		p.turnTo(p.told)
	}
	return err
}

func (p *play) turnTo(v *gate.View) {
	if p.subject = v.ID; v.Status.Open() {
		p.waiting = v.ID
	} else if v.Status == action.Drafted {
		p.draft = v.ID
	}
}

// answer gives a person's answer to the action as it is shown.
func (p *play) answer(s *step) error {
	a, err := p.action()
	if errors.Is(err, store.ErrNotFound) {
		return errors.New("there is no action to answer")
	} else if err != nil {
		return err
	}
	var c *auth.Caller
	if s.move == confirms || s.move == declines || s.move == cancels {
		c, err = p.as(auth.User, s.visitor)
	} else {
		c, err = p.asStaff(s, a)
	}
	if err != nil {
		return err
	}
	var v *gate.View
	switch seen := (gate.Answer{Action: a.ID, Hash: cmp.Or(s.hash, a.Payload.Hash)}); s.move {
	case confirms:
		v, err = p.gate.Confirm(p.ctx, c, seen)
	case declines:
		v, err = p.gate.Decline(p.ctx, c, seen)
	case cancels:
		v, err = p.gate.Cancel(p.ctx, c, a.ID)
	case approves:
		v, err = p.gate.Approve(p.ctx, c, seen)
	case sends:
		v, err = p.sendByHand(c, a, seen)
	case rejects:
		v, err = p.gate.Reject(p.ctx, c, seen)
	default:
		v, err = p.gate.Correct(p.ctx, c, seen, swap(s.arguments, latestDraft, p.draft))
	}
	if err == nil {
		p.turnTo(v)
	}
	return err
}

// asStaff returns the member of staff whom a step names, or else a new one of a group that a waits for.
func (p *play) asStaff(s *step, a *action.Action) (*auth.Caller, error) {
	name := cmp.Or(s.name, fmt.Sprintf("reviewer %d", len(p.staff)+1))
	if p.staff[name] == nil {
		groups := append(append(a.AwaitedGroups(), a.Groups()...), "staff")
		who := &store.Principal{Name: name, Roles: []store.Role{store.Approver}, Groups: []string{cmp.Or(s.group, groups[0])}}
		key, err := auth.CreateKey(p.ctx, p.store, auth.AsOperator(), who)
		if err != nil {
			return nil, err
		}
		p.staff[name] = &member{who.ID, key}
	}
	return auth.Authenticate(p.ctx, p.store, p.staff[name].key)
}

// withdrawRights revokes the key of one member of staff, or of all if name is "".
func (p *play) withdrawRights(name string) error {
	err := errors.New("no such member of staff has answered yet")
	for known, m := range p.staff {
		if name == "" || name == known {
			if err = auth.RevokeKey(p.ctx, p.store, auth.AsOperator(), m.id); err != nil {
				break
			}
		}
	}
	return err
}

// wait lets time pass, and stops the clock wherever work falls due, so that it is done when a server would do it.
func (p *play) wait(d time.Duration) error {
	clock := p.clock.Load()
	end := clock.Now().Add(d)
	for {
		due, err := p.store.Read(p.ctx).NextDue()
		if err != nil || due.IsZero() || due.After(end) {
			clock.Advance(end.Sub(clock.Now()))
			return err
		}
		clock.Advance(max(due.Sub(clock.Now()), 0))
		if _, err := p.gate.Step(p.ctx); err != nil || p.ctx.Err() != nil {
			return cmp.Or(err, p.ctx.Err())
		}
	}
}
