package evidence_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/testkit"
)

const day = 24 * time.Hour

func wantFault(t testing.TB, v *evidence.Verdict, want audit.Fault) {
	t.Helper()
	if v.Intact || *v.Fault != want {
		t.Errorf("intact: %v, fault: %v; want: %v", v.Intact, v.Fault, &want)
	}
}

func fault(kind audit.FaultKind, seq, through int64) audit.Fault {
	return audit.Fault{Kind: kind, Seq: seq, Through: through}
}

func TestVerifyNamesTheFirstFault(t *testing.T) {
	const makeRoom = `UPDATE events SET seq = -seq - 1 WHERE seq >= 7; UPDATE events SET seq = -seq WHERE seq < 0; UPDATE head SET seq = 21;`
	for statements, want := range map[string]audit.Fault{
		`UPDATE events SET body = replace(body, 'allow', 'block') WHERE seq IN (7, 12)`: fault(audit.Changed, 7, 0),
		`UPDATE events SET body = replace(body, 'allow', 'block') WHERE seq = 20`:       fault(audit.Changed, 20, 0),
		`UPDATE events SET body = replace(body, '"seq":7', '"seq":9') WHERE seq = 7`:    fault(audit.Changed, 7, 0),
		`UPDATE events SET body = 'rubbish' WHERE seq = 7`:                              fault(audit.Changed, 7, 0),
		`UPDATE events SET hash = (SELECT hash FROM head) WHERE seq = 7`:                fault(audit.Changed, 7, 0),

		`DELETE FROM events WHERE seq IN (7, 8)`: fault(audit.Removed, 7, 8),
		`DELETE FROM events WHERE seq < 4`:       fault(audit.StartRemoved, 1, 3),
		`DELETE FROM events WHERE seq > 17`:      fault(audit.CutOff, 18, 20),
		`DELETE FROM events`:                     fault(audit.CutOff, 1, 20),

		`UPDATE events SET at = at + 1 WHERE seq = 7`:      fault(audit.Misfiled, 7, 0),
		`UPDATE events SET action_id = NULL WHERE seq = 7`: fault(audit.Misfiled, 7, 0),
		`UPDATE events SET action_id = 'a' WHERE seq = 1`:  fault(audit.Misfiled, 1, 0),

		`UPDATE head SET hash = (SELECT hash FROM events WHERE seq = 3)`:            fault(audit.WrongHead, 20, 0),
		`UPDATE head SET seq = 19, hash = (SELECT hash FROM events WHERE seq = 19)`: fault(audit.WrongHead, 19, 0),
		`UPDATE checkpoints SET note = replace(note, '2027', '2026')`:               fault(audit.BadSignature, 11, 0),

		`INSERT INTO events SELECT 0, at, action_id, body, hash FROM events WHERE seq = 5`:                                   fault(audit.Inserted, 0, 0),
		makeRoom + `INSERT INTO events SELECT 7, at, action_id, body, hash FROM events WHERE seq = 5`:                        fault(audit.Inserted, 7, 0),
		makeRoom + `INSERT INTO events SELECT 7, at, action_id, replace(body, 'own', 'any'), hash FROM events WHERE seq = 8`: fault(audit.Inserted, 7, 0),

		`UPDATE events SET seq = -seq WHERE seq IN (7, 9); UPDATE events SET seq = 16 + seq WHERE seq < 0`: fault(audit.Reordered, 7, 0),
		`DELETE FROM events WHERE seq < 4; UPDATE trimmed SET seq = 3`:                                     fault(audit.BadSignature, 1, 0),
		// A checkpoint is signed too, but does not say that anything was trimmed.
		`DELETE FROM events WHERE seq <= 10; UPDATE trimmed SET seq = 10, note = (SELECT note FROM checkpoints)`: fault(audit.StartRemoved, 1, 10),
	} {
		t.Run(want.Error(), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			d.fill(10)
			d.checkpoint()
			d.fill(20)
			if r := d.wantIntact(); r.Signed != 10 || r.Unsigned != 10 {
				t.Fatalf("before: %+v", r)
			}
			must(d.database().Exec(statements))
			wantFault(t, d.verify(), want)
		})
	}
}

