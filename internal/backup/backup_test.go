package backup_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backup"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

// bankCatalog is a fictitious bank. Its tool is idempotent, which alone would let Aval send it again.
const bankCatalog = `
version: 1
backends:
  bank: {http: {url: "${BANK}", timeout: 60s}}
tools:
  bill:
    {purpose: Show a bill., effect: read, risk: low, data: personal, owner: bank, returns: all,
     input: {type: object, required: [id], properties: {id: {type: string}}},
     call: {backend: bank, method: GET, path: "/{id}"}, rules: [{id: any, then: allow}]}
  pay:
    {purpose: Pay a bill., effect: execute, risk: high, data: personal, owner: bank, idempotent: true,
     input: {type: object, required: [id], properties: {id: {type: string}}}, rules: [{id: ask, then: confirm}],
     summary: {what: Pay, object: "{{ args.id }}", consequences: None., undo: None.},
     call: {backend: bank, method: POST, path: "/{id}"}, reconcile: {done: 'read("bill", {"id": args.id}).paid'}}
`

var operator = auth.AsOperator()

// A bank counts the calls for each bill. That of the bill "lost" gets a 500, and never shows as paid.
type bank struct {
	*gatetest.World
	mu    sync.Mutex
	calls map[string]int
}

func newBank(t *testing.T) *bank {
	t.Parallel()
	b := &bank{calls: map[string]int{}}
	b.World = gatetest.New(t, bankCatalog, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		bill := r.URL.Path[1:]
		if r.Method == http.MethodPost {
			if b.calls[bill]++; bill == "lost" {
				w.WriteHeader(http.StatusInternalServerError)
			}
		}
		_, _ = fmt.Fprintf(w, `{"paid": %v}`, b.calls[bill] > 0 && bill != "lost")
	}))
	return b
}

func (b *bank) backUp() backup.Source {
	if b.Options.Database != "" {
		b.T.Skip("PostgreSQL is backed up with its own tools")
	}
	dir := b.T.TempDir()
	from := backup.Source{Backup: filepath.Join(dir, "backup"), Keys: filepath.Join(dir, "keys")}
	testkit.Check(b.T, backup.Write(b.T.Context(), b.Store, operator, b.Options.Dir, from.Backup))
	testkit.Check(b.T, backup.CopyKeys(b.Store, b.Options.Dir, from.Keys))
	return from
}

// openActions leaves one action waiting, one approved but stopped, and one unknown.
func (b *bank) openActions(conv *gate.Ticket) (waiting, approved, unknown string) {
	propose := func(bill string) string { return b.Propose(conv, "pay", `{"id": "`+bill+`"}`).ID }
	waiting, approved, unknown = propose("waiting"), propose("approved"), b.Confirm(conv, propose("lost")).ID
	testkit.Check(b.T, b.Gate.Suspend(b.T.Context(), operator, store.Stop{}))
	b.Confirm(conv, approved)
	testkit.Check(b.T, b.Gate.Resume(b.T.Context(), operator, "", ""))
	return waiting, approved, unknown
}

// wantSafe checks restored data, then lifts the stop switch and lets time pass.
func (b *bank) wantSafe(w *gatetest.World, conv *gate.Ticket, after map[string]action.Status) {
	t, ctx := b.T, b.T.Context()
	for id := range after {
		if v := w.Get(w.AppKey, id); v.Status != action.Unknown || v.Code != action.Restored {
			t.Errorf("an open action is %s (%s)", v.Status, v.Code)
		}
	}
	if _, err := auth.Authenticate(ctx, w.Store, conv.UserToken); !errors.Is(err, auth.ErrCredential) {
		t.Errorf("the user's token: %v", err)
	}
	fresh := w.Conversation("ana")
	if v := w.Propose(fresh, "pay", `{"id": "new"}`); v.Code != action.Stopped {
		t.Errorf("the stop switch is off: %s", v.Status)
	}
	before := fmt.Sprint(b.calls)
	testkit.Check(t, w.Gate.Resume(ctx, operator, "", ""))
	for _, pause := range []time.Duration{2 * time.Second, time.Minute, time.Hour} {
		w.Pass(pause)
	}
	for id, want := range after {
		story, err := evidence.New(w.Store).Explain(ctx, operator, id, "en")
		if testkit.Check(t, err); story.Status != want || !story.Partial {
			t.Errorf("want %s: %+v", want, story)
		}
	}
	if v := w.Propose(fresh, "pay", `{"id": "lost"}`); v.Status != action.Unknown || fmt.Sprint(b.calls) != before {
		t.Errorf("proposed again: %s; the bank had %s, and now has %v", v.Status, before, b.calls)
	}
	if v, err := evidence.New(w.Store).Verify(ctx, operator); err != nil || !v.Intact {
		t.Errorf("the log: %+v, %v", v, err)
	}
}

