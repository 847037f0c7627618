package golden

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

const maxWait = 90 * 24 * time.Hour

// stepKeys are the keys that say what a step is, each with those that can go with it.
var stepKeys = []struct {
	key  string
	with []string
}{
	{"propose", []string{"with", "say", "as"}},
	{"say", []string{"as"}},
	{"user", []string{"as", "of"}},
	{"staff", []string{"with", "sheets", "name", "group", "of"}},
	{"wait", []string{"of"}},
	{"backend", []string{"of"}},
}

func (s *step) proposes() bool { return s.move == proposes || s.move == says }

func (r *reader) step(n *yamlfile.Node, c *Case) *step {
	keys := []string{"propose", "say", "user", "staff", "wait", "backend", "with", "sheets", "as", "name", "group", "of"}
	before := r.report.Len()
	f := n.Fields(append(keys, "expect")...)
	s := &step{place: n.Place()}
	for _, kind := range stepKeys {
		if f.Get(kind.key) != nil {
			others := slices.DeleteFunc(slices.Clone(keys), func(k string) bool { return k == kind.key || slices.Contains(kind.with, k) })
			f.Refuse("cannot be in the same step as `"+kind.key+"`", others...)
			r.readMove(s, kind.key, f)
			break
		}
	}
	switch {
	case r.report.Len() > before:
	case s.move == "" && n.IsMap():
		n.Errorf("the step does nothing").Hintf("give it one of: %s", strings.Join(keys[:6], ", "))
	case s.answers() && !slices.ContainsFunc(c.steps, func(s *step) bool { return s.proposes() || s.move == "" }):
		n.Errorf("nothing has been proposed yet")
	}
	s.arguments, s.words = f.Get("with").Value(), f.Get("say").Text()
	s.name, s.group, s.of = f.Get("name").Text(), f.Get("group").Text(), f.Get("of").Int(1, max(len(c.steps), 1))
	if as := f.Get("as"); as != nil {
		visitor := readVisitor(as.Fields(visitorKeys...), c.Visitor)
		s.visitor = &visitor
	}
	if e := r.expectation(f.Get("expect")); e != nil {
		s.expected = append(s.expected, e)
	}
	return s
}

// answers reports whether the step is a person's answer to an action.
func (s *step) answers() bool {
	return slices.Contains([]move{confirms, declines, cancels, approves, rejects, corrects, sends}, s.move)
}

func (r *reader) readMove(s *step, key string, f yamlfile.Fields) {
	switch n := f.Get(key); key {
	case "propose":
		// A model can make a tool up, and a case can try that, if it says so.
		madeUp := f.Get("expect").At("code").Text() == string(action.UnknownTool)
		if s.move = proposes; madeUp || r.Catalog.Forbids(n.Text()) != nil || strings.HasPrefix(n.Text(), "aval_") {
			s.tool = n.Text()
		} else {
			s.tool = r.toolName(n)
		}
	case "say":
		s.move = says
	case "user":
		s.move = move(n.OneOf(texts(confirms, declines, cancels, logsOut)...))
	case "staff":
		s.move = move(n.OneOf(texts(approves, rejects, corrects, sends, losesRights, suspends, resumes, validates, withdraws)...))
		if s.move == corrects {
			f.Need("with", "give the corrected arguments")
		} else if s.move != "" {
			f.Refuse("goes only with `staff: corrects`", "with")
		}
		if s.move == validates || s.move == withdraws {
			s.sheets = each(f.Need("sheets", "name the sheets"), (*yamlfile.Node).Text)
		} else if s.move != "" {
			f.Refuse("goes only with `validates` and `withdraws`", "sheets")
		}
	case "wait":
		if s.move, s.wait = waits, n.Duration(); s.wait > maxWait {
			n.Errorf("`wait` must be at most 90d")
		}
	case "backend":
		s.move, s.replies = changes, r.replies(n)
	}
}

func texts[T ~string](values ...T) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = string(v)
	}
	return list
}

// expectation reads a map, or a status alone.
func (r *reader) expectation(n *yamlfile.Node) *expectation {
	if n == nil {
		return nil
	}
	e := &expectation{place: n.Key().Place()}
	statuses := func(n *yamlfile.Node) []string {
		return each(n, func(n *yamlfile.Node) string { return n.OneOf(append(texts(action.Statuses...), noProposal)...) })
	}
	if !n.IsMap() {
		e.statuses = statuses(n)
	} else {
		f := n.Fields("status", "code", "next", "refused", "rules", "shows", "hides", "result", "replayed", "effects")
		e.statuses, e.code, e.next = statuses(f.Get("status")), f.Get("code").Text(), f.Get("next").Text()
		e.refused = f.Get("refused").OneOf(slices.Sorted(maps.Keys(refusals))...)
		e.rules, e.effects = each(f.Get("rules"), r.ruleID), each(f.Get("effects"), r.effect)
		e.shows, e.hides = each(f.Get("shows"), (*yamlfile.Node).Text), each(f.Get("hides"), (*yamlfile.Node).Text)
		if n := f.Get("result"); n != nil {
			e.result = new(n.Value())
		}
		if n := f.Get("replayed"); n != nil {
			e.replayed = new(n.Bool())
		}
	}
	if len(e.statuses)+len(e.code+e.next+e.refused)+len(e.shows)+len(e.hides) == 0 &&
		e.rules == nil && e.effects == nil && e.result == nil && e.replayed == nil {
		n.Key().Errorf("`expect` expects nothing").Hintf("give it a `status`")
	}
	return e
}

// each reads one value or a list of them. It returns nil only if n is nil.
func each[T any](n *yamlfile.Node, read func(*yamlfile.Node) T) []T {
	if n == nil {
		return nil
	}
	values := []T{}
	for _, n := range n.OneOrMore() {
		values = append(values, read(n))
	}
	return values
}

func (r *reader) ruleID(n *yamlfile.Node) string {
	id, known := n.Text(), []string(nil)
	for _, tool := range r.Catalog.Tools {
		for _, rule := range tool.Rules {
			if rule.ID == id {
				return id
			}
			known = append(known, rule.ID)
		}
	}
	if slices.Sort(known); id != "" {
		n.Errorf("unknown rule %q", id).Suggest(id, "the rules", slices.Compact(known))
	}
	return id
}

func (r *reader) effect(n *yamlfile.Node) Effect {
	if !n.IsMap() {
		return Effect{Tool: r.toolName(n)}
	}
	f := n.Fields("tool", "with", "request", "body")
	return Effect{
		Tool: r.toolName(f.Need("tool", "name the tool")), Arguments: object(f.Get("with")),
		Request: f.Get("request").Text(), Body: f.Get("body").Value(),
	}
}
