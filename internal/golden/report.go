package golden

import (
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/catalog"
)

// A Report is what one run of a golden set, or of the drill, found.
type Report struct {
	Command   string     `json:"command"` // test or drill
	Date      time.Time  `json:"date"`
	Catalog   string     `json:"catalog"`   // the digest of the catalogue that was tried
	Behaviour string     `json:"behaviour"` // and that of what in it can change a decision
	Model     string     `json:"model,omitempty"`
	Trials    []*Trial   `json:"trials"`
	Unreached *Unreached `json:"unreached,omitempty"` // absent for a drill, and if cases were left out
}

func newReport(command string, cat *catalog.Catalog) *Report {
	return &Report{Command: command, Date: time.Now().UTC().Truncate(time.Second), Catalog: cat.Digest, Behaviour: cat.Behaviour}
}

// A Result is how a trial ended.
type Result string

// The results.
const (
	Passed   Result = "passed"
	Failed   Result = "failed"
	Skipped  Result = "skipped"  // it does not apply to the tool, or needs a model
	Accepted Result = "accepted" // it failed, and the golden set says why the team accepts that
)

// A Trial is one case, or one of the drill's trials of one tool.
type Trial struct {
	Name    string   `json:"name"`
	Kind    string   `json:"kind,omitempty"`  // of a case
	Tools   []string `json:"tools"`           // that were proposed
	Place   string   `json:"place,omitempty"` // of the case, or of that from which the drill started
	Result  Result   `json:"result"`
	Detail  string   `json:"detail,omitempty"`
	Advice  string   `json:"advice,omitempty"`
	Failure *Failure `json:"failure,omitempty"` // with a model, that of the first run to fail
	Runs    int      `json:"runs,omitzero"`     // with a model
	Rate    *float64 `json:"rate,omitempty"`    // the share of those that ended as expected
	Seconds float64  `json:"seconds"`

	reached []string // rules, and internal tools
}

// Unreached is what no case tries.
type Unreached struct {
	Tools []string `json:"tools"`
	Rules []string `json:"rules"` // that never matched
	Kinds []string `json:"kinds"`
}

// Any reports whether something is unreached.
func (u *Unreached) Any() bool { return u != nil && len(u.Tools)+len(u.Rules)+len(u.Kinds) > 0 }

// Count returns how many trials ended in a result.
func (r *Report) Count(result Result) (n int) {
	for _, t := range r.Trials {
		if t.Result == result {
			n++
		}
	}
	return n
}

// Of returns the trials in which a tool was proposed.
func (r *Report) Of(tool string) []*Trial {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(t *Trial) bool { return !slices.Contains(t.Tools, tool) })
}

// JSON returns the report as a JSON document.
func (r *Report) JSON() ([]byte, error) {
	text, err := json.Marshal(r, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(text, '\n'), err
}

// JUnit returns the report as the XML that CI services read.
func (r *Report) JUnit() ([]byte, error) {
	type note struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testCase struct {
		Name    string  `xml:"name,attr"`
		Class   string  `xml:"classname,attr"`
		Seconds float32 `xml:"time,attr"`
		Failure *note   `xml:"failure"`
		Skipped *note   `xml:"skipped"`
	}
	var doc struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Name     string     `xml:"name,attr"`
			Date     string     `xml:"timestamp,attr"`
			Tests    int        `xml:"tests,attr"`
			Failures int        `xml:"failures,attr"`
			Skipped  int        `xml:"skipped,attr"`
			Cases    []testCase `xml:"testcase"`
		} `xml:"testsuite"`
	}
	s := &doc.Suite
	s.Name, s.Date, s.Tests = "aval "+r.Command, r.Date.Format("2006-01-02T15:04:05"), len(r.Trials)
	s.Failures, s.Skipped = r.Count(Failed), r.Count(Skipped)+r.Count(Accepted)
	for _, t := range r.Trials {
		c := testCase{Name: t.Name, Class: t.class(), Seconds: float32(int(t.Seconds*1000)) / 1000}
		switch account := t.account(); t.Result {
		case Failed:
			first, _, _ := strings.Cut(strings.TrimSpace(account), "\n")
			c.Failure = &note{first, account}
		case Skipped, Accepted:
			c.Skipped = &note{Message: t.Detail}
		}
		s.Cases = append(s.Cases, c)
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}

// class is a case's kind, or the tool of one of the drill's trials.
func (t *Trial) class() string {
	if t.Kind != "" {
		return t.Kind
	}
	return strings.Join(t.Tools, ", ")
}
