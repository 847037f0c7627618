package store_test

import (
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/clock"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestAStopStartsANewEpochOnEveryNode(t *testing.T) {
	opts := storetest.Options(t)
	one, other := storetest.Open(t, opts), storetest.Open(t, opts)
	epoch := func() *store.Epoch {
		e, err := other.Epoch(t.Context())
		testkit.Check(t, err)
		return e
	}
	first := epoch()
	testkit.Check(t, one.Write(saving(waitingAction())))
	if epoch() != first {
		t.Error("an ordinary write emptied what the node remembers")
	}
	testkit.Check(t, one.Write(func(tx *store.Tx) error {
		return tx.SetStop(&store.Stop{Tool: "refund"}, audit.Event{Kind: audit.Stopped})
	}))
	if stops := epoch().Stops; !stops.Hold("default", "refund") || stops.Hold("default", "tag") {
		t.Errorf("the other node sees %v", stops)
	}
	testkit.Check(t, one.Write(func(tx *store.Tx) error { return tx.LiftStop("", "refund", audit.Event{Kind: audit.Resumed}) }))
	if len(epoch().Stops) > 0 {
		t.Error("the other node still sees the stop")
	}
}

func TestWatchersHearOfChangesOnAnyNode(t *testing.T) {
	opts := storetest.Options(t)
	one, other := storetest.Open(t, opts), storetest.Open(t, opts)
	a := waitingAction()
	var signals []<-chan struct{}
	for _, node := range []*store.Store{one, other} {
		for _, subject := range []string{a.ID, a.User, store.Anything} {
			changed, stop := node.Watch(subject)
			defer stop()
			signals = append(signals, changed)
		}
	}
	unrelated, stop := other.Watch("someone else")
	defer stop()
	testkit.Check(t, one.Write(saving(a)))
	for i, changed := range signals {
		select {
		case <-changed:
		case <-time.After(time.Minute):
			t.Fatalf("watcher %d heard nothing", i)
		}
	}
	if len(unrelated) > 0 {
		t.Error("a watcher of another subject was woken")
	}
}

func TestOneNodeClaimsWhatIsDueUntilItsLeaseEnds(t *testing.T) {
	opts, now := storetest.Options(t), clock.At(time.Now())
	opts.Now = now.Now
	one, other := storetest.Open(t, opts), storetest.Open(t, opts)
	a := waitingAction()
	a.DueAt = now.Now()
	testkit.Check(t, one.Write(saving(a)))
	claims := func(s *store.Store) (ok bool) {
		testkit.Check(t, s.Write(func(tx *store.Tx) (err error) { ok, err = tx.Claim(a.ID, time.Second); return err }))
		return ok
	}
	first, second := claims(one), claims(other)
	now.Advance(time.Second)
	if third := claims(other); !first || second || !third {
		t.Errorf("claims: %v, %v, then %v; want true, false, then true", first, second, third)
	}
}

func TestNodesAreListedUntilTheyStopOrFallSilent(t *testing.T) {
	opts, now := storetest.Options(t), clock.At(time.Now())
	opts.Now = now.Now
	s := storetest.Open(t, opts)
	want := func(n int, differ bool) {
		t.Helper()
		if nodes, err := s.Read(t.Context()).Nodes(); err != nil || len(nodes) != n || nodes.Differ() != differ {
			t.Fatalf("got %v, %v; want %d nodes, differing: %v", nodes, err, n, differ)
		}
	}
	want(0, false)
	testkit.Check(t, s.Announce("a", "old"))
	testkit.Check(t, s.Announce("b", "old"))
	want(2, false)
	now.Advance(3 * store.Heartbeat)
	testkit.Check(t, s.Announce("b", "new"))
	want(2, true)
	now.Advance(3 * store.Heartbeat)
	want(1, false)
	testkit.Check(t, s.Withdraw("b"))
	want(0, false)
}
