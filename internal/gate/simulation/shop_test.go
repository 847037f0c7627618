package simulation

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/testkit"
)

type facts struct {
	owner           string
	fee             int
	frozen, flagged bool
	effects         int
}

type order struct {
	id string
	facts
	last       *proposal // whose effect came last
	deliberate bool      // someone has asked for a repeat on it
}

func (o *order) ownerIn(w *world) *user { return w.users[slices.Index(w.orders, o)] }

func (w *world) order(id string) *order {
	if i := slices.IndexFunc(w.orders, func(o *order) bool { return o.id == id }); i >= 0 {
		return w.orders[i]
	}
	return nil
}

// A reading is what the shop told a task of an order.
type reading struct {
	facts
	action string
	at     time.Time
}

// The shop is the backend. Requests are made by the real HTTP code, but not sent.
type shop struct {
	backend.Backend
	*world
}

var (
	notSent = backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	lost    = backend.Outcome{Kind: backend.Unknown, Code: action.ConnectionLost}
)

func (s *shop) Send(_ context.Context, call backend.Call) backend.Outcome {
	if call.Request.Method == http.MethodGet {
		return s.serveRead(s.running, call)
	}
	return s.serveEffect(s.running, call)
}

func (s *shop) serveRead(t *task, call backend.Call) backend.Outcome {
	s.require(t.node.store.Failure() == nil, 6, "%s reads while the store cannot write", t.name)
	if t.read = nil; !t.pause() || s.fault(0.04) {
		return notSent
	}
	o := s.order(strings.TrimPrefix(call.Request.Path, "/orders/"))
	t.read = &reading{o.facts, call.Action, s.now()}
	fee, err := exact.Parse([]byte(strconv.Itoa(o.fee)))
	testkit.Check(s.t, err)
	result := map[string]any{"owner": o.owner, "fee": fee, "frozen": o.frozen, "flagged": o.flagged, "last": "", "amount": fee}
	if o.last != nil {
		result["last"], result["amount"] = o.last.tool, o.last.card.Arguments["amount"]
	}
	s.note("%s reads %+v", t.name, o.facts)
	t.pause()
	return backend.Outcome{Kind: backend.Succeeded, Result: result}
}

func (s *shop) serveEffect(t *task, call backend.Call) backend.Outcome {
	if t.node.dead {
		return lost
	}
	p := s.judgeDispatch(t, call)
	if p == nil {
		return lost
	}
	grantEnd := t.standing.at.Add(sendWithin) // the shop refuses a request that comes later
	arrive := func() bool {
		if p.underWay--; s.now().After(grantEnd) {
			return false
		}
		s.takeEffect(p)
		return true
	}
	p.underWay++
	switch alive := t.pause(); {
	case alive && s.fault(0.05):
		p.underWay--
		return pick(s.world, notSent, backend.Outcome{Kind: backend.Failed, Code: action.BackendRefused})
	case s.fault(0.06):
		p.underWay--
		return lost
	case !alive || s.fault(0.06):
		s.spawn(&node{}, "a slow request arrives", func(context.Context, *task) { arrive() })
		return lost
	}
	if !arrive() || !t.pause() || s.fault(0.12) {
		return lost
	}
	return backend.Outcome{Kind: backend.Succeeded}
}

func (s *shop) takeEffect(p *proposal) {
	if p.effects > 0 && p.tool == "ship" {
		return // it knows the Idempotency-Key
	}
	s.note("%v takes effect", p)
	s.counts["effects"]++
	if last := p.order.last; last != nil && last.sameCall(p) && !p.order.deliberate {
		s.require(s.now().Sub(last.effectAt) >= 10*time.Minute, 5, "%v repeats the effect of %v", p, last)
	}
	p.effects, p.effectAt, p.before = p.effects+1, s.now(), p.order.last
	p.order.last = p
	p.order.effects++
}
