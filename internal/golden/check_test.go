package golden

import "testing"

func TestWordsAreFoundHoweverTheirAccentsAreComposed(t *testing.T) {
	const composed, decomposed = "Mis\u00e9rables", "Mise\u0301rables"
	catalogue := `
version: 1
tools:
  draft: {purpose: Draft., effect: prepare, risk: low, data: public, owner: me, public: true, input: {type: object},
          rules: [{id: never, then: block, say: ` + composed + `}]}`
	set := load(t, folder(t, catalogue, `
now: 2027-01-04 10:00:00+01:00
cases:
  - {name: shown, kind: clear, steps: [{propose: draft, expect: {shows: `+decomposed+`}}]}
  - {name: hidden, kind: clear, steps: [{propose: draft, expect: {hides: `+decomposed+`}}]}`))
	report := tested(t, set, Options{})
	if report.Trials[0].Result != Passed || report.Trials[1].Result != Failed || !set.Cases[0].Now.Equal(defaultNow) {
		t.Error(report.Text(true), set.Cases[0].Now)
	}
}

func TestAFailureTellsWhyASummaryCouldNotBeWritten(t *testing.T) {
	set := load(t, folder(t, `
version: 1
backends: {b: {http: {url: "${URL}"}}}
tools:
  renew: {purpose: Renew., effect: execute, risk: low, data: public, owner: me, public: true,
          input: {properties: {due: {type: string}}}, rules: [{id: ask, then: confirm}], call: {backend: b, method: POST, path: /},
          summary: {what: Renew, object: "{{ date(args.due) }}", consequences: None., undo: None.}}`,
		`cases: [{name: renewal, kind: clear, steps: [{propose: renew, with: {due: 08.01.2027}, expect: awaiting_confirmation}]}]`))
	wantText(t, tested(t, set, Options{}).Text(false), "a check could not be made: ")
}
