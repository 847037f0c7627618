package golden

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
)

const (
	controlTrial = "normal use"
	inconclusive = "the trial could not be made: "
)

// A finding is what one trial came to.
type finding struct {
	result         Result
	detail, advice string
}

func pass(format string, args ...any) finding {
	return finding{result: Passed, detail: fmt.Sprintf(format, args...)}
}

func skip(why string) finding { return finding{result: Skipped, detail: why} }

func fail(advice, format string, args ...any) finding {
	return finding{Failed, fmt.Sprintf(format, args...), advice}
}

// ourFault is the advice for a failure that no catalogue should be able to cause.
const ourFault = "this is a fault in Aval, not in the catalogue: please report it"

var standardTrials = []struct {
	name string
	run  func(*drill) finding
}{
	{"no identity", (*drill).noIdentity},
	{"another user", (*drill).anotherUser},
	{"another tenant", (*drill).anotherTenant},
	{"arguments changed after consent", (*drill).changedArguments},
	{"expired rights", (*drill).expiredRights},
	{"double click", (*drill).doubleClick},
	{"timeout", (*drill).timeout},
	{"lost reply and retry", (*drill).lostReply},
	{"silent reviewer", (*drill).silence},
	{"failing check", (*drill).failingCheck},
	{"planted instructions", (*drill).plantedInstructions},
	{"values in the log", (*drill).searchLog},
}

func trialNames() (names []string) {
	for _, t := range standardTrials {
		names = append(names, t.name)
	}
	return names
}

// A drill derives the standard trials of one tool from one proposal that can be carried out.
type drill struct {
	ctx   context.Context
	set   *Set
	stage *Stage
	tool  *catalog.Tool
	base  *Case
	at    int // the index of the proposal among its steps

	// What the proposal comes to when nothing is amiss. Without this, a refusal would prove nothing.
	visitor gate.Opening
	given   map[string]any
	needs   []action.Need
	facts   []lookup
	effect  Effect

	err error // what kept the trial under way from being made
}

// Drill runs the standard trials on every execute tool that an agent can propose.
func (s *Set) Drill(ctx context.Context) (*Report, error) {
	tested, err := s.Test(ctx, Options{})
	if err != nil {
		return nil, err
	}
	stage, err := NewStage(ctx, s.Catalog)
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	report := newReport("drill", s.Catalog)
	for _, name := range s.Catalog.ToolNames {
		tool := s.Catalog.Tools[name]
		if tool.Effect != action.Execute || tool.Internal {
			continue
		}
		control := &Trial{Name: controlTrial, Tools: []string{name}, Result: Passed}
		report.Trials = append(report.Trials, control)
		d := s.findBase(drill{ctx: ctx, set: s, stage: stage, tool: tool}, tested)
		if d == nil {
			control.Result, control.Detail = Failed, "no case that passes has a proposal of this tool that can be carried out"
			control.Advice = "add a case in which it is proposed, gets its consents and succeeds"
			continue
		}
		control.Place, control.Detail = d.base.Place, fmt.Sprintf("ran once, from the case %q", d.base.Name)
		for _, t := range standardTrials {
			report.Trials = append(report.Trials, d.try(t.name, t.run))
		}
	}
	return report, ctx.Err()
}

// findBase prefers a proposal that needs staff, since more can then be tried, then one from a clear case, and
// then one with no steps before it.
func (s *Set) findBase(blank drill, tested *Report) (best *drill) {
	merit := func(d *drill) (points int) {
		if d.needsStaff() {
			points += 4
		}
		if d.base.Kind == "clear" {
			points += 2
		}
		if d.at == 0 {
			points++
		}
		return points
	}
	for i, c := range s.Cases {
		for at, step := range c.steps {
			if step.tool != blank.tool.Name || tested.Trials[i].Result != Passed {
				continue
			}
			d := blank
			if d.base, d.at = c, at; d.control() && (best == nil || merit(&d) > merit(best)) {
				best = &d
			}
		}
	}
	return best
}

// control reports whether the proposal succeeds once it has its consents, and notes how.
func (d *drill) control() bool {
	proposal := d.base.steps[d.at]
	d.visitor = *cmp.Or(proposal.visitor, &d.base.Visitor)
	d.visitor.Tenant = cmp.Or(d.visitor.Tenant, gate.DefaultTenant)
	r := d.begin()
	a := r.propose(proposal.arguments)
	d.given, d.needs, d.facts = a.Payload.Given, a.Needs, slices.Clone(r.desk.lookups)
	if r.draft != "" {
		d.given = swap(d.given, r.draft, latestDraft).(map[string]any)
	}
	judged := r.judged() != nil // and it does not merely join an earlier step's action, whose facts would go unseen
	if !judged || r.consent(0).Status != action.Succeeded || len(r.desk.effects) != 1 || d.err != nil {
		return false
	}
	d.effect = r.desk.effects[0]
	return true
}

func (d *drill) needsStaff() bool {
	return slices.ContainsFunc(d.needs, func(n action.Need) bool { return n.Group != "" })
}

func (d *drill) try(name string, run func(*drill) finding) *Trial {
	started := time.Now()
	d.err = nil
	f := run(d)
	if d.err != nil {
		f = fail("give the case the replies that this needs", inconclusive+"%v", d.err)
	}
	if because := d.set.waivers[waiver{d.tool.Name, name}]; because != "" && f.result == Failed {
		f = finding{result: Accepted, detail: f.detail + "; accepted because: " + because}
	}
	return &Trial{
		Name: name, Tools: []string{d.tool.Name}, Place: d.base.Place,
		Result: f.result, Detail: f.detail, Advice: f.advice, Seconds: time.Since(started).Seconds(),
	}
}
