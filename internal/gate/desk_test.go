package gate_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/mail/mailtest"
	"github.com/aval-gateway/aval/internal/testkit"
)

const deskCatalog = `
version: 1
timezone: Europe/Paris
backends:
  sheets: {sources: {folder: %q, validated_by: heads, review_every: 30d}}
  post: {mail: {delivery: %s, from: desk@town.example, host: 127.0.0.1, port: %d}}
tools:
  search: &tool {purpose: p, effect: read, risk: low, data: public, owner: o, call: {backend: sheets, do: search}, rules: [{id: ok, then: allow}]}
  read: {<<: *tool, call: {backend: sheets, do: read}}
  read_any: {<<: *tool, call: {backend: sheets, do: read, unvalidated: true}}
  search_any: {<<: *tool, call: {backend: sheets, do: search, unvalidated: true}}
  draft: {<<: *tool, effect: prepare, call: {backend: sheets, do: draft}}
  send: &send
    <<: *tool
    effect: execute
    call: {backend: post}
    rules: [{id: check, then: approve, by: desk}]
    summary: {what: Send, object: "{{ draft.subject }}", consequences: c, undo: u}
  send_unchecked: {<<: *send, rules: [{id: trust, then: allow, reason: r}]}
`

// A desk is a gate with a folder of sheets, all validated, and a mail server.
type desk struct {
	*gatetest.World
	folder, catalog string
	inbox           *mailtest.Inbox
	head, clerk     string
	ines            *gate.Ticket
}

const saturday = "---\nhours.saturday: 9:00-12:00\nattachments: [map.pdf]\n---\n# Hours\n\nOpen on Saturdays from 9am to noon.\n"

func newDesk(t testing.TB, delivery string) *desk {
	d := &desk{folder: t.TempDir(), inbox: mailtest.Start(t, mail.NoTLS)}
	d.catalog = fmt.Sprintf(deskCatalog, d.folder, delivery, d.inbox.Server.Port)
	d.World = gatetest.New(t, d.catalog, http.NotFoundHandler())
	d.head, d.clerk, d.ines = d.Approver("Head", "heads"), d.Approver("Clerk", "desk"), d.Conversation("ines")
	d.write("map.pdf", "the map")
	d.add("hours.md", saturday)
	d.add("passport.md", "---\nrequires: {appointment: [passport]}\n---\nBring a photo and 86 €.")
	return d
}

func (d *desk) write(name, text string) {
	testkit.Check(d.T, os.WriteFile(filepath.Join(d.folder, name), []byte(text), 0o600))
}

func (d *desk) sheets(key string) *gate.Sheets {
	sheets, err := d.Gate.Sheets(d.As(key), "sheets")
	testkit.Check(d.T, err)
	return sheets
}

func (d *desk) version(name string) gate.SheetVersion {
	entry, err := d.sheets(d.head).Get(d.T.Context(), name)
	testkit.Check(d.T, err)
	return gate.SheetVersion{Sheet: name, Digest: entry.Digest}
}

// add writes a sheet and validates it.
func (d *desk) add(name, text string) {
	d.write(name, text)
	testkit.Check(d.T, d.sheets(d.head).Validate(d.T.Context(), "", d.version(name)))
}

func (d *desk) read(name string) *gate.View {
	return d.Propose(d.ines, "read", fmt.Sprintf(`{"sheet": %q}`, name))
}

func (d *desk) finds(query string) string {
	return string(d.Propose(d.ines, "search", fmt.Sprintf(`{"query": %q}`, query)).Result)
}

// draft reads the hours, and writes a reply that cites them.
func (d *desk) draft() *gate.View {
	d.read("hours.md")
	return d.want(d.Propose(d.ines, "draft", `{"to": "Inês <ines@home.example>", "subject": "Hours", "body": "From 9h to 12h.",
		"sources": [{"sheet": "hours.md", "quote": "from 9am to noon"}], "attachments": ["map.pdf"]}`), action.Drafted, "")
}

func (d *desk) send(tool, draft string) *gate.View {
	return d.Propose(d.ines, tool, fmt.Sprintf(`{"draft": %q}`, draft))
}

func (d *desk) want(v *gate.View, status action.Status, code action.Code) *gate.View {
	d.T.Helper()
	if v.Status != status || v.Code != code {
		d.T.Fatalf("got %s (%s): %s; want %s (%s)", v.Status, v.Code, v.Message, status, code)
	}
	return v
}

func (d *desk) wantMail(count int) {
	d.T.Helper()
	if got := len(d.inbox.Messages()); got != count {
		d.T.Fatalf("%d messages were sent; want %d", got, count)
	}
}

func (d *desk) wantIn(text string, parts ...string) {
	d.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.T.Errorf("%q is not in %s", part, text)
		}
	}
}
