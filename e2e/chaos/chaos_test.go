//go:build unix

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestShortRun(t *testing.T) {
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			if engine == "postgres" && postgresPrograms() == "" {
				testkit.Missing(t, "PostgreSQL's initdb")
			}
			r, err := run(t.Context(), settings{engine: engine, actions: 400, kills: 6, clients: 16, progress: t.Output()})
			testkit.Check(t, err)
			r.print(t.Output())
			testkit.Check(t, r.verdict())
		})
	}
}

func TestLedgerCatchesBrokenPromises(t *testing.T) {
	s := newShop()
	const small, large = `{"amount":5,"order":"a"}`, `{"amount":500,"order":"b"}`
	s.noteConsent("twice", small, false)
	s.carryOut("twice", false, []byte(small))
	s.carryOut("twice", false, []byte(small))
	s.noteConsent("unapproved", large, false)
	s.carryOut("unapproved", false, []byte(large))
	h := &history{
		latest:     map[string]audit.Event{"twice": {Status: action.Failed}},
		dispatched: map[string]time.Time{"twice": {}},
	}
	var r report
	r.compare(h, s.effects())
	want := []string{"effects repeated: 1", "effects without consent: 1", "effects without a record: 1", "outcomes misreported: 1"}
	if err := r.verdict(); err == nil || err.Error() != strings.Join(want, "\n") {
		t.Errorf("got %v; want %v", err, want)
	}
}
