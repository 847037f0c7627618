package simulation

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/testkit"
)

// A logReader is how far the model has read the log.
type logReader struct {
	head     audit.Head
	recorded map[string]bool // an action's id followed by a status that it has had
}

func (w *world) proposal(id string) *proposal {
	if i := slices.IndexFunc(w.known, func(p *proposal) bool { return p.id == id }); i >= 0 {
		return w.known[i]
	}
	return nil
}

// followLog reads what has been committed since the last call.
func (w *world) followLog() {
	records, err := w.store().Read(w.t.Context()).Records(w.log.head.Seq, 10_000)
	testkit.Check(w.t, err)
	for _, rec := range records {
		w.require(rec.Seq == w.log.head.Seq+1 && rec.Hash == w.log.head.Hash.Link(rec.Body), 6, "the chain breaks at event %d", rec.Seq)
		w.log.head = audit.Head{Seq: rec.Seq, Hash: rec.Hash}
		ev, err := rec.Event()
		testkit.Check(w.t, err)

		// The log names staff, and one of them is also a customer.
		body := bytes.ReplaceAll(rec.Body, fmt.Appendf(nil, `"name":%q`, ev.By.Name), nil)
		for _, private := range []string{secret, "9007199254740993", "aval_"} {
			w.require(!bytes.Contains(body, []byte(private)), 7, "a %s event holds %s", ev.Kind, private)
		}
		if ev.Action != "" && ev.Status != "" {
			w.log.recorded[ev.Action+string(ev.Status)] = true
			w.follow(&ev)
		}
	}
}

func (w *world) follow(ev *audit.Event) {
	code := ev.Code
	if ev.Status == action.Unknown {
		code = ""
	}
	w.counts[strings.TrimSpace(fmt.Sprint(ev.Kind, " ", ev.Status, " ", code))]++
	if ev.Effect != action.Execute {
		return
	}
	p := w.proposal(ev.Action)
	if p == nil {
		p = w.meet(ev)
	}
	w.require(p.status == "" || p.status.Open() || p.status == ev.Status, 5, "%v was %s, and is now %s", p, p.status, ev.Status)
	if p.status = ev.Status; ev.Kind == audit.Dispatched {
		p.dispatches, p.dispatchedAt = p.dispatches+1, ev.Time
	}
	w.note("log: %v %s: %s %s", p, ev.Kind, ev.Status, ev.Code)
}

// meet looks at the card of a new action.
func (w *world) meet(ev *audit.Event) *proposal {
	a, err := w.store().Read(w.t.Context()).Action(ev.Action)
	testkit.Check(w.t, err)
	p := &proposal{number: len(w.known) + 1, id: ev.Action, tool: ev.Tool, madeAt: ev.Time}
	p.session = w.sessions[slices.IndexFunc(w.sessions, func(s *session) bool { return s.ID == a.Conversation })]
	p.user = p.session.user
	p.card = &gate.View{Arguments: a.Payload.Content.Arguments, Hash: a.Payload.Hash, Summary: &a.Payload.Content.Summary}
	p.order = w.order(exact.Text(p.card.Arguments["order"]))
	w.known = append(w.known, p)
	return p
}

// observe checks an answer that reached its caller.
func (w *world) observe(t *task, c *auth.Caller, v *gate.View) {
	w.followLog()
	w.note("%s is told %s %s", t.name, v.Status, v.Code)
	w.require(w.log.recorded[v.ID+string(v.Status)], 6, "%s was told what the log does not hold", t.name)
	w.require(v.Message != "" && (v.Status == action.Succeeded || v.Next != ""),
		8, "%s got no words, or no next step", t.name)
	w.require(c.Party != auth.Agent || v.Hash == "" && v.Summary == nil, 3, "the agent was given the means to consent")
	if p := w.proposal(v.ID); p != nil {
		w.require(v.Status != action.Succeeded || p.effects > 0, 8, "%v reads as a success, and has not happened", p)
		same := v.Hash == p.card.Hash && v.Summary != nil && *v.Summary == *p.card.Summary &&
			bytes.Equal(exact.Marshal(v.Arguments), exact.Marshal(p.card.Arguments))
		w.require(v.Hash == "" || same, 2, "the card of %v has changed", p)
	} else if v.Result != nil {
		w.counts["reads released"]++
		w.require(t.read.owner == c.Conversation.Subject.UserID && !bytes.Contains(v.Result, []byte(secret)), 1, "%s saw too much", t.name)
	}
}

// audit compares the log with the shop, once all is quiet.
func (w *world) audit() {
	w.followLog()
	for _, p := range w.known {
		if p.status == action.Unknown {
			provable := p.tool == "refund" && p.effects > 0 && !p.sameCall(p.before)
			w.require(!provable, 5, "%v could have been reconciled", p)
			w.resolve(p)
		}
	}
	w.followLog()
	for _, p := range w.known {
		w.require(!p.status.Open(), 5, "%v is stuck as %s", p, p.status)
		w.require(p.effects <= 1, 5, "%v took effect %d times", p, p.effects)
		w.require(p.status == action.Succeeded == (p.effects > 0), 8, "%v is %s, and took effect %d times", p, p.status, p.effects)
	}
}
