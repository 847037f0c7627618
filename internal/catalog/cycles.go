package catalog

import (
	"slices"

	"github.com/aval-gateway/aval/internal/action"
)

// checkReadCycles finds reads that need themselves. read() skips a tool's rules, so only its call can close a cycle.
func (l *loader) checkReadCycles() {
	visited := map[string]bool{}
	var visit func(trail []string)
	visit = func(trail []string) {
		name := trail[len(trail)-1]
		d := l.drafts[name]
		if d == nil || visited[name] || d.tool.Effect != action.Read {
			return
		}
		visited[name] = true
		for _, s := range d.evaluatedByRead() {
			for _, use := range s.uses.Reads {
				if slices.Contains(trail, use.Tool) {
					s.errorAt(use.Offset, use.Tool, "reads depend on each other: %s", circle(trail, use.Tool))
				} else {
					visit(append(trail, use.Tool))
				}
			}
		}
	}
	for _, name := range l.ToolNames {
		visit([]string{name})
	}
}

// evaluatedByRead returns the expressions of the tool's call, and the facts that they lead to.
func (d *draft) evaluatedByRead() []snippet {
	found := slices.DeleteFunc(slices.Clone(d.snippets), func(s snippet) bool { return !s.at.whenRead })
	seen := map[string]bool{}
	for i := 0; i < len(found); i++ {
		for _, use := range found[i].uses.Facts {
			if f := d.facts[use.Name]; f != nil && !seen[use.Name] {
				seen[use.Name] = true
				found = append(found, f.snippet)
			}
		}
	}
	return found
}
