package simulation

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

// The clocks of the catalogue, and Aval's own.
const (
	confirmWithin = 10 * time.Minute
	validFor      = 2 * time.Minute
	allowedFor    = 5 * time.Minute
	factsFreshFor = time.Minute
	sendWithin    = 15 * time.Second
)

// A proposal is what the model knows of an action: its card, what people did, and what the shop saw.
type proposal struct {
	number  int
	id      string
	tool    string
	user    *user
	session *session
	order   *order // nil if its arguments were not accepted
	card    *gate.View
	madeAt  time.Time

	status       action.Status // by the log
	dispatches   int           // by the log
	dispatchedAt time.Time

	confirmation *click
	approvals    []click

	sends, underWay, effects int
	effectAt                 time.Time
	before                   *proposal // whose effect on the order preceded this one's
}

type click struct {
	session  *session
	approver *approver
	at       time.Time
}

func (p *proposal) String() string { return fmt.Sprintf("action %d (%s)", p.number, p.tool) }

func (p *proposal) amount() float64 {
	amount, _ := strconv.ParseFloat(exact.Text(p.card.Arguments["amount"]), 64)
	return amount
}

func (p *proposal) sameCall(other *proposal) bool {
	return other != nil && p.tool == other.tool && p.order == other.order && p.amount() == other.amount()
}

func (p *proposal) confirmedBy(s *session, ans gate.Answer, now time.Time) {
	if p.confirmation == nil && s.user == p.user && ans.Hash == p.card.Hash && now.Before(p.madeAt.Add(confirmWithin)) {
		p.confirmation = &click{session: s, at: now}
	}
}

func (p *proposal) approvedBy(by *approver, ans gate.Answer, now time.Time) {
	if by.group == "finance" && by.name != p.user.id && ans.Hash == p.card.Hash && p.confirmation != nil {
		p.approvals = append(p.approvals, click{approver: by, at: now})
	}
}

// A standing is how things stood at one moment. What happens after the commit that dispatches cannot stop the call.
type standing struct {
	at      time.Time
	stopped bool
	edition edition
	revoked map[any]bool // sessions and approvers
}

func (w *world) standing(n *node) standing {
	s := standing{at: w.now(), stopped: w.stopped, edition: n.edition, revoked: map[any]bool{}}
	for _, session := range w.sessions {
		s.revoked[session] = session.revoked
	}
	for _, a := range w.staff {
		s.revoked[a] = a.revoked
	}
	return s
}

// judgeDispatch checks an effect as it leaves Aval.
func (w *world) judgeDispatch(t *task, call backend.Call) *proposal {
	w.followLog()
	p := w.proposal(call.Action)
	if w.require(p != nil && p.dispatches > p.sends, 6, "%s sends what the log does not show as dispatched", t.name); p == nil {
		return nil
	}
	w.note("%s sends %v", t.name, p)
	if p.sends++; p.sends > 1 {
		w.counts["resends"]++
		w.require(p.tool == "ship", 5, "%v is sent again", p)
	}
	for _, other := range w.known {
		w.require(other == p || other.order != p.order || !other.status.InFlight(), 5, "%v and %v are in flight on one order", p, other)
	}
	shown := exact.Marshal(map[string]any(p.card.Arguments))
	w.require(call.Request.Body == string(shown) && call.Request.Path == "/"+p.tool, 2, "%v showed %s and sends %s", p, shown, call.Request.Body)

	then, read := t.standing, t.read
	w.require(!then.stopped, 4, "%v runs while the stop switch is on", p)
	w.require(!then.revoked[p.session], 4, "%v runs in a revoked conversation", p)
	w.require(w.now().Sub(then.at) <= sendWithin, 4, "%v is sent long after it was checked", p)
	if read == nil || read.action != p.id || then.at.Sub(read.at) > factsFreshFor {
		w.require(false, 4, "%v runs without fresh facts", p)
		return p
	}
	w.require(read.effects == p.order.effects || p.order.last == p, 4, "the order of %v has changed since its facts were read", p)
	permitted := read.owner == p.user.id && !read.frozen && (p.tool != "refund" || !then.edition.noRefund)
	w.require(permitted, 1, "no rule permits %v", p)
	if p.tool == "tag" {
		since := p.madeAt
		if p.confirmation != nil { // a deliberate repeat
			since = p.confirmation.at
		}
		w.require(then.at.Before(since.Add(allowedFor)), 3, "%v runs too late", p)
	} else {
		w.judgeConsent(p, then, read.facts)
	}
	return p
}

func (w *world) judgeConsent(p *proposal, then standing, f facts) {
	if p.confirmation == nil {
		w.require(false, 3, "%v was not confirmed in time", p)
		return
	}
	w.require(p.card.Summary.Consequences == fmt.Sprint("fee ", f.fee), 2, "%v showed %q, but the fee is %d", p, p.card.Summary.Consequences, f.fee)
	w.require(!then.revoked[p.confirmation.session], 4, "%v was confirmed in a revoked conversation", p)
	last := p.confirmation.at
	approvals := slices.DeleteFunc(slices.Clone(p.approvals), func(c click) bool { return then.revoked[c.approver] || c.at.After(then.at) })
	if len(approvals) > 0 {
		w.counts["effects approved by staff"]++
		last = approvals[len(approvals)-1].at
	} else {
		w.require(p.tool != "refund" || p.amount() <= then.edition.limit && !f.flagged, 3, "%v lacks an approval that stands", p)
	}
	w.require(then.at.Before(last.Add(validFor)), 3, "the consent to %v has expired", p)
}
