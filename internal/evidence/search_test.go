package evidence_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// find returns the numbers of the proposals on all the pages of a search.
func (d *desk) find(c *auth.Caller, q evidence.Query) (found []int64) {
	for q.Kind, q.Limit = audit.Proposed, 400; ; {
		page := must(d.log.Search(d.T.Context(), c, q))
		for _, ev := range page.Events {
			found = append(found, ev.Seq)
		}
		if q.Cursor = page.Next; q.Cursor == 0 {
			return found
		}
	}
}

func TestSearchFindsExactlyWhatMatches(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.fill(1100)
	d.Clock.Advance(day)
	d.fill(1200)
	d.Clock.Advance(-2 * day) // a clock that was put back
	d.fill(2300)
	testkit.Check(t, d.log.Summarise(t.Context()))
	if d.count("event_blocks") != 2 {
		t.Fatal("the two full blocks have no summary")
	}
	for filter, matches := range map[evidence.Filter]func(seq int64) bool{
		{Tool: "tool1"}:                             func(seq int64) bool { return seq/700 == 1 },
		{Tenant: `"east"`, Tool: "tool3"}:           func(seq int64) bool { return seq%3 == 2 && seq/700 == 3 },
		{User: "user1024"}:                          func(seq int64) bool { return seq == 1024 },
		{User: "user1024", Tenant: "north"}:         func(int64) bool { return false },
		{User: d.Store.Pseudonym("north", "user9")}: func(seq int64) bool { return seq == 9 },
		{Action: "act_00000000000000000000001025"}:  func(seq int64) bool { return seq == 1025 },
		{Since: gatetest.Start.Add(day)}:            func(seq int64) bool { return seq > 1100 && seq <= 1200 },
		{Until: gatetest.Start}:                     func(seq int64) bool { return seq > 1200 },
		{Decision: action.Block}:                    func(int64) bool { return false },
	} {
		var want []int64
		for seq := int64(3); seq <= 2300; seq++ {
			if matches(seq) {
				want = append(want, seq)
			}
		}
		forwards := d.find(operator, evidence.Query{Filter: filter, OldestFirst: true})
		backwards := d.find(operator, evidence.Query{Filter: filter})
		if slices.Reverse(backwards); !slices.Equal(forwards, want) || !slices.Equal(backwards, want) {
			t.Errorf("%+v: %d events forwards and %d backwards, want %d", filter, len(forwards), len(backwards), len(want))
		}
	}
	must(d.database().Exec(`UPDATE event_blocks SET sealed = (SELECT sealed FROM event_blocks WHERE block = 1)`))
	if found := d.find(operator, evidence.Query{Filter: evidence.Filter{User: "user9"}}); len(found) != 1 {
		t.Error("a summary that was swapped hid an event")
	}
}

func TestOnlyAuditorsReadAndOnlyTheirTenants(t *testing.T) {
	d := newDesk(t)
	d.fill(11)
	conv, ctx := d.Conversation("ana"), t.Context()
	id := d.close(conv, "t1")
	for _, secret := range []string{d.AppKey, conv.AgentToken, conv.UserToken, d.Approver("Lea", "leads")} {
		c := d.As(secret)
		_, search := d.log.Search(ctx, c, evidence.Query{})
		_, explain := d.log.Explain(ctx, c, id, "en")
		_, state := d.log.State(ctx, c)
		_, verify := d.log.Verify(ctx, c)
		for i, err := range []error{search, explain, state, verify, d.log.Export(ctx, c, evidence.Filter{}, evidence.CSV, io.Discard)} {
			if !errors.Is(err, gate.ErrForbidden) {
				t.Errorf("call %d as %s: %v", i, c.Party, err)
			}
		}
	}
	north := d.auditor("north")
	var export strings.Builder
	testkit.Check(t, d.log.Export(ctx, north, evidence.Filter{}, evidence.JSONLines, &export))
	if text := export.String(); strings.Count(text, "\n") != 3 || strings.Count(text, `"tenant":"north"`) != 3 {
		t.Errorf("the north's export:\n%s", text)
	}
	if found := d.find(north, evidence.Query{}); !slices.Equal(found, []int64{9, 6, 3}) {
		t.Errorf("the north's auditor found %v", found)
	}
	_, search := d.log.Search(ctx, north, evidence.Query{Filter: evidence.Filter{Tenant: "south"}})
	if _, explain := d.log.Explain(ctx, north, id, "en"); !errors.Is(explain, gate.ErrNotFound) || !errors.Is(search, gate.ErrForbidden) {
		t.Errorf("another tenant's action: %v; its events: %v", explain, search)
	}
}

func TestReadingIsRecordedWithoutTheUsersID(t *testing.T) {
	d := newDesk(t)
	auditor, filter := d.auditor(), evidence.Filter{User: "ana@example.org", Tool: "close"}
	before := d.head()
	must(d.log.Search(t.Context(), auditor, evidence.Query{Filter: filter}))
	testkit.Check(t, d.log.Export(t.Context(), auditor, filter, evidence.CSV, io.Discard))
	records := must(d.reader().Records(before, 10))
	for i, kind := range []audit.Kind{audit.LogRead, audit.LogExported} {
		ev, query := must(records[i].Event()), []string{"tool=close", "user=" + d.Store.Pseudonym("default", filter.User)}
		if ev.Kind != kind || ev.By.Name != "Auditor" || !slices.Equal(ev.Query, query) {
			t.Errorf("recorded: %s", records[i].Body)
		}
	}
}

func TestParseFilter(t *testing.T) {
	parse := func(name, value string) (evidence.Filter, error) {
		return evidence.ParseFilter(func(asked string) string { return map[string]string{name: value}[asked] }, gatetest.Start)
	}
	for text, want := range map[string]string{
		"2027-01-31": "2027-02-01T00:00:00Z", "2d": "2027-01-02T09:00:00Z", " 2027-01-31 10:30": "2027-01-31T10:30:00Z",
		"2027-01-31T10:00:00+01:00": "2027-01-31T09:00:00Z",
	} {
		if got := must(parse("until", text)).Until.UTC().Format(time.RFC3339); got != want {
			t.Errorf("until %s: %s, want %s", text, got, want)
		}
	}
	for name, value := range map[string]string{"since": "01/02/2027", "decision": "blocked", "status": "block", "action": "B1"} {
		if _, err := parse(name, value); err == nil || !strings.HasPrefix(err.Error(), name+" must") {
			t.Errorf("%s %s: %v", name, value, err)
		}
	}
}
