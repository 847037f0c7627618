package catalog

import (
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
)

// A fact is one of a tool's facts, with what it depends on through the others.
type fact struct {
	snippet     // zero if it does not compile
	visited     bool
	needsResult bool
	printsNow   bool
}

func (d *draft) readFacts() {
	d.tool.Facts, d.facts = map[string]*expr.Expr{}, map[string]*fact{}
	var names []string
	for name, n := range d.fields.Get("facts").Pairs() {
		n.About("fact", name)
		isIdentifier(n.Key(), name)
		f := &fact{}
		if d.tool.Facts[name] = d.value(n, place{name: "a fact", result: d.mayBeRead()}); d.tool.Facts[name] != nil {
			f.snippet = d.snippets[len(d.snippets)-1]
		}
		d.facts[name], names = f, append(names, name)
	}
	for _, name := range names {
		d.followFact([]string{name})
	}
}

// findReadAhead leaves out any fact that stands behind a condition: facts are lazy.
func (d *draft) findReadAhead() {
	t := d.tool
	for _, rule := range t.Rules {
		if rule.When == nil {
			continue
		}
		for _, use := range rule.When.Uses().Facts {
			if x := t.Facts[use.Name]; x != nil && x.IsOneRead() && !use.Perhaps && !slices.Contains(t.ReadAhead, use.Name) {
				t.ReadAhead = append(t.ReadAhead, use.Name)
			}
		}
	}
}

func (d *draft) mayBeRead() bool { return d.tool.Effect == action.Read || d.tool.Effect == "" }

// followFact works out what the last fact of trail depends on, and finds cycles on the way.
func (d *draft) followFact(trail []string) {
	f := d.facts[trail[len(trail)-1]]
	if f == nil || f.visited {
		return
	}
	f.visited = true
	for _, use := range f.uses.Facts {
		if slices.Contains(trail, use.Name) {
			f.errorAt(use.Offset, use.Name, "facts depend on each other: %s", circle(trail, use.Name))
		} else {
			d.followFact(append(trail, use.Name))
		}
	}
	// On other tools a fact's use of result is a mistake already, and should not spread to those that use the fact.
	f.needsResult = d.mayBeRead() && d.needsResult(f.uses)
	f.printsNow = f.uses.PrintsNow || d.factPrintingNow(f.uses) != nil
}

func (d *draft) needsResult(uses expr.Uses) bool {
	return uses.Result || uses.Status || d.factNeedingResult(uses) != nil
}

func (d *draft) factNeedingResult(uses expr.Uses) *expr.FactUse {
	return d.findFact(uses, func(f *fact, _ expr.FactUse) bool { return f.needsResult })
}

func (d *draft) factPrintingNow(uses expr.Uses) *expr.FactUse {
	return d.findFact(uses, func(f *fact, use expr.FactUse) bool { return use.Printed && f.printsNow })
}

func (d *draft) findFact(uses expr.Uses, match func(*fact, expr.FactUse) bool) *expr.FactUse {
	for _, use := range uses.Facts {
		if f := d.facts[use.Name]; f != nil && match(f, use) {
			return &use
		}
	}
	return nil
}
