package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Governance is what the team says of its project, for its sheet. Nothing in it changes a decision, and any of it may
// be absent.
type Governance struct {
	Name     Text
	Provider Text // where the data goes, and what the model's provider does with it
	Traces   Text // who may read the log
	Duties
	Tools     map[string]Duties
	Checklist map[string]SignOff // by the name of a point
}

// Duties are what the team undertakes for the whole project, or for one tool.
type Duties struct {
	Use, Responsible Text
	OnError, Suspend Text
	KeptElsewhere    Text
	Review           string // a day, as 2027-06-30
}

// A SignOff is who checked a point, and on which day.
type SignOff struct {
	By, Note Text
	Date     string
}

// ChecklistPoints are the points to check before a first trial.
var ChecklistPoints = []string{
	"purpose", "forbidden", "sources", "rights", "provider", "reviewer", "new_consent", "no_consent", "suspension", "traces",
}

var dutyKeys = []string{"use", "responsible", "on_error", "suspend", "kept_elsewhere", "review"}

func (l *loader) readGovernance(key string) {
	var f yamlfile.Fields
	if n := l.setting(key); !n.IsEmpty() {
		f = n.Fields(append([]string{"name", "provider", "traces", "tools", "checklist"}, dutyKeys...)...)
	}
	l.Governance = Governance{
		Name: l.text(f.Get("name")), Provider: l.text(f.Get("provider")), Traces: l.text(f.Get("traces")),
		Duties: l.duties(f), Tools: map[string]Duties{}, Checklist: map[string]SignOff{},
	}
	for name, n := range f.Get("tools").Pairs() {
		if t := l.Tools[name]; t == nil {
			n.Key().Errorf("unknown tool %q", name).Suggest(name, "the tools", l.ToolNames)
		} else if t.Internal {
			n.Key().Errorf("%q is internal, so it has no part of its own in the sheet", name).
				Hintf("write this under the tools that read it")
		}
		l.Governance.Tools[name] = l.duties(n.Fields(dutyKeys...))
	}
	checklist := f.Get("checklist").Fields(ChecklistPoints...)
	for _, point := range ChecklistPoints {
		f := checklist.Get(point).Fields("by", "date", "note")
		l.Governance.Checklist[point] = SignOff{By: l.text(f.Get("by")), Date: readDay(f.Get("date")), Note: l.text(f.Get("note"))}
	}
}

func (l *loader) duties(f yamlfile.Fields) Duties {
	return Duties{
		Use: l.text(f.Get("use")), Responsible: l.text(f.Get("responsible")),
		OnError: l.text(f.Get("on_error")), Suspend: l.text(f.Get("suspend")),
		KeptElsewhere: l.text(f.Get("kept_elsewhere")), Review: readDay(f.Get("review")),
	}
}

func readDay(n *yamlfile.Node) string {
	text := n.Text()
	if _, err := time.Parse(time.DateOnly, text); err != nil && text != "" {
		n.Errorf("%q is not a day of the calendar", text).Hintf("write the year, the month and then the day, like 2027-06-30")
	}
	return text
}

// behaviour digests all that can change a decision. Call it before variables are filled in.
func (l *loader) behaviour() string {
	hash := sha256.New()
	for _, s := range sections {
		for _, file := range l.files {
			if n := file.Get(s.key); n != nil && s.key != "governance" && s.key != "include" && s.key != "version" {
				hash.Write(n.AppendContent(fmt.Appendf(nil, "%q", s.key)))
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
