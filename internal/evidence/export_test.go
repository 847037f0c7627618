package evidence_test

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/testkit"
)

func (d *desk) export(f evidence.Filter, format evidence.Format) string {
	d.T.Helper()
	var out strings.Builder
	testkit.Check(d.T, d.log.Export(d.T.Context(), operator, f, format, &out))
	return out.String()
}

func (d *desk) verifyExport(text string) *evidence.Verdict {
	return must(evidence.VerifyExport(strings.NewReader(text), d.keys()))
}

func TestAWholeExportVerifiesWithThePublicKeysAlone(t *testing.T) {
	d := newDesk(t)
	d.fill(10)
	d.checkpoint()
	d.fill(20)
	text := d.export(evidence.Filter{}, evidence.JSONLines)
	for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"} {
		if v := d.verifyExport(saved); !v.Intact || v.Last != 21 || v.Unsigned != 0 {
			t.Errorf("%+v", v)
		}
	}
	lines := strings.SplitAfter(text, "\n") // events 1 to 10, a checkpoint, events 11 to 21, the end
	for want, edited := range map[audit.Fault][]string{
		fault(audit.Changed, 5, 0):       slices.Concat(lines[:4], []string{strings.Replace(lines[4], "allow", "block", 1)}, lines[5:]),
		fault(audit.Changed, 6, 0):       slices.Concat(lines[:5], []string{strings.Replace(lines[5], "\"}\n", `","x":"1"}`+"\n", 1)}, lines[6:]),
		fault(audit.Removed, 5, 5):       slices.Concat(lines[:4], lines[5:]),
		fault(audit.Removed, 21, 21):     slices.Concat(lines[:21], lines[22:]),
		fault(audit.Inserted, 6, 0):      slices.Concat(lines[:5], lines[4:]),
		fault(audit.Reordered, 5, 0):     slices.Concat(lines[:4], lines[5:6], lines[4:5], lines[6:]),
		fault(audit.Unfinished, 10, 0):   lines[:11],
		fault(audit.StartRemoved, 1, 10): lines[10:],
	} {
		wantFault(t, d.verifyExport(strings.Join(edited, "")), want)
	}
	wantFault(t, newDesk(t).verifyExport(text), fault(audit.BadSignature, 11, 0))
	if v := d.verifyExport(d.export(evidence.Filter{Tenant: "north"}, evidence.JSONLines)); v.Intact {
		t.Error("an export of one tenant passed for the whole log")
	}
	for _, other := range []string{"", d.export(evidence.Filter{}, evidence.CSV)} {
		if _, err := evidence.VerifyExport(strings.NewReader(other), d.keys()); !errors.Is(err, evidence.ErrNotAnExport) {
			t.Errorf("something else than an export: %v", err)
		}
	}
}

func TestNoCellBecomesAFormulaOrLosesDigits(t *testing.T) {
	d := newDesk(t)
	cells := map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-x": "'-x", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "＝1": "'＝1", "a;=1": "a;'=1",
		"007": "'007", "12e345": "'12e345", `Sé, "Norte"`: `Sé, "Norte"`, "north-2": "north-2",
	}
	for tenant := range cells {
		testkit.Check(t, d.Store.Append(audit.Event{Kind: audit.Stopped, Tenant: tenant}))
	}
	for tenant, want := range cells {
		text, marked := strings.CutPrefix(d.export(evidence.Filter{Tenant: tenant, Kind: audit.Stopped}, evidence.CSV), "\uFEFF")
		rows := must(csv.NewReader(strings.NewReader(text)).ReadAll())
		if len(rows) != 2 || rows[1][slices.Index(rows[0], "tenant")] != want || !marked || !strings.HasSuffix(text, "\r\n") {
			t.Errorf("the tenant %q: %q, want the cell %q", tenant, text, want)
		}
	}
}