func TestARestoreRunsNothingAgain(t *testing.T) {
	b := newBank(t)
	conv := b.Conversation("ana")
	waiting, approved, unknown := b.openActions(conv)
	from := b.backUp()
	if b.Pass(0); b.Get(b.AppKey, approved).Status != action.Succeeded {
		t.Fatal("the approved action did not run after the backup")
	}
	restored := *b.World
	restored.Options.Dir = filepath.Join(t.TempDir(), "data")
	_, err := backup.Restore(t.Context(), operator, from, restored.Options.Dir, b.Clock.Now)
	testkit.Check(t, err)
	b.wantSafe(restored.Node(bankCatalog), conv,
		map[string]action.Status{waiting: action.Unknown, approved: action.Succeeded, unknown: action.Unknown})
}

func TestRestoredSendsNothingOnEitherEngine(t *testing.T) {
	b := newBank(t)
	conv := b.Conversation("ana")
	waiting, approved, unknown := b.openActions(conv)
	for range 2 {
		_, err := b.Gate.Restored(t.Context(), operator)
		testkit.Check(t, err)
	}
	b.wantSafe(b.World, conv, map[string]action.Status{waiting: action.Unknown, approved: action.Unknown, unknown: action.Unknown})
}

func TestRestoreRefusesAndLeavesNoData(t *testing.T) {
	b := newBank(t)
	good := b.backUp()
	whole, err := os.ReadFile(good.Backup)
	testkit.Check(t, err)
	file := func(data []byte) string {
		path := filepath.Join(t.TempDir(), "file")
		testkit.Check(t, os.WriteFile(path, data, 0o600))
		return path
	}
	flipped := append([]byte(nil), whole...)
	flipped[len(flipped)/2] ^= 0x10
	other := t.TempDir()
	_, err = keyring.Create(other)
	testkit.Check(t, err)

	testkit.Check(t, b.Store.RotateKeys(b.Clock.Now(), operator.Event(t.Context(), "keys_rotated")))
	rotated := b.backUp()
	db, err := sql.Open("sqlite", filepath.Join(b.Options.Dir, store.SQLiteFile))
	testkit.Check(t, err)
	_, err = db.Exec(`DELETE FROM events WHERE seq = 2`)
	testkit.Check(t, errors.Join(err, db.Close()))
	broken := b.backUp()

	for from, want := range map[backup.Source]string{
		{Backup: file(whole[:len(whole)-3]), Keys: good.Keys}: "damaged or cut short",
		{Backup: file(flipped), Keys: good.Keys}:              "damaged or cut short",
		{Backup: good.Keys, Keys: good.Backup}:                "not a file that `aval backup` wrote",
		{Backup: good.Backup}:                                 "does not hold the keyring",
		{Backup: good.Backup, Keys: good.Backup}:              "not a keyring",
		{Backup: good.Backup, Keys: other}:                    "belongs to another database",
		{Backup: rotated.Backup, Keys: good.Keys}:             "lacks a key",
		broken: "event 2 was removed",
	} {
		dir := t.TempDir()
		if _, err := backup.Restore(t.Context(), operator, from, dir, b.Clock.Now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want: %s", err, want)
		}
		if left, _ := os.ReadDir(dir); len(left) > 1 {
			t.Errorf("after %q the directory has more than its lock: %v", want, left)
		}
	}
	if _, err := backup.Restore(t.Context(), operator, good, b.Options.Dir, b.Clock.Now); err == nil || !strings.Contains(err.Error(), "has data") {
		t.Errorf("onto data: %v", err)
	}
	if _, err := backup.Restore(t.Context(), operator, good, other, b.Clock.Now); err == nil || !strings.Contains(err.Error(), "has keys") {
		t.Errorf("onto another keyring: %v", err)
	}
	if backup.Write(t.Context(), b.Store, operator, b.Options.Dir, good.Backup) == nil || backup.CopyKeys(b.Store, b.Options.Dir, good.Backup) == nil {
		t.Error("a backup was overwritten")
	}
	testkit.Check(t, backup.CopyKeys(b.Store, b.Options.Dir, good.Keys)) // an earlier copy is brought up to date
	broken.BrokenLog = true
	_, err = backup.Restore(t.Context(), operator, broken, t.TempDir(), b.Clock.Now)
	testkit.Check(t, err)
}

func TestRestoredWaitsForEveryServerToStop(t *testing.T) {
	t.Parallel()
	serving := storetest.Options(t)
	alone := serving
	serving.Serving, alone.Alone = true, true
	server := storetest.Open(t, serving)
	if _, err := store.Open(t.Context(), alone); !errors.Is(err, store.ErrServed) {
		t.Fatalf("beside a server: %v", err)
	}
	testkit.Check(t, server.Close())
	storetest.Open(t, alone)
}
