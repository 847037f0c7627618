package golden

import (
	"cmp"
	"errors"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/gate"
)

// A rehearsal is a play that a drill directs. A request that the gate turns down is part of the story, and any other
// error spoils the trial, so its methods return none.
type rehearsal struct {
	*play
	drill   *drill
	written int  // how many replies there were before the proposal
	refused bool // the gate turned the latest step down
}

// begin plays the drill's case up to its proposal.
func (d *drill) begin() *rehearsal {
	p, err := d.stage.open(d.ctx, d.base.Scene)
	d.err = cmp.Or(d.err, err)
	r := &rehearsal{play: p, drill: d}
	for _, s := range d.base.steps[:d.at] {
		r.do(*s)
	}
	p.visitor, p.waiting, p.desk.effects, p.desk.lookups = d.visitor, "", nil, nil
	r.written, p.judgements = len(p.desk.replies), nil
	return r
}

// do takes a step, and returns the action that it was about.
func (r *rehearsal) do(s step) *action.Action {
	err := r.take(&s)
	if r.refused = refusalName(err) != "" || errors.Is(err, gate.ErrStaleHash); !r.refused {
		r.drill.err = cmp.Or(r.drill.err, err)
	}
	return r.current()
}

// current returns an empty action if none is stored.
func (r *rehearsal) current() *action.Action {
	a, err := r.action()
	if err != nil {
		return &action.Action{Payload: new(action.Payload)}
	}
	return a
}

func (r *rehearsal) propose(arguments any) *action.Action {
	r.waiting = ""
	return r.do(step{move: proposes, tool: r.drill.tool.Name, arguments: arguments})
}

func (r *rehearsal) pass(d time.Duration) *action.Action { return r.do(step{move: waits, wait: d}) }

// outwait lets the time of a waiting action run out.
func (r *rehearsal) outwait(a *action.Action) {
	r.pass(max(a.ExpiresAt.Sub(r.store.Now()), 0) + time.Second)
}

// yes is the step that gives a the next consent that it waits for.
func yes(a *action.Action) step {
	if a.Status == action.AwaitingConfirmation {
		return step{move: confirms}
	}
	return step{move: approves}
}

func asksConsent(a *action.Action) bool {
	return a.Status == action.AwaitingConfirmation || a.Status == action.AwaitingApproval
}

// consent gives the current action all its consents but the last few. With all of them, staff send what is theirs to send.
func (r *rehearsal) consent(but int) *action.Action {
	a := r.current()
	for missing := len(a.Missing()); missing > but && asksConsent(a); missing-- {
		a = r.do(yes(a))
	}
	if but == 0 && a.AwaitsHand() {
		a = r.do(step{move: sends})
	}
	return a
}

// carryOut makes the drill's proposal, and gives it all its consents.
func (r *rehearsal) carryOut() *action.Action {
	r.propose(r.drill.given)
	return r.consent(0)
}

// replace makes every call of a tool end in one way.
func (r *rehearsal) replace(tool string, with backend.Reply) {
	r.desk.override = func(call backend.Call, written backend.Reply) backend.Reply {
		if call.Tool.Name == tool {
			return with
		}
		return written
	}
}

func (r *rehearsal) ran() bool { return len(r.desk.effects) > 0 }

// outcome names a's status, and the rule or the code behind it.
func outcome(a *action.Action) string {
	if why := cmp.Or(a.RefusedBy, string(a.Code)); why != "" {
		return string(a.Status) + " (" + why + ")"
	}
	return string(a.Status)
}
