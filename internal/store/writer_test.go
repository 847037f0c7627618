package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

func waitingAction() *action.Action {
	return &action.Action{
		ID: action.NewID("act", time.Now()), Tenant: "default", User: "someone", Status: action.AwaitingConfirmation,
		Payload: &action.Payload{Target: "a-private-target"},
	}
}

func saving(a *action.Action) func(*store.Tx) error {
	return func(tx *store.Tx) error { return tx.Save(a, audit.Event{Kind: audit.Proposed, Action: a.ID}) }
}

// chainLength checks the whole log against its head.
func chainLength(t *testing.T, s *store.Store) int64 {
	t.Helper()
	records, err := s.Read(t.Context()).Records(0, 100_000)
	testkit.Check(t, err)
	var end audit.Head
	for _, rec := range records {
		if end = (audit.Head{Seq: end.Seq + 1, Hash: end.Hash.Link(rec.Body)}); end != (audit.Head{Seq: rec.Seq, Hash: rec.Hash}) {
			t.Fatalf("the chain breaks at event %d", rec.Seq)
		}
	}
	if head, err := s.Read(t.Context()).Head(); err != nil || head != end {
		t.Fatalf("the head is at %d (%v), and the log ends at %d", head.Seq, err, end.Seq)
	}
	return end.Seq
}

// behindItsBack opens a store's database as another program would.
func behindItsBack(t *testing.T, opts store.Options) *sql.DB {
	t.Helper()
	driver, source := "pgx", opts.Database
	if source == "" {
		driver, source = "sqlite", filepath.Join(opts.Dir, store.SQLiteFile)+"?_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, source)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// inOneBatch hands in the changes while the writer is busy, and returns their errors.
func inOneBatch(t *testing.T, s *store.Store, changes ...func(*store.Tx) error) []error {
	errs := make([]error, len(changes))
	var writers sync.WaitGroup
	_ = s.Write(func(*store.Tx) error {
		for i, change := range changes {
			writers.Go(func() { errs[i] = s.Write(change) })
			for s.Queued() <= i && t.Context().Err() == nil {
				time.Sleep(time.Millisecond)
			}
		}
		return nil
	})
	writers.Wait()
	return errs
}

func TestWritesThatWaitShareACommit(t *testing.T) {
	s := storetest.Open(t, storetest.Options(t))
	commits := map[*store.Tx]int{}
	var changes []func(*store.Tx) error
	for range 100 {
		changes = append(changes, func(tx *store.Tx) error { commits[tx]++; return saving(waitingAction())(tx) })
	}
	testkit.Check(t, errors.Join(inOneBatch(t, s, changes...)...))
	want := 1
	if storetest.OnPostgres() { // which takes fewer savepoints at a time
		want = 2
	}
	if n := chainLength(t, s); len(commits) != want || n != 100 {
		t.Errorf("%d events in %d commits; want 100 in %d", n, len(commits), want)
	}
}

func TestAFailingChangeIsUndoneAlone(t *testing.T) {
	s := storetest.Open(t, storetest.Options(t))
	before, undone, after := waitingAction(), waitingAction(), waitingAction()
	twin, refusal := *before, errors.New("second thoughts")
	errs := inOneBatch(t, s,
		saving(before),
		func(tx *store.Tx) error {
			return errors.Join(saving(undone)(tx), tx.SetStop(&store.Stop{}, audit.Event{Kind: audit.Stopped}), refusal)
		},
		saving(&twin), // the database itself refuses this one
		saving(after))
	if errs[0] != nil || !errors.Is(errs[1], refusal) || errs[2] == nil || errs[3] != nil || s.Failure() != nil {
		t.Fatalf("got %v, and the store says %v", errs, s.Failure())
	}
	if text := errs[2].Error(); strings.Count(text, twin.ID) != 1 || strings.Contains(text, "actions") {
		t.Errorf("the driver's words got out: %s", text)
	}
	r := s.Read(t.Context())
	stops, _ := r.Stops()
	if _, err := r.Action(undone.ID); !errors.Is(err, store.ErrNotFound) || len(stops) > 0 || chainLength(t, s) != 2 {
		t.Errorf("the failed change left something: %v, %d stops, %d events", err, len(stops), chainLength(t, s))
	}
}

func TestOnlyOneOfTwoNodesChangesAVersion(t *testing.T) {
	opts := storetest.Options(t)
	one, other := storetest.Open(t, opts), storetest.Open(t, opts)
	a := waitingAction()
	testkit.Check(t, one.Write(saving(a)))
	stale, err := other.Read(t.Context()).Action(a.ID)
	testkit.Check(t, err)
	testkit.Check(t, one.Write(saving(a))) // the status stays: only the version tells
	if err := other.Write(saving(stale)); !errors.Is(err, store.ErrChanged) || chainLength(t, one) != 2 {
		t.Errorf("saving an old version: %v, with %d events; want ErrChanged, 2", err, chainLength(t, one))
	}
}

func TestNodesWriteOneChain(t *testing.T) {
	opts := storetest.Options(t)
	nodes := []*store.Store{storetest.Open(t, opts), storetest.Open(t, opts), storetest.Open(t, opts)}
	var writers sync.WaitGroup
	for i := range 12 {
		writers.Go(func() {
			for range 10 {
				if err := nodes[i%3].Append(audit.Event{Kind: audit.Proposed, Tool: fmt.Sprint(i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if n := chainLength(t, nodes[0]); n != 120 {
		t.Errorf("%d events; want 120", n)
	}
}

func TestAChangeIsLostWithItsEventAndTheStoreRecovers(t *testing.T) {
	opts := storetest.Options(t)
	s, db := storetest.Open(t, opts), behindItsBack(t, opts)
	_, err := db.Exec(`ALTER TABLE events RENAME TO mislaid`)
	testkit.Check(t, err)
	a := waitingAction()
	for _, err := range inOneBatch(t, s, saving(a), func(*store.Tx) error { return nil }) {
		if !errors.Is(err, store.ErrUnavailable) || s.Failure() == nil {
			t.Errorf("got %v, and the store says %v; want ErrUnavailable for the whole batch", err, s.Failure())
		}
	}
	if _, err := s.Read(t.Context()).Action(a.ID); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the action was kept without its event: %v", err)
	}
	if s.Writable() == nil {
		t.Error("the store is taken for writable while its log is not")
	}
	_, err = db.Exec(`ALTER TABLE mislaid RENAME TO events`)
	testkit.Check(t, err)
	testkit.Check(t, s.Write(saving(waitingAction())))
	if s.Failure() != nil || chainLength(t, s) != 2 { // the recovery is an event too
		t.Errorf("after the repair: %v, with %d events", s.Failure(), chainLength(t, s))
	}
}

func TestAClosedStoreRefusesWrites(t *testing.T) {
	s := storetest.Open(t, storetest.Options(t))
	testkit.Check(t, s.Close())
	if err := s.Write(saving(waitingAction())); !errors.Is(err, store.ErrClosed) {
		t.Errorf("got %v; want ErrClosed", err)
	}
}
