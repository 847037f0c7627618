package evidence_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

// deskCatalog is a fictitious ticket desk. Every ticket is ana's, and closing one that starts with "lost" gets a 500.
const deskCatalog = `
version: 1
retention: {payloads: 30d, events: 100d}
backends:
  desk: {http: {url: "${DESK}", timeout: 60s}}
tools:
  show:
    {purpose: Show a ticket., effect: read, risk: low, data: personal, owner: desk, returns: [owner],
     input: {type: object, required: [id], properties: {id: {type: string}}},
     call: {backend: desk, method: GET, path: "/tickets/{id}"},
     rules: [{id: own, when: result.owner == user.id, then: allow}]}
  close:
    purpose: Close a ticket.
    effect: execute
    risk: low
    data: personal
    owner: desk
    public: true
    input: {type: object, required: [id], properties: {id: {type: string}, why: {type: string}}}
    target: args.id
    rules:
      - {id: locked, when: args.id == "locked", then: block}
      - {id: ask, when: '!args.id.startsWith("free")', then: confirm}
      - {id: free, when: args.id.startsWith("free"), then: allow, reason: It costs nothing.}
      - {id: large, when: args.id.startsWith("large"), then: approve, by: leads}
    summary: {what: Close, object: "{{ args.id }}", consequences: None., undo: Reopen it.}
    call: {backend: desk, method: POST, path: "/tickets/{id}/close"}
    returns: [owner]
`

var operator = auth.AsOperator()

type desk struct {
	*gatetest.World
	log     *evidence.Log
	effects atomic.Int64
}

func newDesk(t testing.TB) *desk {
	d := new(desk)
	d.World = gatetest.New(t, deskCatalog, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			d.effects.Add(1)
		}
		if strings.Contains(r.URL.Path, "/lost") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprint(w, `{"owner": "ana"}`)
	}))
	d.log = evidence.New(d.Store)
	return d
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (d *desk) propose(conv *gate.Ticket, ticket string) string {
	return d.Propose(conv, "close", `{"id": "`+ticket+`"}`).ID
}

// close proposes and confirms.
func (d *desk) close(conv *gate.Ticket, ticket string) string {
	return d.Confirm(conv, d.propose(conv, ticket)).ID
}

func (d *desk) reader() store.Reader { return d.Store.Read(d.T.Context()) }
func (d *desk) head() int64          { return must(d.reader().Head()).Seq }

// fill appends events like those of reads, until the log has n. The one numbered i is by the user "user" + i%5000.
func (d *desk) fill(n int64) {
	digest, long := d.Store.Pseudonym("", ""), d.Gate.Catalog().Digest
	for seq := d.head(); seq < n; {
		testkit.Check(d.T, d.Store.Write(func(tx *store.Tx) (err error) {
			for last := min(n, seq+5000); seq < last && err == nil; {
				seq++
				tenant := []string{"north", "south", `"east"`}[seq%3]
				err = tx.Append(audit.Event{
					Kind: audit.Proposed, Request: action.NewID("req", tx.Now), Tenant: tenant, Conversation: digest,
					User: d.Store.Pseudonym(tenant, fmt.Sprint("user", seq%5000)), Action: fmt.Sprintf("act_%026d", seq),
					Tool: fmt.Sprint("tool", seq/700), Effect: action.Read, Status: action.Succeeded, Decision: action.Allow,
					Rules: []string{"own"}, Catalog: long, Data: []string{"personal"}, Attempt: 1, By: audit.Actor{Party: "agent"},
				})
			}
			return err
		}))
	}
}

// database opens the data as someone with access to it would, past the store.
func (d *desk) database() *sql.DB {
	driver, source := "sqlite", filepath.Join(d.Options.Dir, store.SQLiteFile)
	if d.Options.Database != "" {
		driver, source = "pgx", d.Options.Database
	}
	db := must(sql.Open(driver, source))
	d.T.Cleanup(func() { _ = db.Close() })
	return db
}

func (d *desk) count(table string) (n int) {
	testkit.Check(d.T, d.database().QueryRow(`SELECT count(*) FROM `+table).Scan(&n))
	return n
}

func (d *desk) checkpoint() audit.Statement {
	return must(d.keys().Open(must(d.log.Checkpoint(d.T.Context())).Text))
}

func (d *desk) keys() audit.PublicKeys { return must(audit.ParsePublicKeys(d.log.PublicKeys())) }

func (d *desk) verify(outside ...audit.Statement) *evidence.Verdict {
	return must(d.log.Verify(d.T.Context(), operator, outside...))
}

func (d *desk) wantIntact(outside ...audit.Statement) audit.Report {
	d.T.Helper()
	v := d.verify(outside...)
	if !v.Intact {
		d.T.Fatalf("the log is not intact: %v", v.Fault)
	}
	return v.Report
}

func (d *desk) sweep() {
	d.T.Helper()
	testkit.Check(d.T, d.log.Sweep(d.T.Context(), d.Gate.Catalog()))
}

func (d *desk) auditor(tenants ...string) *auth.Caller {
	return d.As(d.Key(store.Principal{Name: "Auditor", Roles: []store.Role{store.Auditor}, Tenants: tenants}))
}
