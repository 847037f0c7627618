package evidence_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func (d *desk) hasPayload(id string) bool { return must(d.reader().Action(id)).Payload != nil }

func (d *desk) wantCounts(want map[string]int) {
	d.T.Helper()
	for table, n := range want {
		if got := d.count(table); got != n {
			d.T.Errorf("%s has %d rows, want %d", table, got, n)
		}
	}
}

func TestRetentionDeletesInTwoStagesAndSparesWhatIsUnfinished(t *testing.T) {
	d := newDesk(t)
	first := d.Conversation("ana")
	done := d.close(first, "t1")
	early := d.checkpoint()
	unknown := d.close(d.Conversation("ben"), "lost")
	cy := d.Conversation("cy")
	disputed := d.Must(d.Gate.Dispute(t.Context(), d.As(cy.UserToken), d.close(cy, "t2"), "Not this one.")).ID
	d.Load(deskCatalog + "\ntimezone: Europe/Paris")

	d.Clock.Advance(29 * day)
	d.sweep()
	d.wantCounts(map[string]int{"payloads": 3, "conversations": 3})

	d.Clock.Advance(3 * day)
	d.sweep()
	d.wantCounts(map[string]int{"payloads": 2, "conversations": 2, "actions": 3})
	if d.hasPayload(done) || d.Get(d.AppKey, done).Status != action.Succeeded || d.wantIntact().First != 1 {
		t.Error("after the short period, the payload alone should be gone")
	}

	d.Clock.Advance(200 * day)
	d.sweep()
	d.wantCounts(map[string]int{"payloads": 2, "conversations": 2, "actions": 2, "catalogs": 2})
	if r := d.wantIntact(early); r.First != d.Events(unknown)[0].Seq || r.Outlived != 1 {
		t.Errorf("the log should start with the unknown action: %+v", r)
	}

	d.Must(d.Gate.Resolve(t.Context(), operator, unknown, action.Failed, "Looked it up."))
	d.Must(d.Gate.CloseCase(t.Context(), d.As(d.Approver("Lea", "leads")), disputed, ""))
	d.Clock.Advance(101 * day)
	d.sweep()
	d.wantCounts(map[string]int{"payloads": 0, "conversations": 0, "actions": 0, "aliases": 0, "catalogs": 1})
	d.wantIntact(early)
}

func TestAnIdempotencyKeyReturnsItsActionAtAnyAge(t *testing.T) {
	d := newDesk(t)
	propose := func(conv *gate.Ticket) *gate.View {
		p := gate.Proposal{Tool: "close", Arguments: map[string]any{"id": "large1"}, IdempotencyKey: "k"}
		return d.Must(d.Gate.Propose(t.Context(), d.As(conv.AgentToken), p))
	}
	ana, lea := d.Conversation("ana"), d.Approver("Lea", "leads")
	original := d.Confirm(ana, propose(ana).ID).ID
	corrected := d.Must(d.Gate.Correct(t.Context(), d.As(lea), d.Seen(lea, original), map[string]any{"id": "t1"})).ID
	d.Confirm(ana, corrected)
	d.Clock.Advance(1000 * day)
	d.sweep()
	if v := propose(d.Conversation("ana")); v.ID != corrected || v.Status != action.Succeeded || d.effects.Load() != 1 {
		t.Errorf("%+v", v)
	}
}

func TestTheShortestRetentionStillReplays(t *testing.T) {
	d := newDesk(t)
	d.Load(strings.Replace(deskCatalog, "{payloads: 30d, events: 100d}", "{payloads: 1s, events: 1s}", 1))
	ana := d.Conversation("ana")
	id := d.propose(ana, "free")
	d.Clock.Advance(time.Minute)
	d.sweep()
	if len(d.Events(id)) != 0 || d.hasPayload(id) || d.propose(ana, "free") != id || d.effects.Load() != 1 {
		t.Errorf("events: %d, effects: %d", len(d.Events(id)), d.effects.Load())
	}
}

func TestATrimNeverSignsAwayAChange(t *testing.T) {
	for _, tamper := range []func(*desk){
		func(d *desk) { d.rewrite(5) },
		func(d *desk) { must(d.database().Exec(`UPDATE events SET at = 1 WHERE seq > 10`)) },
	} {
		d := newDesk(t)
		d.fill(10)
		d.Clock.Advance(101 * day)
		d.fill(20)
		d.checkpoint()
		tamper(d)
		if err := d.log.Sweep(t.Context(), d.Gate.Catalog()); !errors.As(err, new(*audit.Fault)) || d.count("events") != 20 {
			t.Errorf("the sweep: %v; events left: %d", err, d.count("events"))
		}
	}
}

