package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/testkit"
)

// runPage runs the shell examples of a page on the server's data, in a folder of their own.
func (s *server) runPage(page string, env ...string) string {
	s.t.Helper()
	script := exec.Command("bash", "-ec", "aval() { '"+binary+"' \"$@\"; }\n"+strings.Join(blocks(s.t.(*testing.T), page, "sh"), ""))
	script.Dir, script.Env = s.t.TempDir(), append(append(os.Environ(), "AVAL_DATA="+s.dir), env...)
	if len(s.data) > 2 {
		script.Env = append(script.Env, "AVAL_DATABASE="+s.data[3])
	}
	out, err := script.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", page, err, out)
	}
	return string(out)
}

func wantPrinted(t *testing.T, out string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			t.Errorf("%q is not in:\n%s", part, out)
		}
	}
}

func (c *clinicSite) cancelBooking() string {
	ines := c.openFor("ines")
	return wantStatus(c.t, ines.confirm(ines.propose("cancel_booking", `{"id": "B1"}`).text("id")), "succeeded")
}

func TestTheAuditPageWorks(t *testing.T) {
	c := startClinic(t, "60s")
	out := c.runPage("../docs/audit.md", "ID="+c.cancelBooking())
	wantPrinted(t, out, "It was executed", "Yes. Confirmed by the user", "Checkpoints from outside that match: 1", "Events after it: 0")
}

func TestTheBackupPageWorks(t *testing.T) {
	c := startClinic(t, "60s")
	if len(c.data) > 2 {
		t.Skip("PostgreSQL is backed up with its own tools")
	}
	c.cancelBooking()
	open := wantStatus(t, c.openFor("ines").propose("cancel_booking", `{"id": "B2"}`), "awaiting_confirmation")
	wantPrinted(t, c.runPage("../docs/backup.md"), open, "The stop switch is on", "New keys", "Payloads deleted: 2")
	testkit.Check(t, filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); path != c.dir && info != nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestTheLogThroughTheAPI(t *testing.T) {
	c := startClinic(t, "60s")
	id, auditor := c.cancelBooking(), c.aval("keys", "create", "--role", "auditor", "--name", "Rui")
	for request, want := range map[string]string{
		"GET /v1/audit/events?user=ines&status=succeeded": id,
		"GET /v1/audit/events?since=yesterday":            "since must be like",
		"GET /v1/audit/actions/" + id + "?locale=fr":      "Elle a été exécutée",
		"GET /v1/audit/chain":                             `"unsigned"`,
		"POST /v1/audit/verify":                           `"intact":true`,
		"GET /v1/audit/export?format=csv&action=" + id:    "dispatched,default," + id,
		"GET /v1/audit/export?format=xlsx":                "format must be",
	} {
		wantPrinted(t, c.call(auditor, request, "").body, want)
		if r := c.call(c.appKey, request, ""); r.code < http.StatusBadRequest || strings.Contains(r.body, id) {
			t.Errorf("%s as the app: %s", request, r.body)
		}
	}
	administrator := c.aval("keys", "create", "--role", "administrator", "--name", "Eva")
	wantPrinted(t, c.call(administrator, "POST /v1/erase", `{"user": "ines"}`).body, `"payloads":1`)
	wantPrinted(t, c.call("", "GET /openapi.json", "").body, "/v1/audit/export", "AuditStory")
}

func TestAServerSignsAtShutdownAndKeepsARestoreOut(t *testing.T) {
	c, outside := startClinic(t, "60s"), t.TempDir()
	c.stop(syscall.SIGTERM)
	c.flags = []string{"--checkpoints", outside}
	c.serve()
	c.cancelBooking()
	if _, stderr, code := run(t, nil, append([]string{"restored"}, c.data...)...); code == 0 || !strings.Contains(stderr, "a server is running") {
		t.Errorf("restored, beside a server: exit %d, %s", code, stderr)
	}
	c.stop(syscall.SIGTERM)
	wantPrinted(t, c.aval("audit", "verify", "--checkpoint", outside), "Events after it: 0", "Checkpoints from outside that match")
	wantPrinted(t, c.aval("restored"), "Conversations revoked: 1")
}

func TestNoGrantIsRefusedWhileKeysRotate(t *testing.T) {
	c := startClinic(t, "60s")
	ines, signedBy := c.openFor("ines"), make(chan string, 1000)
	c.breakWith(func(w http.ResponseWriter, r *http.Request) {
		header, _, _ := strings.Cut(r.Header.Get("Aval-Grant"), ".") // which names the key
		signedBy <- header
		c.backend.ServeHTTP(w, r)
	})
	read := func() string {
		wantStatus(t, ines.propose("get_booking", `{"id": "B1"}`), "succeeded")
		return <-signedBy
	}
	first := read()
	c.aval("keys", "rotate", "--after", "3s")
	eventually(t, "a grant under the new key", func() bool {
		time.Sleep(100 * time.Millisecond) // to stay within the limit on a user's reads
		return read() != first
	})
	c.cancelBooking()
	c.stop(syscall.SIGTERM)
	wantPrinted(t, c.aval("audit", "verify"), "Events after it: 0")
}

func TestAServerAppliesRetention(t *testing.T) {
	c := startClinic(t, "60s")
	text, err := os.ReadFile(c.config)
	testkit.Check(t, err)
	c.stop(syscall.SIGTERM)
	testkit.Check(t, os.WriteFile(c.config, append(text, "\nretention: {payloads: 1s, events: 1s}\n"...), 0o600))
	c.serve()
	id := c.cancelBooking()
	eventually(t, "the action's events to be trimmed", func() bool { return c.aval("audit", "list", "--json", "--action", id) == "" })
	wantPrinted(t, c.aval("audit", "verify"), "Retention removed events 1 to")
	if r := c.call(c.appKey, "GET /v1/actions/"+id, ""); r.text("status") != "succeeded" || strings.Contains(r.body, "B1") {
		t.Errorf("the action: %s", r.body)
	}
}
