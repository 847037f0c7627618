package catalog

import (
	"cmp"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Handoff is when a conversation is passed to staff, and to whom.
type Handoff struct {
	To         string                    // the queue of a case that names none; "" for all staff
	Thresholds map[action.Code]Threshold // those that are not off
}

// A Threshold hands off what happens for the Count-th time in one conversation, Within a time.
type Threshold struct {
	Count  int
	Within time.Duration
	To     string
}

// A Forbidden is something that the agent must never do, and who deals with a request for it.
type Forbidden struct {
	Name string
	What Text
	To   string
	Say  Text
}

const (
	defaultThreshold = 5
	defaultWindow    = 10 * time.Minute
	maxThreshold     = 100
)

var thresholdKinds = []string{
	string(action.FailedVerification), string(action.Contradiction), string(action.OutsideCatalog), string(action.Insisting),
}

func (l *loader) readHandoff(key string) {
	f := l.setting(key).Fields("to", "thresholds")
	l.Handoff = Handoff{To: f.Get("to").Text(), Thresholds: map[action.Code]Threshold{}}
	thresholds := f.Get("thresholds").Fields(thresholdKinds...)
	for _, kind := range thresholdKinds {
		n := thresholds.Get(kind)
		if n.Takes(offForm); n != nil && !n.IsMap() {
			n.OneOf("off")
			continue
		}
		t := n.Fields("count", "within", "to")
		l.Handoff.Thresholds[action.Code(kind)] = Threshold{
			Count:  cmp.Or(t.Get("count").Int(1, maxThreshold), defaultThreshold),
			Within: cmp.Or(t.Get("within").Duration(), defaultWindow),
			To:     cmp.Or(t.Get("to").Text(), l.Handoff.To),
		}
	}
}

func readCountsAs(n *yamlfile.Node) action.Code {
	return action.Code(n.OneOf(string(action.FailedVerification), string(action.Contradiction)))
}

func (l *loader) readForbidden(key string) {
	for name, n := range l.definitions(key, "forbidden request") {
		if checkName(n.Key(), name) {
			checkNotReserved(n.Key(), name)
		}
		if l.Tools[name] != nil {
			n.Key().Errorf("%q is both a tool and forbidden", name).Hintf("remove the tool, or give it a `then: handoff` rule")
		}
		f := n.Fields("what", "to", "say")
		l.Forbidden = append(l.Forbidden, &Forbidden{
			Name: name,
			What: l.text(f.Need("what", "tell the model, in a few words, what it must never do")),
			To:   f.Need("to", "name the staff group that such a request is passed to").Text(),
			Say:  l.text(f.Get("say")),
		})
	}
	l.StaffTools = l.staffTools()
}

// Forbids returns the entry of `forbidden` with this name, or nil.
func (c *Catalog) Forbids(name string) *Forbidden {
	if i := slices.IndexFunc(c.Forbidden, func(f *Forbidden) bool { return f.Name == name }); i >= 0 {
		return c.Forbidden[i]
	}
	return nil
}
