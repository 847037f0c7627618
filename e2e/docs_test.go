package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// blocks returns the fenced blocks of one language in a page.
func blocks(t *testing.T, page, language string) (found []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	testkit.Check(t, err)
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	return found
}

func pages(t *testing.T) []string {
	top, _ := filepath.Glob("../*.md")
	manual, _ := filepath.Glob("../docs/*.md")
	if len(manual) == 0 {
		t.Fatal("there are no pages")
	}
	return append(top, manual...)
}

func TestEveryWholeCatalogueInTheDocsLoads(t *testing.T) {
	t.Parallel()
	for _, page := range pages(t) {
		for _, block := range blocks(t, page, "yaml") {
			if !strings.Contains("\n"+block, "\nversion: 1\n") {
				continue
			}
			path := filepath.Join(t.TempDir(), "aval.yaml")
			testkit.Check(t, os.WriteFile(path, []byte(block), 0o600))
			if _, stderr, code := run(t, nil, "check", path); code != 0 {
				t.Errorf("%s:\n%s", page, stderr)
			}
		}
	}
}

func TestTheAPIGuideWorks(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "curl")
	testkit.Program(t, "jq")
	demo := start(t, nil, "demo", "--listen", "127.0.0.1:0")
	script := exec.Command("bash", "-ec", blocks(t, "../docs/api.md", "sh")[0])
	script.Env = append(os.Environ(), "AVAL="+demo.prints(`Serving on (\S+)`), "APP_KEY="+demo.prints(`APP_KEY=(\w+)`))
	out, err := script.CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)cancel_booking.*Cancel your appointment.*\nsucceeded\nDone\.`).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestTheReadmeProtectsABackend(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "curl")
	testkit.Program(t, "jq")
	var requests output
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(&requests, r.Method, r.URL)
		_, _ = fmt.Fprint(w, `{"id": "A1", "customer": "ana", "status": "paid", "total": 19.90}`)
	}))
	defer shop.Close()
	s := newServer(t, blocks(t, "../README.md", "yaml")[0], "SHOP_URL="+shop.URL).serve()
	script := exec.Command("bash", "-ec", blocks(t, "../README.md", "sh")[0])
	script.Env = append(os.Environ(), "AVAL="+s.url, "APP_KEY="+s.appKey)
	out, err := script.CombinedOutput()
	if err != nil || !regexp.MustCompile(`(?s)"paid".*€19\.90 will be refunded.*"succeeded"`).Match(out) {
		t.Errorf("%v:\n%s", err, out)
	}
	if strings.Count(requests.String(), "POST /orders/A1/cancel") != 1 {
		t.Errorf("the shop got:\n%s", requests.String())
	}
}

func TestTheQuickStartsWork(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"../docs/quickstart.fr.md", "../docs/quickstart.pt.md"} {
		script := exec.Command("bash", "-ec", blocks(t, page, "sh")[0])
		script.Dir, script.Env = t.TempDir(), append(os.Environ(), "PATH="+filepath.Dir(binary))
		if out, err := script.CombinedOutput(); err != nil || !strings.Contains(string(out), " 0 failed") {
			t.Errorf("%s: %v:\n%s", page, err, out)
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\pL\pN #\n_-]`)
	for _, page := range pages(t) {
		text, _ := os.ReadFile(page)
		prose := regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(string(text), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			path := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			target, _ := os.ReadFile(path)
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if _, err := os.Stat(path); err != nil || match[2] != "" && !strings.Contains(headings, "#-"+match[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
