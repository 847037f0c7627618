package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

func TestTheCardsGuideLeadsToAConfirmation(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "curl")
	testkit.Program(t, "jq")
	demo := start(t, nil, "demo", "--listen", "127.0.0.1:0")
	address, key := demo.prints(`Serving on (\S+)`), demo.prints(`APP_KEY=(\w+)`)
	script := exec.Command("bash", "-ec", blocks(t, "../docs/card.md", "sh")[0])
	script.Env = append(os.Environ(), "AVAL="+address, "APP_KEY="+key)
	link, err := script.Output()
	testkit.Check(t, err)

	page := browsertest.New(t)
	page.Go(strings.TrimSpace(string(link)))
	page.Follow("button")
	const find = `document.querySelector("aval-card").shadowRoot.querySelector`
	page.Until(find + `("[data-verb=confirm][aria-disabled=false]")`)
	browsertest.Eval[bool](page, find+`("[data-verb=confirm]").click(), true`)
	page.Until(find + `("[data-status=awaiting_approval]")`)

	// A stream that is open at shutdown is closed properly, and not cut off.
	req, _ := http.NewRequest(http.MethodGet, address+"/v1/events", nil)
	req.Header.Set("Authorization", "Bearer "+key)
	stream, err := http.DefaultClient.Do(req)
	testkit.Check(t, err)
	defer stream.Body.Close()
	demo.stop(syscall.SIGTERM)
	if events, err := io.ReadAll(stream.Body); err != nil || !strings.Contains(string(events), "awaiting_approval") {
		t.Errorf("%v:\n%s", err, events)
	}
}
