package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/mcpwire"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

func TestStdioAsksOnAPageWhoseSecretStaysWithTheBrowser(t *testing.T) {
	d, asked := newLaptop(t), new(output)
	page := browsertest.New(t)
	for _, revision := range mcpwire.Revisions {
		d.put("opened", "")
		opts, args := ticking(asked), append([]string{"--page"}, journalServer...)
		if revision == mcpwire.LastHandshake {
			opts, args = nil, journalServer
		}
		l, said := d.connect(revision, opts, args...), make(chan string, 1)
		go func() { said <- l.say("write", revision) }()
		d.await("opened", ".html\n")
		file := strings.TrimSpace(d.read("opened"))
		lead, err := os.ReadFile(file)
		testkit.Check(t, err)
		link := regexp.MustCompile(`http://127\.0\.0\.1:\d+/actions/(\w+)/open#([^"]+)`).FindStringSubmatch(string(lead))
		mustHave(t, l.use("aval_status", map[string]any{"id": link[1]}), "in their browser", "status: pending")
		if strings.Contains(d.read("journal"), revision) {
			t.Fatal("it ran before the answer")
		}

		page.Go("file://" + file)
		page.Until(`document.querySelector("button.go:enabled")`)
		page.Follow("button.go")
		page.Shows(l.folder())
		confirm := `document.querySelector("aval-card").shadowRoot?.querySelector("[data-verb=confirm][aria-disabled=false]")`
		page.Until(confirm)
		browsertest.Eval[bool](page, confirm+`.click(), true`)
		result := <-said
		if strings.Contains(result, "status: pending") { // the browser was slower than a call may be
			result = l.use("aval_status", map[string]any{"id": link[1], "wait": 50})
		}
		mustHave(t, result, "write did "+revision, "image/png")

		page.Go("about:blank")
		testkit.Check(t, l.Close())
		log, _, _ := run(t, nil, "audit", "list", "--json", "--data", l.folder()+"/data")
		if strings.Contains(l.wire.String()+l.stderr.String()+log+d.read("opened"), link[2]) {
			t.Error("the secret got out")
		}
		if _, err := os.Stat(file); err == nil || asked.String() != "" {
			t.Errorf("the file is left, or a form was shown: %v %s", err, asked)
		}
	}
}

func TestStdioSaysWhenThePersonCannotBeAsked(t *testing.T) {
	d := newLaptop(t)
	d.put("browser", "#!/bin/sh\necho \"$1\" > "+d.dir+"/opened; echo \"$1\"; echo \"$1\" >&2; exit 1\n")
	l := d.connect(mcpwire.Stateless, nil, append([]string{"--plain-links"}, journalServer...)...)
	mustHave(t, l.say("write", "this"), "could not be asked")
	testkit.Check(t, l.Close())
	_, secret, _ := strings.Cut(strings.TrimSpace(d.read("opened")), "/open#")
	if strings.Contains(l.wire.String()+l.stderr.String(), secret) || strings.Contains(d.read("journal"), "write") {
		t.Errorf("the secret %q got out, or the tool ran", secret)
	}
}