func TestEraseRemovesOneUserAndSaysWhatItKept(t *testing.T) {
	d := newDesk(t)
	visitor, ana, ctx := d.Open(gate.Opening{}), d.Conversation("ana"), t.Context()
	anonymous := d.close(visitor, "t0")
	testkit.Check(t, d.Gate.NameUser(ctx, d.As(d.AppKey), visitor.ID, gate.User{ID: "ana"}))
	done, waiting, unknown := d.close(visitor, "t1"), d.close(visitor, "large"), d.close(ana, "lost")
	bens := d.close(d.Conversation("ben"), "t2")
	namesakes := d.close(d.Open(gate.Opening{Tenant: "north", User: &gate.User{ID: "ana"}}), "t3")

	if _, err := d.Gate.Erase(ctx, d.auditor(), "", "ana"); !errors.Is(err, gate.ErrForbidden) {
		t.Fatalf("an auditor erased: %v", err)
	}
	e := must(d.Gate.Erase(ctx, operator, "", "ana"))
	if e.Cancelled != 1 || e.Payloads != 3 || e.Conversations != 1 || !slices.Equal(e.Kept, []gate.Kept{{ID: unknown, Status: action.Unknown}}) {
		t.Errorf("%+v", e)
	}
	for id, want := range map[string]bool{anonymous: false, done: false, waiting: false, unknown: true, bens: true, namesakes: true} {
		if d.hasPayload(id) != want {
			t.Errorf("%s has its payload: %v", id, !want)
		}
	}
	if d.Get(d.AppKey, waiting).Status != action.Cancelled || !must(d.reader().Conversation(ana.ID)).Revoked {
		t.Error("what waited was not cancelled, or the kept conversation is live")
	}
	d.Must(d.Gate.Resolve(ctx, operator, unknown, action.Failed, "Looked it up."))
	if e := must(d.Gate.Erase(ctx, operator, "", "ana")); e.Payloads != 1 || e.Conversations != 1 || len(e.Kept) != 0 {
		t.Errorf("the second time: %+v", e)
	}
	if d.wantIntact(); len(d.Events(done)) != 4 {
		t.Error("erasure touched the log")
	}
}

func TestErasureFindsAnAnonymousPastAfterItsConversationIsDue(t *testing.T) {
	d := newDesk(t)
	visitor := d.Open(gate.Opening{})
	id := d.close(visitor, "lost")
	testkit.Check(t, d.Gate.NameUser(t.Context(), d.As(d.AppKey), visitor.ID, gate.User{ID: "ana"}))
	d.Clock.Advance(40 * day)
	d.Must(d.Gate.Resolve(t.Context(), operator, id, action.Failed, "Looked it up."))
	d.sweep()
	if must(d.Gate.Erase(t.Context(), operator, "", "ana")); d.hasPayload(id) {
		t.Error("the payload is still there")
	}
}

// sealed returns pieces of all the encrypted bytes that a query selects. A row can be split over several pages.
func (d *desk) sealed(query string) (pieces [][]byte) {
	rows := must(d.database().Query(query))
	defer rows.Close()
	for rows.Next() {
		var sealed []byte
		testkit.Check(d.T, rows.Scan(&sealed))
		pieces = append(pieces, sealed[8:24], sealed[len(sealed)/2:][:16], sealed[len(sealed)-16:])
	}
	return pieces
}

func (d *desk) inFiles(pieces [][]byte) (found int) {
	path := filepath.Join(d.Options.Dir, store.SQLiteFile)
	// Another process reads them: closing a file here would drop this one's locks on it.
	files := must(exec.Command(testkit.Program(d.T, "cat"), path, path+"-wal").Output())
	for _, piece := range pieces {
		if bytes.Contains(files, piece) {
			found++
		}
	}
	return found
}

func TestDeletedBytesLeaveTheFiles(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	if d.Options.Database != "" {
		t.Skip("PostgreSQL's files are its own")
	}
	// Rows of many sizes, which grow out of order, make SQLite move them from page to page.
	random := rand.New(rand.NewPCG(1, 2))
	var confirmations []func()
	for i := range 240 {
		conv := d.Conversation(fmt.Sprint("user", i%8))
		id := d.Propose(conv, "close", fmt.Sprintf(`{"id": "t%d", "why": %q}`, i, strings.Repeat("x", random.IntN(1<<random.IntN(12))))).ID
		confirmations = append(confirmations, func() { d.Confirm(conv, id) })
		if i%40 == 39 {
			for _, k := range random.Perm(len(confirmations)) {
				confirmations[k]()
			}
			confirmations = nil
		}
	}
	check := func(what, where string, remove func()) {
		pieces := d.sealed(`SELECT sealed FROM payloads JOIN actions ON id = action_id WHERE ` + where +
			` UNION ALL SELECT sealed FROM conversations WHERE ` + where)
		if found := d.inFiles(pieces); found == 0 || found < len(pieces)*9/10 {
			t.Fatalf("before %s, the search finds only %d of %d pieces", what, found, len(pieces))
		}
		if remove(); d.inFiles(pieces) > 0 {
			t.Errorf("after %s, %d of %d pieces are still in the files", what, d.inFiles(pieces), len(pieces))
		}
	}
	for i := range 7 {
		user := fmt.Sprint("user", i)
		check("erasure", "user_ref = '"+d.Store.Pseudonym("default", user)+"'", func() { must(d.Gate.Erase(t.Context(), operator, "", user)) })
	}
	d.Clock.Advance(32 * day)
	check("retention", "1 = 1", d.sweep)
}
