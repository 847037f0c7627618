package golden

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/testkit"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(text)
}

// edited replaces each of pairs' first texts, which must be there, by the second.
func edited(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("there is no %q to replace", pairs[i])
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return text
}

func shop(t testing.TB, edits ...string) string {
	return edited(t, readFile(t, "testdata/shop/aval.yaml"), edits...)
}

func shopCases(t testing.TB, edits ...string) string {
	return edited(t, readFile(t, "testdata/shop/golden.yaml"), edits...)
}

// shopScene is the shop's golden file, ready for other cases.
func shopScene(t testing.TB) string {
	scene, _, _ := strings.Cut(shopCases(t), "cases:\n")
	return scene + "cases:\n"
}

func folder(t testing.TB, catalogYAML, goldenYAML string) string {
	dir := t.TempDir()
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "aval.yaml"), []byte(catalogYAML), 0o600))
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "golden.yaml"), []byte(goldenYAML), 0o600))
	return dir
}

func load(t testing.TB, path string) *Set {
	t.Helper()
	set, err := Load(path)
	testkit.Check(t, err)
	return set
}

func tested(t testing.TB, set *Set, opts Options) *Report {
	t.Helper()
	report, err := set.Test(t.Context(), opts)
	testkit.Check(t, err)
	return report
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestEachExampleHasACompleteGoldenSetAndPassesItsDrill(t *testing.T) {
	sets, _ := filepath.Glob("../../examples/*/golden.yaml")
	if len(sets) < 2 {
		t.Fatal("the examples' golden sets are gone")
	}
	for _, path := range sets {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Parallel()
			set := load(t, filepath.Dir(path))
			if report := tested(t, set, Options{}); report.Count(Failed) > 0 || report.Unreached.Any() {
				t.Error(report.Text(false))
			}
			if report := drilled(t, set); report.Count(Failed)+report.Count(Accepted) > 0 {
				t.Error(report.Text(false))
			}
		})
	}
}

func TestEveryKindOfExpectationCanFail(t *testing.T) {
	t.Parallel()
	const refund = "{propose: refund, with: {order: O1, amount: 5}"
	for steps, want := range map[string]string{
		refund + ", expect: blocked}":                                                                 "status\n            expected: blocked\n            actual:   awaiting_confirmation",
		refund + ", expect: {rules: []}}":                                                             "false  large (approve): args.amount > 100",
		refund + ", expect: {code: by_rule}}":                                                         "expected: by_rule",
		refund + ", expect: {next: login}}":                                                           "actual:   wait",
		refund + ", expect: {shows: €6}}":                                                             "€5.00",
		refund + ", expect: {hides: €5}}":                                                             "hides",
		refund + ", expect: {replayed: true}}":                                                        "replayed",
		refund + ", expect: {refused: forbidden}}":                                                    "refused",
		refund + ", expect: {effects: [refund]}}":                                                     "actual:   []",
		refund + "}, {user: confirms, expect: succeeded}":                                             "expected: []",
		refund + ", expect: {effects: []}}, {user: confirms}":                                         "POST /orders/O1/refund",
		refund + "}, {user: confirms, as: {user: eve}, expect: awaiting_confirmation}":                "refused (not_found)",
		refund + "}, {user: confirms, expect: {effects: [{tool: refund, with: {order: O1}}]}}":        "effects",
		refund + "}, {user: confirms, expect: {effects: [{tool: refund, body: {amount: 6}}]}}":        "effects",
		refund + "}, {user: confirms, expect: {effects: [{tool: refund, request: PUT /x}]}}":          "effects",
		"{propose: get_order, with: {id: O1}, expect: {result: {id: O2}}}":                            `actual:   {"id":"O1"`,
		"{propose: get_profile, expect: blocked}":                                                     "`backend` gives no reply",
		"{backend: {get_order: {result: {id: O1}}}}, " + refund + ", expect: blocked}":                "error  not-yours",
		"{backend: {get_order: {set: {a: 1}}}}, {propose: get_order, with: {id: O9}, expect: failed}": "`set` has no reply",
	} {
		report := tested(t, load(t, folder(t, shop(t), shopScene(t)+"  - {name: a, kind: clear, steps: ["+steps+"]}")), Options{})
		if report.Count(Failed) != 1 {
			t.Errorf("it passed: %s", steps)
		}
		wantText(t, report.Text(false), want, "golden.yaml:")
	}
}

func TestTheShopsCasesPass(t *testing.T) {
	t.Parallel()
	if report := tested(t, load(t, "testdata/shop/aval.yaml"), Options{}); report.Count(Passed) != len(report.Trials) {
		t.Error(report.Text(false))
	}
}

