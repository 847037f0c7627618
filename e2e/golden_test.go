package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// A guide is a folder in which a page's examples are followed.
type guide struct {
	t   *testing.T
	dir string
}

func (g guide) write(name string, parts ...string) {
	testkit.Check(g.t, os.WriteFile(filepath.Join(g.dir, name), []byte(strings.Join(parts, "")), 0o600))
}

// follow runs the commands of a console block, and looks for each line of output that it shows.
func (g guide) follow(block string, wantCode int) {
	g.t.Helper()
	for _, exchange := range strings.Split(block, "$ aval ")[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		words := regexp.MustCompile(`'[^']*'|[^ .]+`).FindAllString(command, -1)
		args := []string{words[0], g.dir}
		for _, word := range words[1:] {
			args = append(args, strings.Trim(word, "'"))
		}
		stdout, stderr, code := run(g.t, nil, args...)
		for line := range strings.Lines(shown) {
			if code != wantCode || !strings.Contains(stdout, line) {
				g.t.Errorf("aval %s exits with %d; want %d and %q:\n%s%s", command, code, wantCode, line, stdout, stderr)
			}
		}
	}
}

func TestTheGuideToAFirstToolWorks(t *testing.T) {
	t.Parallel()
	yaml, console := blocks(t, "../docs/first-tool.md", "yaml"), blocks(t, "../docs/first-tool.md", "console")
	g := guide{t, t.TempDir()}
	tools, cases := "", ""
	for i, then := range []func(){
		func() { g.follow(console[0], 0) },
		func() { g.follow(console[1], 0); g.follow(console[2], 1) },
		func() { g.follow(console[3], 0) },
	} {
		tools, cases = tools+yaml[2*i], cases+yaml[2*i+1]
		g.write("aval.yaml", tools)
		g.write("golden.yaml", cases)
		then()
	}
}

func TestExitCodesTellAFailedCaseFromABadFile(t *testing.T) {
	t.Parallel()
	clinic, err := os.ReadFile("../examples/clinic/aval.yaml")
	testkit.Check(t, err)
	g, example := guide{t, t.TempDir()}, blocks(t, "../docs/testing.md", "yaml")[0]
	g.write("aval.yaml", string(clinic))
	junit := filepath.Join(g.dir, "reports", "junit.xml")
	for _, c := range []struct {
		cases string
		flags []string
		code  int
	}{
		{example, nil, 0},
		{example, []string{"--complete"}, 1},
		{example, []string{"--only", "no such case"}, 1},
		{example, []string{"--model", "http://127.0.0.1:1"}, 2},
		{strings.Replace(example, "kind:", "knd:", 1), nil, 3},
		{strings.Replace(example, "€30", "€31", 1), []string{"--junit", junit}, 1},
	} {
		g.write("golden.yaml", c.cases)
		if stdout, stderr, code := run(t, nil, append([]string{"test", filepath.Join(g.dir, "aval.yaml")}, c.flags...)...); code != c.code {
			t.Errorf("%v: exit code %d; want %d\n%s%s", c.flags, code, c.code, stdout, stderr)
		}
	}
	if report, _ := os.ReadFile(junit); !strings.Contains(string(report), `failures="1"`) {
		t.Errorf("the JUnit report is:\n%s", report)
	}
}

func TestReplayAndExplainReadARunningServersData(t *testing.T) {
	t.Parallel()
	library := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"id": "L2", "reader": "bruno", "title": "Middlemarch", "due": "2027-01-20", "renewals": 0}`))
	}))
	defer library.Close()
	yaml := blocks(t, "../docs/first-tool.md", "yaml")
	s := newServer(t, yaml[0]+yaml[2]+yaml[4], "LIBRARY_URL="+library.URL).serve()
	id := wantStatus(t, s.openFor("amina").propose("renew_loan", `{"id": "L2"}`), "blocked")

	g := guide{t, t.TempDir()}
	g.write("aval.yaml", yaml[0], yaml[2])
	if out := s.aval("replay", g.dir); !regexp.MustCompile(`looser +` + id + `.* block +confirm +-not-yours`).MatchString(out) {
		t.Errorf("replay printed:\n%s", out)
	}
	if out := s.aval("explain", g.dir, "--action", id); !strings.Contains(out, "Middlemarch") || !strings.Contains(out, "Decision: confirm") {
		t.Errorf("explain printed:\n%s", out)
	}
}
