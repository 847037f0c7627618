package report

import (
	"bytes"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/testkit"
)

var today = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromFiles(main string, more ...string) (*catalog.Catalog, error) {
	files := map[string][]byte{"aval.yaml": []byte(main)}
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = []byte(more[i+1])
	}
	return catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: files}, func(name string) (string, bool) {
		return "https://hidden.example/" + name, true
	})
}

func example(page string) string {
	return regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(must(os.ReadFile("../../docs/" + page))))[1]
}

var manual = example("catalogue.md")

// answer returns one row of a sheet as text.
func answer(s *Sheet, part, label string) (text string) {
	for _, p := range s.Parts {
		for _, g := range p.Groups {
			for _, row := range g.Rows {
				if strings.HasPrefix(p.Title, part) && strings.HasPrefix(row.Label, label) {
					for _, l := range row.Lines {
						text += "[" + string(l.Mark) + "] " + strings.ReplaceAll(l.Text, "\u00a0", " ") + " " + l.Code + "\n"
					}
				}
			}
		}
	}
	return text
}

func wantRows(t *testing.T, s *Sheet, rows ...[3]string) {
	t.Helper()
	for _, row := range rows {
		if got := answer(s, row[0], row[1]); !strings.Contains(got, row[2]) {
			t.Errorf("%s, %s: no %q in:\n%s", row[0], row[1], row[2], got)
		}
	}
}

func TestTheManualsSheet(t *testing.T) {
	s := NewSheet(must(fromFiles(manual+example("sheet.md"))), "en", today, nil)
	wantRows(t, s, [][3]string{
		{"cancel", "Use", "Cancel one of"},
		{"cancel", "Who is responsible", "The head of reception"},
		{"get_", "Who is responsible", "The practice manager"},
		{"cancel", "Exact action", "POST /bookings/{id}/cancel"},
		{"cancel", "Data", "reason (sensitive data)"},
		{"cancel", "Data", "Aval fills in: patient"},
		{"cancel", "Data", "get_booking (personal data)"},
		{"cancel", "Allowed destinations", "goes to booking"},
		{"cancel", "Rules", "A late slot is hard to refill."},
		{"cancel", "Who may approve", "late: someone in reception"},
		{"cancel", "How long", "late: 4 h to answer, or the request expires; then 5 min"},
		{"cancel", "On error", "asks the system whether"},
		{"cancel", "On error", "Reception calls the patient"},
		{"cancel", "How to suspend", "aval suspend --tool cancel_booking"},
		{"cancel", "What is kept", "30 days"},
		{"cancel", "Trials", "[missing] No result of the drill"},
		{"cancel", "Review", "[] Wednesday 31 March 2027"},
		{"Checklist", "The purpose", "[signed] The practice manager, Monday 14 December 2026"},
		{"Checklist", "The forbidden", "[missing]"},
		{"The project", "Forbidden", "[missing]"},
	}...)
	points := 0
	for _, g := range s.Parts[1].Groups {
		points += len(g.Rows)
	}
	if points != 10 {
		t.Errorf("the checklist has %d points", points)
	}
}

func TestWhatIsMissingOrOverdueShows(t *testing.T) {
	cat := must(fromFiles(manual + `governance:
  review: 2027-01-04
  checklist: {purpose: {by: A}, forbidden: {date: 2026-01-01}, sources: {by: A, date: 2027-01-05}}`))
	wantRows(t, NewSheet(cat, "en", today, nil), [][3]string{
		{"cancel", "Review", "[] Monday"},
		{"cancel", "Who is responsible", "[missing] To be written in the catalogue: governance.responsible"},
		{"Checklist", "The purpose", "[missing] A, but with no date"},
		{"Checklist", "The forbidden", "[missing] Dated"},
		{"Checklist", "Sources", "[missing] Still to come"},
	}...)
	late := NewSheet(cat, "en", time.Date(2027, 1, 4, 23, 30, 0, 0, time.UTC), nil) // the 5th, in Paris
	wantRows(t, late, [3]string{"cancel", "Review", "[overdue]"}, [3]string{"Checklist", "Sources", "[signed]"})
	if first := late.Attention[0]; first.Mark != overdue {
		t.Errorf("the first thing to attend to is %v", first)
	}
}

func TestMistakesInGovernance(t *testing.T) {
	for block, want := range map[string]string{
		"review: 03/04/2027":             "not a day",
		"review: 2027-02-30":             "not a day",
		"tools: {cancel_bookng: {}}":     "cancel_booking",
		"checklist: {purpos: {by: A}}":   "purpose",
		`responsible: "${BOOKING_KEY}"`:  "not filled in here",
		"use: {en: In English, at most}": "",
	} {
		if _, err := fromFiles(manual + "governance: {" + block + "}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", block, err)
		}
	}
}

