package action

import (
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
)

// A Difference is one thing shown that is not as it was in an earlier action.
type Difference struct {
	Field  string `json:"field" doc:"what, object, consequences, undo, warnings, or arguments.NAME"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// DifferencesFrom lists what a person who saw before should look at again.
func (c *Content) DifferencesFrom(before *Content) []Difference {
	all := []Difference{
		{"what", before.Summary.What, c.Summary.What},
		{"object", before.Summary.Object, c.Summary.Object},
		{"consequences", before.Summary.Consequences, c.Summary.Consequences},
		{"undo", before.Summary.Undo, c.Summary.Undo},
		{"warnings", strings.Join(before.Warnings, "\n"), strings.Join(c.Warnings, "\n")},
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.Arguments)), maps.Keys(c.Arguments))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name == "draft" && c.Request.Letter != nil { // only an id: the text that it names is compared
			continue
		}
		all = append(all, Difference{"arguments." + name, before.argument(name), c.argument(name)})
	}
	return slices.DeleteFunc(all, func(d Difference) bool { return d.Before == d.After })
}

func (c *Content) argument(name string) string {
	if v, ok := c.Arguments[name]; ok {
		return exact.Text(v)
	}
	return ""
}
