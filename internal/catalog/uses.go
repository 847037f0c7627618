package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
)

// checkUses checks what a snippet names. Its arguments and facts must exist in at least one of the tools.
func (l *loader) checkUses(s snippet, tools ...*draft) {
	if s.at.settled && !checkSettled(s) {
		return
	}
	checkDraftUse(s, tools)
	for _, use := range s.uses.Args {
		checkArgument(s, use, tools)
	}
	for _, use := range s.uses.Facts {
		checkFact(s, use, tools)
	}
	for _, use := range s.uses.Reads {
		if other := l.usedTool(s, use); other != nil {
			checkRead(s, use, other.tool)
		}
	}
	for _, use := range s.uses.Histories {
		if other := l.usedTool(s, use); other != nil {
			other.tool.Remembered = true
		}
	}
	for _, d := range tools {
		for _, use := range s.uses.Reads {
			if !slices.Contains(d.tool.Reads, use.Tool) {
				d.tool.Reads = append(d.tool.Reads, use.Tool)
			}
		}
		d.checkResult(s)
		d.checkNow(s)
	}
}

func checkSettled(s snippet) bool {
	refuse := func(offset int, word, what string) {
		s.errorAt(offset, word, "%s cannot use %s", s.at.name, what).
			Hintf("it must be the same each time: use args, user, tenant and constants")
	}
	switch {
	case len(s.uses.Facts) > 0:
		refuse(s.uses.Facts[0].Offset, s.uses.Facts[0].Name, "facts")
	case len(s.uses.Reads) > 0:
		refuse(0, "read", "read()")
	case len(s.uses.Histories) > 0:
		refuse(0, "history", "history()")
	case s.uses.Exposure:
		refuse(0, "conversation", "what the conversation has read")
	case s.uses.Now:
		refuse(0, "now", "`now`")
	default:
		return true
	}
	return false
}

func checkArgument(s snippet, use expr.ArgUse, tools []*draft) {
	if len(use.Path) == 0 || len(tools) == 0 {
		return
	}
	depth, known := 0, []string(nil)
	for _, d := range tools {
		if _, bound := d.tool.Bind[use.Path[0]]; bound {
			if s.at.binds {
				s.errorAt(use.Offset, use.Path[0], "`bind` cannot use the bound argument %q", use.Path[0]).
					Hintf("repeat its expression")
			}
			return
		}
		found, names := follow(d.tool.Schema, use.Path)
		if found == len(use.Path) {
			return
		}
		if found == 0 {
			names = append(names, sortedKeys(d.tool.Bind)...)
		}
		if found > depth {
			depth, known = found, nil
		}
		if found == depth {
			known = append(known, names...)
		}
	}
	slices.Sort(known)
	s.errorAt(use.Offset, use.Path[depth], "unknown argument %q%s", strings.Join(use.Path[:depth+1], "."), s.in(tools)).
		Suggest(use.Path[depth], "the arguments there", slices.Compact(known))
}

func checkFact(s snippet, use expr.FactUse, tools []*draft) {
	var known []string
	for _, d := range tools {
		if d.facts[use.Name] != nil || d.fields.Get("facts") != nil && !d.fields.Get("facts").IsMap() {
			return
		}
		known = append(known, sortedKeys(d.facts)...)
	}
	if len(tools) > 0 {
		slices.Sort(known)
		p := s.errorAt(use.Offset, use.Name, "unknown fact %q%s", use.Name, s.in(tools))
		p.Hintf("define it under the tool's `facts`")
		p.Suggest(use.Name, "the facts", slices.Compact(known))
	}
}

// in names the tool that a top-level rule does not suit.
func (s snippet) in(tools []*draft) string {
	if s.at.shared && len(tools) == 1 {
		return fmt.Sprintf(" in tool %q", tools[0].tool.Name)
	}
	return ""
}

func (l *loader) usedTool(s snippet, use expr.ToolUse) *draft {
	d := l.drafts[use.Tool]
	if d == nil {
		s.errorAt(use.Offset, use.Tool, "unknown tool %q", use.Tool).Suggest(use.Tool, "the tools", l.ToolNames)
	}
	return d
}

func checkRead(s snippet, use expr.ToolUse, t *Tool) {
	if t.Effect != action.Read && t.Effect != "" {
		s.errorAt(use.Offset, t.Name, "read() cannot call the %s tool %q", t.Effect, t.Name).
			Hintf("it calls read tools only")
		return
	}
	allKnown := true
	for _, key := range use.Keys {
		if _, bound := t.Bind[key]; bound {
			s.errorAt(use.Offset, key, "%q binds its argument %q", t.Name, key).Hintf("leave it out: Aval fills it in")
		} else if found, known := follow(t.Schema, []string{key}); found == 0 {
			s.errorAt(use.Offset, key, "%q takes no argument %q", t.Name, key).Suggest(key, "its arguments", known)
			allKnown = false
		}
	}
	for _, name := range required(t.Schema) {
		if use.AllKeys && allKnown && !slices.Contains(use.Keys, name) && !hasDefault(t.Schema, name) {
			s.errorAt(use.Offset, t.Name, "%q needs the argument %q", t.Name, name)
		}
	}
}

func (d *draft) checkResult(s snippet) {
	if s.at.result && (!s.at.shared || d.mayBeRead()) {
		return
	}
	word := "result"
	if !s.uses.Result {
		word = "status"
	}
	hint := "a reply is seen by a read tool's rules and facts, and by succeeded_when, not_found_when and errors"
	if s.at.shared && s.at.result {
		hint = "list the read tools that the rule is for under `tools`"
	}
	if s.at.concealed {
		hint = "a blocked read must answer like one that finds nothing, or ids could be probed"
	}
	if s.uses.Result || s.uses.Status {
		s.errorAt(0, word, "%s cannot use `%s` here", s.at.name, word).Hintf("%s", hint)
	} else if use := d.factNeedingResult(s.uses); use != nil {
		s.errorAt(use.Offset, use.Name, "%s cannot use the fact %q, which needs `result`", s.at.name, use.Name).
			Hintf("%s", hint)
	}
}

func (d *draft) checkNow(s snippet) {
	const hint = "the action's hash would change at every check; compare with `now` instead"
	if !s.at.hashed {
		return
	}
	if s.uses.PrintsNow {
		s.errorAt(0, "now", "%s cannot hold the value of `now`", s.at.name).Hintf(hint)
	} else if use := d.factPrintingNow(s.uses); use != nil {
		s.errorAt(use.Offset, use.Name, "%s cannot hold the fact %q, which is made from `now`", s.at.name, use.Name).
			Hintf(hint)
	}
}
