package golden

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestReplayJudgesOnTheRecordedFactsAndTime(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	w := gatetest.New(t, shop(t), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		id := strings.TrimPrefix(r.URL.Path, "/orders/")
		customer, filler := map[bool]string{true: "bob", false: "ana"}[id == "bobs"], map[string]int{"huge": 70_000}[id]
		_, _ = fmt.Fprintf(w, `{"id": %q, "customer": %q, "shop": "default", "total": 19.10, "x": %q}`, id, customer, strings.Repeat("x", filler))
	}))
	conv, names := w.Conversation("ana"), map[string]string{}
	for _, p := range [][2]string{{"small", "5"}, {"large", "200"}, {"huge", "5"}, {"bobs", "5"}, {"bad", `"x"`}} {
		names[w.Propose(conv, "refund", fmt.Sprintf(`{"order": %q, "amount": %s}`, p[0], p[1])).ID] = p[0]
		w.Clock.Advance(time.Minute)
	}
	made := calls.Load()
	const ask = "{id: ask, then: confirm}"
	for want, edits := range map[string][]string{
		"":                          nil,
		"looser bobs: -not-yours; ": {"facts.order.customer != user.id || ", ""},
		"looser large: -large; tighter small: +large; ": {"args.amount > 100", "args.amount < facts.order.total"},
		"looser large: the same rules match; ":          {"by: finance", "by: support"},
		"tighter large: the same rules match; ":         {"by: finance", "by: finance, quorum: 2"},
		"looser large: consent lasts longer; ":          {"by: finance", "by: finance, valid_for: 1h"},
		"tighter small: +early; ":                       {ask, ask + "\n      - {id: early, when: 'now < timestamp(\"2027-01-04T09:00:30Z\")', then: handoff}"},
		"unjudged small: the rules now ask get_profile for something that was not read then; ": {
			ask, ask + "\n      - {id: new, when: 'args.amount == 5 && read(\"get_profile\", {}).barred', then: block}",
		},
	} {
		cat, err := catalog.Load(folder(t, shop(t, edits...), ""), nil)
		testkit.Check(t, err)
		changes, unchanged, err := Replay(t.Context(), cat, w.Store)
		testkit.Check(t, err)
		got := ""
		for _, c := range changes {
			got += fmt.Sprintf("%s %s: %s; ", c.Change, names[c.Action], c.Why)
		}
		want += "unjudged huge: its facts were too large to keep; unjudged bad: it never came before the rules (invalid_arguments); "
		if got != want || unchanged+len(changes) != len(names) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	for id, name := range names {
		if name == "bobs" {
			e, err := ExplainStored(t.Context(), w.Gate.Catalog(), w.Store, id)
			testkit.Check(t, err)
			wantText(t, e.String(), `"total":19.10`, "true   not-yours (block)", "Decision: block")
		}
	}
	if calls.Load() != made {
		t.Error("a replay called the backend")
	}
}

func TestExplainGoesRuleByRule(t *testing.T) {
	t.Parallel()
	set := load(t, "testdata/shop")
	same := func(*gate.Opening) {}
	for want, q := range map[string]Question{
		"Consent of: the user, then finance": {Case: "people can", Visitor: same},
		"false  large (approve)":             {Tool: "refund", Arguments: `{"order": "O1", "amount": 5}`, Visitor: same},
		"Why: login_required":                {Tool: "refund", Visitor: func(v *gate.Opening) { v.User = nil }},
		"Status: invalid":                    {Tool: "refund", Arguments: `{"order": `, Visitor: same},
		"not tried  see-own":                 {Tool: "get_order", Arguments: `{"id": "O9"}`, Visitor: same},
	} {
		e, err := set.Explain(t.Context(), q)
		testkit.Check(t, err)
		wantText(t, e.String(), want)
	}
}
