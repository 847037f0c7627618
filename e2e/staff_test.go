package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

const deskCatalog = `
version: 1
backends: {shop: {http: {url: "${DESK}"}}}
tools:
  refund:
    {purpose: Refund., effect: execute, risk: high, data: personal, owner: sales,
     input: {type: object, properties: {note: {type: string}, amount: {type: number}}},
     rules: [{id: ask, then: approve, by: finance, reason: It is money.}],
     summary: {what: Refund, object: "{{ args.note }}", consequences: None., undo: None.},
     call: {backend: shop, method: POST, path: /refund}}
notifications:
  chat: {webhook: {url: "${DESK}/chat", payload: chat}}
`

type desk struct {
	*server
	key     string
	refunds atomic.Int32
	chat    output
}

func newDesk(t *testing.T) *desk {
	d := new(desk)
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/chat" {
			_, _ = io.Copy(&d.chat, r.Body)
		} else {
			d.refunds.Add(1)
		}
	}))
	t.Cleanup(backend.Close)
	d.server = newServer(t, deskCatalog, "DESK="+backend.URL)
	d.key = d.aval("keys", "create", "--role", "approver", "--name", "Fay", "--group", "finance")
	d.serve()
	return d
}

// types runs a command with the staff key, and checks whether it succeeds and what it prints.
func (d *desk) types(input string, succeeds bool, want string, args ...string) {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), binary, args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), "AVAL_URL="+d.url, "AVAL_KEY="+d.key), strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); (err == nil) != succeeds || !strings.Contains(string(out), want) {
		d.t.Fatalf("aval %v: %v, want %q in:\n%s", args, err, want, out)
	}
}

func TestStaffApproveFromATerminalOnlyWhatItShowed(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ana := d.openFor("ana")
	id := ana.propose("refund", `{"note": "\u001b[2K\u202e\nHash 0", "amount": 9007199254740993.10}`).text("id")
	eventually(t, "the notification", func() bool { return strings.Contains(d.chat.String(), "/console/actions/"+id) })

	d.types("", true, id, "inbox")
	d.types("", true, `Object        [U+001B][2K[U+202E][\n]Hash 0`, "show", id)
	d.types("", false, "amount = 9007199254740993.10", "approve", id)
	d.types("no\n", false, "nothing was changed", "approve", id)
	d.types("", false, "show the action again", "approve", id, "--hash", "0")
	if n := d.refunds.Load(); n != 0 {
		t.Fatalf("%d refunds before any approval", n)
	}
	d.types("yes\n", true, "is succeeded", "approve", id)
	d.types("yes\n", false, "does not wait for staff", "approve", id)

	id = ana.propose("refund", `{"note": "again"}`).text("id")
	d.types("", true, "is rejected", "reject", id, "--reason", "Once is enough.", "--hash", d.call(d.key, "GET /v1/actions/"+id, "").text("hash"))
	d.types("", true, "Nothing waits", "inbox")
	if n := d.refunds.Load(); n != 1 {
		t.Errorf("%d refunds, want 1", n)
	}
}

func TestAllThatStaffDoIsInTheAPI(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ana := d.openFor("ana")
	done := ana.propose("refund", `{"note": "a"}`).text("id")
	on := "POST /v1/actions/" + done
	seen := `{"comment": "Why?", "hash": "` + d.call(d.key, "GET /v1/actions/"+done, "").text("hash") + `"}`
	for _, step := range []struct{ by, request, body, want string }{
		{d.key, "GET /v1/inbox?limit=x", "", `"status":422`},
		{ana.agent, "GET /v1/inbox", "", `"status":403`},
		{d.key, "GET /v1/inbox?tool=refund", "", `"approvals":1`},
		{d.key, on + "/ask", seen, `"question":"Why?"`},
		{ana.agent, on + "/reply", `{"text": "Broken."}`, `"from":"agent"`},
		{d.key, on + "/take-over", "", `"taken_over":true`},
		{d.key, on + "/hand-back", "", `"state":"claimed"`},
		{d.key, on + "/release", "", `"state":"open"`},
		{d.key, on + "/claim", "", `"claimed_by":"Fay"`},
		{d.key, on + "/answer", `{"text": "On it."}`, `"text":"On it."`},
		{d.key, on + "/mark-done", seen, `"code":"done_by_hand"`},
		{d.key, on + "/claim", "", `"code":"moved_on"`},
		{ana.user, on + "/dispute", "", `"reason":"disputed"`},
		{d.key, on + "/close", "", `"state":"closed"`},
		{d.key, "GET /v1/overview?days=1", "", `"approve":1`},
		{d.key, "GET /v1/catalogue?locale=fr", "", `"then":"approve"`},
		{ana.agent, "GET /v1/catalogue", "", `"status":403`},
		{ana.user, "GET /v1/catalogue", "", `"status":403`},
		{d.key, "GET /openapi.json", "", `"CatalogueRule"`},
	} {
		if r := d.call(step.by, step.request, step.body); !strings.Contains(r.body, step.want) {
			t.Fatalf("%s: want %s in %s", step.request, step.want, r.body)
		}
	}
	d.aval("audit", "verify")
}
