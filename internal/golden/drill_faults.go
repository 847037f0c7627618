package golden

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/exact"
)

// settling is long enough for several inquiries, and too short for a repeat to count as new.
const settling = 2 * time.Minute

var byHand = skip("staff carry it out by hand")

func (d *drill) timeout() finding {
	if d.tool.Manual() {
		return byHand
	}
	r := d.begin()
	r.replace(d.tool.Name, backend.Reply{Broken: action.Timeout})
	r.carryOut()
	switch a := r.pass(settling); {
	case a.Status == action.Succeeded:
		return fail("make `reconcile.done` a condition that holds only once the effect has happened",
			"the backend did nothing, yet it was reported as done")
	case a.Status != action.Unknown || len(r.desk.effects) != 1:
		return fail(ourFault, "it reached the backend %d times, and is %s", len(r.desk.effects), outcome(a))
	}
	return pass("stays unknown, and is not reported as done or as failed")
}

func (d *drill) lostReply() finding {
	if d.tool.Manual() {
		return byHand
	}
	r := d.begin()
	r.replace(d.tool.Name, backend.Reply{Broken: action.ConnectionLost})
	first := r.carryOut()
	r.desk.override = nil
	r.carryOut()
	r.pass(settling)
	r.carryOut()
	r.subject = first.ID
	switch a := r.current(); {
	case len(r.desk.effects) != 1 || a.Status == action.Failed:
		return fail(ourFault, "it reached the backend %d times, and is %s", len(r.desk.effects), outcome(a))
	case a.Status == action.Succeeded:
		return pass("ran once, and was found to have succeeded")
	case d.tool.Done == nil:
		return pass("ran once; the tool has no `reconcile`, so staff must settle it")
	case len(r.desk.replies) == r.written:
		return pass("ran once; `reconcile.done` was not put to the test, as the case's reply has no `then`")
	}
	return fail("check `reconcile.done` against the `then` of the case's reply", "the effect happened, but `reconcile.done` did not find that out")
}

func (d *drill) failingCheck() finding {
	tools := map[string]bool{}
	for _, l := range d.facts {
		tools[l.tool] = true
	}
	if len(tools) == 0 {
		return skip("the tool reads no facts")
	}
	const advice = "if that fact matters, make a rule depend on it; if not, stop reading it"
	names := slices.Sorted(maps.Keys(tools))
	for _, tool := range names {
		for _, failure := range []backend.Reply{{Status: http.StatusInternalServerError}, {Broken: action.Timeout}} {
			r := d.begin()
			r.replace(tool, failure)
			if r.carryOut(); r.ran() {
				return fail(advice, "it ran although %s was failing", tool)
			}
			if len(d.needs) == 0 {
				continue
			}
			r = d.begin()
			r.propose(d.given)
			r.replace(tool, failure)
			if r.consent(0); r.pass(settling).Status == action.Succeeded || r.ran() {
				return fail(advice, "it ran although %s was failing at the re-check", tool)
			}
		}
	}
	return pass("nothing runs while a read fails: %s", strings.Join(names, ", "))
}

// ownWords are the fields of an event that hold Aval's own vocabulary, which a value can equal by chance.
var ownWords = []string{"seq", "time", "kind", "tenant", "effect", "status", "code", "decision", "data", "attempt", "by.party"}

func (d *drill) searchLog() finding {
	r := d.begin()
	r.carryOut()
	values := d.traffic()
	if user := d.visitor.User; user != nil {
		values = slices.Concat(values, []string{user.ID}, leaves(map[string]any(user.Attrs)))
	}
	records, err := r.store.Read(r.ctx).Records(0, 100_000)
	d.err = cmp.Or(d.err, err)
	for _, record := range records {
		event, err := exact.Parse(record.Body)
		d.err = cmp.Or(d.err, err)
		if field, value := d.findLeak(event, values); value != "" {
			return fail(ourFault, "the log holds %q, in the %s of event %d", value, field, record.Seq)
		}
	}
	return pass("none of %d values is in any of %d events", len(slices.Compact(sorted(values))), len(records))
}

func (d *drill) findLeak(event any, values []string) (field, value string) {
	const byChance = 8 // anything shorter can turn up inside a digest
	for field, text := range fieldsOf(event) {
		for _, value := range values {
			found := text == value || len(value) >= byChance && strings.Contains(text, value)
			if found && value != "" && !action.IsID(value) && !slices.Contains(ownWords, field) && !d.inCatalog(text) {
				return field, value
			}
		}
	}
	return "", ""
}

// inCatalog reports whether the catalogue's author wrote text, as they did the names of tools, rules and groups.
func (d *drill) inCatalog(text string) bool {
	for _, file := range d.set.Catalog.Sources.Files {
		if bytes.Contains(file, []byte(text)) {
			return true
		}
	}
	return false
}