func TestTrialsShowTheirRealResults(t *testing.T) {
	dir := t.TempDir()
	testkit.Check(t, os.CopyFS(dir, os.DirFS("../golden/testdata/shop")))
	shop := string(must(os.ReadFile(filepath.Join(dir, "aval.yaml"))))
	good := must(golden.Try(t.Context(), dir))
	for _, text := range []string{shop, "# A comment.\n" + shop + "governance: {responsible: A}", shop + "include: roles.yaml"} {
		s := NewSheet(must(fromFiles(text, "roles.yaml", "governance: {use: B}")), "en", today, good)
		wantRows(t, s, [3]string{"refund", "Trials", "[passed] Drill"}, [3]string{"refund", "Trials", "a large refund needs finance"})
	}

	careless := strings.Replace(shop, "facts.order.customer != user.id || ", "", 1)
	cat := must(fromFiles(careless))
	if got := answer(NewSheet(cat, "en", today, good), "refund", "Trials"); !strings.Contains(got, "[stale]") || strings.Contains(got, "[passed]") {
		t.Errorf("trials of an older catalogue show as:\n%s", got)
	}

	testkit.Check(t, os.WriteFile(filepath.Join(dir, "aval.yaml"), []byte(careless), 0o600))
	bad := must(golden.Try(t.Context(), dir))
	for _, r := range good {
		r.Date = r.Date.Add(-time.Hour)
	}
	s := NewSheet(cat, "en", today, append(bad, good...))
	wantRows(t, s, [3]string{"refund", "Trials", "[failed] another user"})
	if s.Attention[0].Mark != failed || strings.Contains(answer(s, "refund", "Trials"), "[stale]") {
		t.Errorf("the latest reports do not lead: %v", s.Attention)
	}
}

func TestAFewCasesDoNotHideAFailure(t *testing.T) {
	cat := must(fromFiles(manual))
	run := func(result golden.Result, at time.Time, unreached *golden.Unreached) *golden.Report {
		return &golden.Report{Command: "test", Date: at, Behaviour: cat.Behaviour, Unreached: unreached,
			Trials: []*golden.Trial{{Name: "a case", Tools: []string{"get_booking"}, Result: result}}}
	}
	reports := []*golden.Report{run(golden.Failed, today.Add(-time.Hour), new(golden.Unreached)), run(golden.Passed, today, nil)}
	wantRows(t, NewSheet(cat, "en", today, reports), [3]string{"get_", "Trials", "[failed] Golden set"}, [3]string{"get_", "Trials", "Part of"})
}

func TestEveryKindOfToolHasWordsInEveryLanguage(t *testing.T) {
	townhall := must(catalog.Load("../../examples/townhall", nil))
	reports := must(golden.Try(t.Context(), townhall.Path))
	for locale, disclaimer := range map[string]string{"en": "no attestation", "fr": "pas une attestation", "pt": "não é um atestado"} {
		for _, cat := range []*catalog.Catalog{townhall, must(catalog.Sample(nil))} {
			text := NewSheet(cat, locale, today, reports).Markdown()
			if raw := regexp.MustCompile(`(team|plain)\.[a-z]+|no value`).Find(text); raw != nil || !bytes.Contains(text, []byte(disclaimer)) {
				t.Errorf("%s shows %q, or no disclaimer", locale, raw)
			}
		}
		if gaps := NewSheet(townhall, locale, today, reports).Attention; gaps != nil {
			t.Errorf("the town hall's sheet has gaps: %v", gaps)
		}
	}
	for _, trial := range reports[1].Trials {
		if (&writer{locale: "fr"}).trialName(reports[1], trial) == trial.Name {
			t.Errorf("the trial %q is not translated", trial.Name)
		}
	}
}

func TestTextStaysTextAndSecretsStayOut(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	render := func(text string) map[string]string {
		source := strings.Replace(manual, "has(user.attrs.closed)", "tenant == '`<b>``'", 1)
		s := NewSheet(must(fromFiles(source+"governance: {name: &t "+strconv.Quote(text)+", use: *t, responsible: *t}")), "en", today, nil)
		var rendered bytes.Buffer
		testkit.Check(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(s.Markdown(), &rendered))
		return map[string]string{"HTML": string(must(s.HTML())), "Markdown": rendered.String()}
	}
	tame := render("Plain")
	for _, text := range []string{
		"<script>alert(1)</script>", "[a](https://a.example) ![b](b) www.a.example", "*a* _b_ `c` ~~d~~ &amp; a\\|b #",
		"a\n\n# b\n> c", "1. a", "- a", "+ a", "---", "[ ] a",
	} {
		for format, page := range render(text) {
			if got, want := tags.FindAllString(page, -1), tags.FindAllString(tame[format], -1); strings.Join(got, "") != strings.Join(want, "") {
				t.Errorf("%q adds markup to the %s", text, format)
			}
			if shown := oneLine(html.UnescapeString(page)); !strings.Contains(shown, oneLine(text)) || !strings.Contains(shown, "'`<b>``'") {
				t.Errorf("%q is changed in the %s", text, format)
			}
			if strings.Contains(page, "hidden.example") || strings.Contains(page, "BOOKING_") {
				t.Errorf("the %s shows a backend's settings", format)
			}
		}
	}
}
