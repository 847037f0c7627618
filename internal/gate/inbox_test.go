package gate_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

// wantQueue pages through a queue, two at a time, and ends the test unless it holds and counts exactly these.
func (s *shop) wantQueue(key string, f gate.InboxFilter, want ...string) {
	s.T.Helper()
	var got []string
	for f.Limit = 2; ; {
		page, err := s.Gate.Inbox(s.T.Context(), s.As(key), f)
		testkit.Check(s.T, err)
		for _, v := range page.Items {
			got = append(got, v.ID)
		}
		if f.After = page.Next; f.After == "" {
			if !slices.Equal(got, want) || page.Counts[page.Queue] != len(want) {
				s.T.Fatalf("%s holds %v and counts %d, want %v", page.Queue, got, page.Counts[page.Queue], want)
			}
			return
		}
	}
}

func TestTheInboxHoldsWhatWaitsForMeMostUrgentFirst(t *testing.T) {
	s := newShop(t)
	ana, north := s.Conversation("ana"), s.Open(gate.Opening{Tenant: "north", User: &gate.User{ID: "ana"}})
	first := s.forStaff(ana, "a1", 200)
	s.Pass(time.Minute)
	second := s.forStaff(north, "a2", 200)
	s.Pass(time.Minute)
	urgent := s.forStaff(ana, "a3", 2000) // for two groups, with an hour to answer
	s.refund(ana, "200")                  // not confirmed yet

	fay, dan, both := s.Approver("Fay", "finance"), s.Approver("Dan", "director"), s.Approver("Bo", "finance", "director")
	local := s.Key(store.Principal{Name: "Lou", Roles: []store.Role{store.Approver}, Groups: []string{"finance"}, Tenants: []string{"north", "south"}})
	admin := s.Key(store.Principal{Name: "Ada", Roles: []store.Role{store.Administrator}})
	for _, key := range []string{fay, both, admin} {
		s.wantQueue(key, gate.InboxFilter{}, urgent, first, second)
	}
	s.wantQueue(dan, gate.InboxFilter{}, urgent)
	s.wantQueue(local, gate.InboxFilter{}, second)
	s.wantQueue(fay, gate.InboxFilter{Tenant: "default", Tool: "refund"}, urgent, first)
	s.wantQueue(fay, gate.InboxFilter{Tool: "tag"})
	s.wantQueue(s.Approver("Sam", "sales"), gate.InboxFilter{})

	s.Approve(dan, urgent)
	s.wantQueue(s.Approver("Dee", "director"), gate.InboxFilter{}) // that group has done its part
	s.Approve(fay, first)
	s.wantQueue(fay, gate.InboxFilter{}, second, urgent) // finance has four hours
	s.Clock.Advance(4*time.Hour - time.Minute)           // with no Step
	s.wantQueue(fay, gate.InboxFilter{}, urgent)

	auditor := s.Key(store.Principal{Name: "Aud", Roles: []store.Role{store.Auditor}})
	for _, key := range []string{local, auditor, s.AppKey, ana.AgentToken, ana.UserToken} {
		if _, err := s.Gate.Inbox(t.Context(), s.As(key), gate.InboxFilter{Tenant: "default"}); !errors.Is(err, gate.ErrForbidden) {
			t.Errorf("%s: %v", s.As(key).Party, err)
		}
	}
	for _, bad := range []gate.InboxFilter{{Queue: "all"}, {After: "7"}, {Limit: 201}, {Tool: "a\x00"}} {
		if _, err := s.Gate.Inbox(t.Context(), s.As(fay), bad); reflect.TypeOf(err) != reflect.TypeFor[*gate.InputError]() {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}

func TestDraftsAndUnknownOutcomesAreListedUntilSeenTo(t *testing.T) {
	s := newShop(t)
	ana, sam := s.Conversation("ana"), s.Approver("Sam", "sales")
	s.answerEffects(http.StatusBadGateway)
	unknown := s.want(s.Confirm(ana, s.refund(ana, "5")), action.Unknown).ID
	s.wantQueue(sam, gate.InboxFilter{Queue: action.Unknowns}, unknown)
	s.Must(s.Gate.Resolve(t.Context(), s.As(sam), unknown, action.Failed, "The bank has no record."))
	s.wantQueue(sam, gate.InboxFilter{Queue: action.Unknowns})

	drafts := gate.InboxFilter{Queue: action.Drafts}
	older := s.Propose(ana, "write_reply", `{"text": "a"}`).ID
	s.Pass(time.Second)
	newer := s.Propose(ana, "write_reply", `{"text": "b"}`).ID
	s.wantQueue(sam, drafts, newer, older)
	s.want(s.Must(s.Gate.Dismiss(t.Context(), s.As(sam), newer)), action.Drafted)
	s.wantQueue(sam, drafts, older)
	_, err := s.Gate.Erase(t.Context(), s.As(s.Key(store.Principal{Name: "Ada", Roles: []store.Role{store.Administrator}})), "", "ana")
	testkit.Check(t, err)
	s.wantQueue(sam, drafts)
}

func TestTheOverviewCountsEachEventOnceOnAnyNode(t *testing.T) {
	s := newShop(t)
	ana, fay := s.Conversation("ana"), s.Approver("Fay", "finance")
	s.Propose(ana, "get_order", `{"id": "o1"}`)
	s.Propose(ana, "get_order", `{"id": "a1"}`)
	s.Propose(ana, "get_order", `{"id": "o2"}`)
	s.Pass(20 * time.Hour)
	id := s.refund(ana, "200")
	s.Pass(2 * time.Minute)
	s.Confirm(ana, id)
	s.Pass(40 * time.Minute)
	s.ask(fay, id, "Why?")
	s.Pass(40 * time.Minute)
	s.Approve(fay, id)
	s.Propose(s.Open(gate.Opening{Tenant: "north"}), "export", `{}`)

	var nodes sync.WaitGroup
	for _, node := range []*gatetest.World{s.World, s.Node(shopCatalog), s.Node(shopCatalog)} {
		nodes.Go(func() { _, _ = node.Store.CountEvents(t.Context()) })
	}
	nodes.Wait()
	o, err := s.Gate.Overview(t.Context(), s.As(fay), gate.OverviewFilter{Days: 3})
	testkit.Check(t, err)
	got := fmt.Sprint(o.Periods[0].Total, o.Periods[1].Decisions, o.Periods[2].Decisions, o.Rules, o.Tools, o.UserWaits[2], o.StaffWaits[5])
	const want = "0 map[allow:2 block:1] map[approve:1 invalid:1] [{get_order own 2} {refund ask 1} {refund large 1}] " +
		"[{ 1 1} {get_order 3 1} {refund 1 0}] {300 1} {14400 1}"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	local := s.Key(store.Principal{Name: "Lou", Roles: []store.Role{store.Auditor}, Tenants: []string{"north"}})
	if o, err = s.Gate.Overview(t.Context(), s.As(local), gate.OverviewFilter{Days: 1}); err != nil || len(o.Tools) != 1 || o.Periods[23].Total != 1 {
		t.Errorf("for one tenant: %+v, %v", o, err)
	}
	if _, err := s.Gate.Overview(t.Context(), s.As(s.AppKey), gate.OverviewFilter{}); !errors.Is(err, gate.ErrForbidden) {
		t.Errorf("for the app: %v", err)
	}
}

func BenchmarkInbox(b *testing.B) {
	for _, waiting := range []int{10, 10_000} {
		b.Run(fmt.Sprint(waiting), func(b *testing.B) {
			s := &shop{total: "80.00", state: "paid"}
			s.World = gatetest.New(b, shopCatalog, s)
			first, err := s.Store.Read(b.Context()).Action(s.forStaff(s.Conversation("ana"), "o1", 200))
			testkit.Check(b, err)
			for range waiting / 10 {
				testkit.Check(b, s.Store.Write(func(tx *store.Tx) (err error) {
					for range 10 {
						a := *first
						a.ID, a.Version, a.Listed = action.NewID("act", tx.Now), 0, nil
						err = errors.Join(err, tx.Save(&a, audit.Event{Kind: audit.Proposed}))
					}
					return err
				}))
			}
			fay := s.As(s.Approver("Fay", "finance"))
			for b.Loop() {
				_, err := s.Gate.Inbox(b.Context(), fay, gate.InboxFilter{Limit: 10})
				testkit.Check(b, err)
			}
		})
	}
}

// BenchmarkOverview spreads a million reads of twenty tools over thirty days.
func BenchmarkOverview(b *testing.B) {
	w := gatetest.New(b, shopCatalog, nil)
	for range 1000 {
		w.Clock.Advance(30 * 24 * time.Hour / 1000)
		testkit.Check(b, w.Store.Write(func(tx *store.Tx) (err error) {
			for i := range 1000 {
				err = errors.Join(err, tx.Append(audit.Event{
					Kind: audit.Proposed, Tenant: "default", Tool: fmt.Sprint("tool", i%20), Action: action.NewID("act", tx.Now),
					Status: action.Succeeded, Decision: action.Allow, Rules: []string{"own"},
				}))
			}
			return err
		}))
	}
	start := time.Now()
	for more := true; more; {
		var err error
		more, err = w.Store.CountEvents(b.Context())
		testkit.Check(b, err)
	}
	counting, fay := time.Since(start), w.As(w.Approver("Fay", "finance"))
	for b.Loop() {
		_, err := w.Gate.Overview(b.Context(), fay, gate.OverviewFilter{Days: 30})
		testkit.Check(b, err)
	}
	b.ReportMetric(counting.Seconds(), "µs/event-counted")
}