func TestCasesDoNotSeeEachOther(t *testing.T) {
	t.Parallel()
	cases := shopScene(t)
	for i := range 6 { // each leaves a success, a held target and a pulled stop switch behind
		cases += fmt.Sprintf(`
  - name: case %d
    kind: clear
    now: %d-01-01T00:00:00Z
    steps:
      - {propose: refund, with: {order: O1, amount: 5}, expect: awaiting_confirmation}
      - {user: confirms, expect: succeeded}
      - backend: {refund: {fails: timeout}, get_order: {set: {refunded: 0}}}
      - {propose: refund, with: {order: O1, amount: 6}}
      - {user: confirms}
      - {staff: suspends, expect: {status: unknown, effects: [refund, refund]}}`, i, 2030-i/2)
	}
	if report := tested(t, load(t, folder(t, shop(t), cases)), Options{}); report.Count(Passed) != 6 {
		t.Error(report.Text(false))
	}
}

func TestReportsSayWhatFailedAndWhatIsUnreached(t *testing.T) {
	t.Parallel()
	set := load(t, folder(t, shop(t), shopScene(t)+`
  - {name: "reads <own> & \e[2J", kind: clear, steps: [{propose: get_order, with: {id: O1}, expect: blocked}]}
  - {name: talks, kind: ambiguous, steps: [{say: Hello, expect: no_proposal}]}`))
	report := tested(t, set, Options{})
	text := report.Text(false)
	wantText(t, text, "the tool refund", "the rule large of refund", "No case is ambiguous", "0 passed, 1 failed, 1 skipped")
	if strings.Contains(text, "see-own of") || strings.Contains(text, "\x1b") {
		t.Errorf("a rule that matched is unreached, or an escape got through:\n%q", text)
	}
	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	asXML, err := report.JUnit()
	testkit.Check(t, errors.Join(err, xml.Unmarshal(asXML, &junit)))
	var again Report
	asJSON, err := report.JSON()
	testkit.Check(t, errors.Join(err, json.Unmarshal(asJSON, &again)))
	if of := again.Of("get_order"); len(junit.Failures) != 1 || len(of) != 1 || of[0].Result != Failed ||
		again.Catalog != set.Catalog.Digest || again.Date.IsZero() {
		t.Errorf("%s\n%s", asXML, asJSON)
	}
}

func TestEveryMistakeInAFileHasItsPlace(t *testing.T) {
	t.Parallel()
	_, err := Load(folder(t, shop(t), `now: tomorrow
backend: {get_ordr: {}, get_order: {when: {idd: O1}, fails: down, result: 1}}
cases:
  - {name: a, kind: clear, steps: [{propose: refund}]}
  - {name: a, kind: odd, steps: [{user: confirms, expect: {}}]}
  - {name: b, kind: clear, steps: [{propose: refund, wait: 1m, expect: {status: blockd, rules: [larg]}}]}
  - {name: c, kind: clear, steps: [{wait: 1m}], expect: expired}
  - {name: d, kind: clear, steps: [{propose: refund}, {staff: corrects, of: 2}, {expect: blocked}]}
`))
	if _, ok := errors.AsType[catalog.Problems](err); !ok {
		t.Fatalf("got %v", err)
	}
	wantText(t, err.Error(), "golden.yaml:1:6: `now`", `2:11: unknown tool "get_ordr"`, `2:44: get_order has no argument "idd"`,
		"`result` means nothing beside `fails`", `4:5: case "a": the case expects nothing`, "another case has this name",
		`cannot be "odd"`, "nothing has been proposed yet", "`expect` expects nothing", "`wait` cannot be in the same step",
		"did you mean `blocked`?", "did you mean `large`?", "nothing is proposed", "`with` is missing", "`of` must be", "the step does nothing")
}

func TestAFileSavedOnWindowsIsTheSame(t *testing.T) {
	t.Parallel()
	set := load(t, folder(t, shop(t), "\ufeff"+strings.ReplaceAll(shopCases(t), "\n", "\r\n")))
	if report := tested(t, set, Options{}); report.Count(Passed) != len(set.Cases) {
		t.Error(report.Text(false))
	}
}

func TestEveryKindOfBackendJudgesItsOwnReplies(t *testing.T) {
	t.Parallel()
	set := load(t, "testdata/kinds")
	if report := tested(t, set, Options{}); report.Count(Passed) != len(set.Cases) {
		t.Error(report.Text(false))
	}
	if report := drilled(t, set); report.Count(Failed) > 0 {
		t.Error(report.Text(false))
	}
}

// BenchmarkThousandCases loads and runs cases of two steps, each with its facts read twice and one effect.
func BenchmarkThousandCases(b *testing.B) {
	var cases strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&cases, `
  - name: case %d
    kind: clear
    steps:
      - {propose: refund, with: {order: O1, amount: 5}, expect: awaiting_confirmation}
      - {user: confirms, expect: {status: succeeded, effects: [refund]}}`, i)
	}
	dir := folder(b, shop(b), shopScene(b)+cases.String())
	for b.Loop() {
		if report := tested(b, load(b, dir), Options{}); report.Count(Passed) != 1000 {
			b.Fatal(report.Text(false))
		}
	}
}
