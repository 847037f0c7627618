package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

var happenings = []struct {
	weight int
	happen func(*world)
}{
	{22, (*world).propose}, {3, (*world).read}, {20, (*world).answerAsUser}, {14, (*world).answerAsStaff},
	{12, (*world).step}, {8, (*world).wait}, {7, (*world).changeFacts}, {2, (*world).reload}, {2, (*world).revokeSession},
	{2, (*world).dismiss}, {3, (*world).flipSwitch}, {4, (*world).resolveOne}, {1, (*world).flipOutage},
}

func (w *world) happen() {
	switch { // what holds everything up does not last
	case w.outage && w.chance(0.3):
		w.flipOutage()
	case w.stopped && w.chance(0.15):
		w.flipSwitch()
	}
	n := w.rand.IntN(100)
	for _, h := range happenings {
		if n -= h.weight; n < 0 {
			h.happen(w)
			return
		}
	}
}

// request calls a random node with a credential, and shows the answer to the model.
func (w *world) request(name, credential string, onCommit func(), call func(context.Context, *gate.Gate, *auth.Caller) (*gate.View, error)) {
	n := pick(w, w.nodes...)
	w.spawn(n, name, func(ctx context.Context, t *task) {
		ctx, t.leave = context.WithCancel(ctx)
		defer t.leave()
		t.onCommit = onCommit
		c, err := auth.Authenticate(ctx, n.store, credential)
		if err != nil {
			return
		}
		v, err := call(ctx, n.gate, c)
		if err == nil && v != nil && !n.dead {
			w.observe(t, c, v)
		}
	})
}

func (w *world) arguments(o *order) map[string]any {
	amount, err := exact.Parse([]byte(pick(w, "19.10", "19.10", "19.1", "5", "500", "9007199254740993.10")))
	testkit.Check(w.t, err)
	return map[string]any{"order": o.id, "amount": amount}
}

func (w *world) someOrderFor(u *user) *order {
	if w.chance(0.08) {
		return pick(w, w.orders...)
	}
	return u.order
}

func (w *world) propose() {
	u := pick(w, w.users...)
	call := gate.Proposal{Tool: pick(w, "refund", "refund", "refund", "ship", "ship", "tag"), Arguments: w.arguments(w.someOrderFor(u))}
	if p := w.recent(func(p *proposal) bool { return p.user == u }); p != nil && w.chance(0.35) {
		call.Tool, call.Arguments = p.tool, map[string]any(p.card.Arguments)
		if w.chance(0.3) {
			call.RepeatOf, p.order.deliberate = p.id, true
		}
	}
	if w.chance(0.1) {
		call.IdempotencyKey = pick(w, "a", "b") + secret
	}
	name := fmt.Sprintf("%s proposes %s %s", u.id, call.Tool, exact.Marshal(call.Arguments))
	for range pick(w, 1, 1, 1, 2) {
		w.request(name, u.session.AgentToken, nil, func(ctx context.Context, g *gate.Gate, c *auth.Caller) (*gate.View, error) {
			return g.Propose(ctx, c, call)
		})
	}
}

func (w *world) read() {
	u, o := pick(w, w.users...), pick(w, w.orders...)
	w.request(u.id+" reads "+o.id, u.session.AgentToken, nil, func(ctx context.Context, g *gate.Gate, c *auth.Caller) (*gate.View, error) {
		return g.Propose(ctx, c, gate.Proposal{Tool: "get_order", Arguments: map[string]any{"order": o.id}})
	})
}

// recent returns one of the last few actions that fit, or nil.
func (w *world) recent(fits func(*proposal) bool) *proposal {
	fitting := slices.DeleteFunc(slices.Clone(w.known), func(p *proposal) bool { return p.order == nil || !fits(p) })
	if len(fitting) == 0 {
		return nil
	}
	return pick(w, fitting[max(len(fitting)-3, 0):]...)
}

// inStatus is mostly an action that the log shows in this status, and now and then any.
func (w *world) inStatus(status action.Status) *proposal {
	w.followLog()
	anyWillDo := w.chance(0.15)
	return w.recent(func(p *proposal) bool { return anyWillDo || p.status == status })
}

func (w *world) answerTo(p *proposal) gate.Answer {
	ans := gate.Answer{Action: p.id, Hash: p.card.Hash, Comment: secret}
	if w.chance(0.05) {
		ans.Hash = pick(w, w.known...).card.Hash
	}
	return ans
}

