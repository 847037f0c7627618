package catalog

import (
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

func (d *draft) readOwnRules() {
	d.ruleAt = map[string]*yamlfile.Node{}
	n := d.fields.Get("rules")
	if d.tool.Effect == action.Execute {
		const hint = "an execute tool needs a rule of its own, such as {id: ask, then: confirm}"
		if d.fields.Need("rules", hint); n.IsList() && len(n.List()) == 0 {
			n.Errorf("the tool has no rule").Hintf(hint)
		}
	}
	for _, item := range n.List() {
		r := d.readRule(item, place{result: d.mayBeRead()})
		d.snippets = append(d.snippets, r.snippets...)
		d.checkConsent(r, r.fields.Get("then"))
		d.checkUnattended(r)
		d.addRule(r)
	}
}

// checkConsent reports at n a rule that asks for consent on a tool that cannot wait for it.
func (d *draft) checkConsent(r *ruleDraft, n *yamlfile.Node) {
	if t := d.tool; r.asksConsent() && t.Effect != action.Execute && t.Effect != "" {
		n.Errorf("%q is a %s tool, so it cannot ask for consent", t.Name, t.Effect).
			Hintf("only execute tools take `confirm` and `approve`")
	}
}

func (r *ruleDraft) asksConsent() bool {
	return r.rule.Then == action.Confirm || r.rule.Then == action.Approve
}

// checkUnattended checks a rule that lets an effect happen with nobody's consent.
func (d *draft) checkUnattended(r *ruleDraft) {
	then := r.rule.Then
	switch {
	case d.tool.Effect != action.Execute || then != action.Allow && then != action.Warn:
	case d.tool.Risk == "high":
		r.fields.Get("then").Errorf("`%s` would run a high-risk tool without consent", then).
			Hintf("use `confirm` or `approve`")
	case then == action.Allow || r.fields.Get("say") != nil: // a warning with no words at all is reported already
		r.fields.Need("reason", "say why this effect needs nobody's consent")
	}
}

// addRule gives the tool its own copy, since what a rule needs depends on the tool's facts.
func (d *draft) addRule(r *ruleDraft) {
	rule, t := r.rule, d.tool
	if first := d.ruleAt[rule.ID]; first != nil && rule.ID != "" {
		r.fields.Get("id").Errorf("another rule has this id").Hintf("it is at %s", first.Place())
	}
	d.ruleAt[rule.ID] = r.fields.Get("id")
	rule.NeedsResult = slices.ContainsFunc(r.snippets, func(s snippet) bool { return d.needsResult(s.uses) })
	conceals := func(r *Rule) bool { return r.Then == action.Block && r.NeedsResult }
	if conceals(&rule) && !slices.ContainsFunc(t.Rules, conceals) {
		t.Concealed = rule.Say
	}
	t.Rules = append(t.Rules, &rule)
}

func (l *loader) readSharedRules(key string) {
	for _, file := range l.files {
		if file.Get(key).IsEmpty() {
			continue
		}
		for _, n := range file.Get(key).List() {
			r := l.readRule(n, place{shared: true, result: true}, "tools")
			if r.fields.Get("tools") == nil {
				l.addToAll(r)
			} else {
				l.addToListed(r)
			}
		}
	}
}

// addToAll lets a rule name what only some tools have, since it can test for that with has() or `tool`.
func (l *loader) addToAll(r *ruleDraft) {
	var tools []*draft
	for _, name := range l.ToolNames {
		d := l.drafts[name]
		executes := d.tool.Effect == action.Execute
		if r.asksConsent() && !executes || r.rule.Then == action.Allow && executes {
			continue
		}
		d.addRule(r)
		tools = append(tools, d)
	}
	for _, s := range r.snippets {
		l.checkUses(s, tools...)
	}
}

func (l *loader) addToListed(r *ruleDraft) {
	seen := map[string]bool{"": true}
	for _, n := range atLeastOne(r.fields.Get("tools"), "tool") {
		name := n.Text()
		d := l.drafts[name]
		switch {
		case seen[name]:
		case d == nil:
			n.Errorf("unknown tool %q", name).Suggest(name, "the tools", l.ToolNames)
		case r.rule.Then == action.Allow && d.tool.Effect == action.Execute:
			n.Errorf("a top-level rule cannot allow the execute tool %q", name).Hintf("move the rule into that tool")
		default:
			d.checkConsent(r, n)
			d.addRule(r)
			for _, s := range r.snippets {
				l.checkUses(s, d)
			}
		}
		seen[name] = true
	}
}