// rewrite changes one event and recomputes the chain, as anyone who can write to the database could.
func (d *desk) rewrite(seq int64) {
	db := d.database()
	var hash audit.Hash
	for _, rec := range must(d.reader().Records(0, 1000)) {
		if rec.Seq == seq {
			rec.Body = bytes.Replace(rec.Body, []byte("allow"), []byte("block"), 1)
		}
		hash = hash.Link(rec.Body)
		must(db.Exec(`UPDATE events SET body = $2, hash = $3 WHERE seq = $1`, rec.Seq, string(rec.Body), hash[:]))
	}
	must(db.Exec(`UPDATE head SET hash = $1`, hash[:]))
}

func TestARecomputedChainShowsAgainstCheckpoints(t *testing.T) {
	d := newDesk(t)
	d.fill(5)
	early := d.checkpoint()
	d.fill(10)
	late := d.checkpoint()
	d.rewrite(7)
	wantFault(t, d.verify(), fault(audit.Rewritten, 1, 10))

	must(d.database().Exec(`DELETE FROM checkpoints`))
	if r := d.wantIntact(); r.Unsigned != 10 {
		t.Errorf("with no checkpoint left: %+v", r)
	}
	wantFault(t, d.verify(late, early), fault(audit.Rewritten, 6, 10))
	if _, err := d.log.Checkpoint(t.Context()); !errors.As(err, new(*audit.Fault)) {
		t.Errorf("a running server signed the recomputed chain: %v", err)
	}
}

func TestACheckpointFromOutsideShowsACutOffTail(t *testing.T) {
	d := newDesk(t)
	folder, file := t.TempDir(), filepath.Join(t.TempDir(), "checkpoints")
	for _, n := range []int64{10, 20, 20} {
		d.fill(n)
		note := must(d.log.Checkpoint(t.Context()))
		testkit.Check(t, errors.Join(evidence.WriteCheckpoint(folder, note), evidence.WriteCheckpoint(file, note)))
	}
	saved := "\uFEFF" + strings.ReplaceAll(string(must(os.ReadFile(file))), "\n", "\r\n")
	testkit.Check(t, os.WriteFile(file, []byte(strings.TrimSpace(saved)), 0o600))
	outside := must(evidence.ReadCheckpoints(d.keys(), folder, file))
	if r := d.wantIntact(outside...); r.Matched != 5 {
		t.Errorf("%d checkpoints matched, want 2 from the folder and 3 from the file", r.Matched)
	}
	if _, err := evidence.ReadCheckpoints(newDesk(t).keys(), file); !errors.Is(err, audit.ErrUnsigned) {
		t.Errorf("another log's checkpoints: %v", err)
	}
	must(d.database().Exec(`DELETE FROM checkpoints; DELETE FROM events WHERE seq > 15;
		UPDATE head SET seq = 15, hash = (SELECT hash FROM events WHERE seq = 15)`))
	d.wantIntact()
	wantFault(t, d.verify(outside...), fault(audit.CutOff, 16, 20))
}

func TestVerifyAndExportAreRightWhileTheLogGrowsAndIsTrimmed(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var work sync.WaitGroup
	defer work.Wait()
	done := make(chan struct{})
	work.Go(func() {
		defer close(done)
		for range 6 {
			d.fill(d.head() + 800)
			d.Clock.Advance(30 * day)
			if err := d.log.Sweep(t.Context(), d.Gate.Catalog()); err != nil {
				t.Error(err)
			}
		}
	})
	for working := true; working; {
		select {
		case <-done:
			working = false
		default:
		}
		r := d.wantIntact()
		if v := d.verifyExport(d.export(evidence.Filter{}, evidence.JSONLines)); !v.Intact {
			t.Fatalf("the export is not intact: %v", v.Fault)
		}
		if !working && r.First < 2400 {
			t.Errorf("too little was trimmed: %+v", r)
		}
	}
}