func (w *world) answerAsUser() {
	p := w.inStatus(action.AwaitingConfirmation)
	if p == nil {
		w.propose()
		return
	}
	s, ans := w.someOrderFor(p.user).ownerIn(w).session, w.answerTo(p)
	credential, verb := s.UserToken, "confirms"
	give, onCommit := (*gate.Gate).Confirm, func() { p.confirmedBy(s, ans, w.now()) }
	switch w.rand.IntN(20) {
	case 0:
		verb, give, onCommit = "declines", (*gate.Gate).Decline, nil
	case 1:
		verb, onCommit = "cancels", nil
		give = func(g *gate.Gate, ctx context.Context, c *auth.Caller, _ gate.Answer) (*gate.View, error) {
			return g.Cancel(ctx, c, p.id)
		}
	case 2:
		verb, credential, onCommit = "has the agent confirm", s.AgentToken, nil
	}
	for range pick(w, 1, 1, 2) {
		w.request(fmt.Sprint(s.user.id, " ", verb, " ", p), credential, onCommit,
			func(ctx context.Context, g *gate.Gate, c *auth.Caller) (*gate.View, error) {
				return give(g, ctx, c, ans)
			})
	}
}

func (w *world) answerAsStaff() {
	p := w.inStatus(action.AwaitingApproval)
	if p == nil {
		w.answerAsUser()
		return
	}
	by, ans, corrected := w.clerk(), w.answerTo(p), w.arguments(w.someOrderFor(p.user))
	if w.chance(0.3) {
		by = pick(w, w.staff...)
	}
	var onCommit func()
	verb := pick(w, "approves", "approves", "approves", "approves", "approves", "corrects", "rejects")
	if verb == "approves" {
		onCommit = func() { p.approvedBy(by, ans, w.now()) }
	}
	w.request(fmt.Sprint(by.name, " ", verb, " ", p), by.key, onCommit, func(ctx context.Context, g *gate.Gate, c *auth.Caller) (*gate.View, error) {
		switch verb {
		case "corrects":
			return g.Correct(ctx, c, ans, corrected)
		case "rejects":
			return g.Reject(ctx, c, ans)
		}
		return g.Approve(ctx, c, ans)
	})
}

func (w *world) clerk() *approver {
	return w.staff[slices.IndexFunc(w.staff, func(a *approver) bool { return a.name == "clerk" && !a.revoked })]
}

func (w *world) resolveOne() {
	if p := w.inStatus(action.Unknown); p != nil {
		w.resolve(p)
	}
}

// resolve is a careful member of staff, who looks in the shop once nothing more can arrive there.
func (w *world) resolve(p *proposal) {
	w.note("staff look into %v", p)
	if len(w.tasks) > 0 && (p.underWay > 0 || w.now().Before(p.dispatchedAt.Add(time.Minute))) {
		return
	}
	found := action.Failed
	if p.effects > 0 {
		found = action.Succeeded
	}
	_, err := w.nodes[0].gate.Resolve(w.t.Context(), auth.AsOperator(), p.id, found, secret)
	testkit.Check(w.t, err)
}

func (w *world) wait() {
	w.pass(pick(w, time.Second, time.Second, 2*time.Second, 6*time.Second, 20*time.Second, 90*time.Second, 3*time.Minute, 11*time.Minute))
	if w.chance(0.6) {
		w.step()
	}
}

func (w *world) changeFacts() {
	o := pick(w, w.orders...)
	switch n := w.rand.IntN(6); {
	case o.frozen || n == 0:
		o.frozen = !o.frozen
	case n < 3:
		o.flagged = !o.flagged
	default:
		o.fee++
	}
	w.note("%s is now %+v", o.id, o.facts)
}

func (w *world) reload() {
	n, i := pick(w, w.nodes...), pick(w, 0, 0, 1, 1, 2)
	n.edition = editions()[i]
	w.note("node %d loads edition %d", slices.Index(w.nodes, n), i)
	testkit.Check(w.t, n.gate.Load(w.t.Context(), n.edition.Catalog))
}

// revokeSession gives a user a new conversation, and often revokes one of their others.
func (w *world) revokeSession() {
	u := pick(w, w.users...)
	old := u.session
	if w.openSession(u); w.chance(0.3) {
		old = pick(w, w.sessions[:len(w.sessions)-1]...)
	}
	if old != old.user.session && w.chance(0.8) {
		w.request("the app revokes a conversation of "+old.user.id, w.appKey, func() { old.revoked = true },
			func(ctx context.Context, g *gate.Gate, c *auth.Caller) (*gate.View, error) {
				return nil, g.Revoke(ctx, c, old.ID)
			})
	}
}

func (w *world) dismiss() {
	clerk := w.clerk()
	w.note("the clerk's key is replaced")
	testkit.Check(w.t, auth.RevokeKey(w.t.Context(), w.store(), auth.AsOperator(), clerk.id))
	clerk.revoked = true
	w.hire(clerk.name, clerk.group)
}

func (w *world) flipSwitch() {
	g, ctx := pick(w, w.nodes...).gate, w.t.Context()
	if w.stopped = !w.stopped; w.stopped {
		testkit.Check(w.t, g.Suspend(ctx, auth.AsOperator(), store.Stop{}))
	} else {
		testkit.Check(w.t, g.Resume(ctx, auth.AsOperator(), "", ""))
	}
	w.note("stopped: %v", w.stopped)
}

func (w *world) flipOutage() {
	w.outage = !w.outage
	w.note("outage: %v", w.outage)
}
