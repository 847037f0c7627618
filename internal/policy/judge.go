// Package policy decides: whether arguments are well-formed, what the rules make of them, what a person is asked and
// what the model may see. It keeps the promise that nothing is permitted without a rule, and that a check which cannot
// be made permits nothing. It does no I/O of its own: facts come through the scope.
//
// Its errors, other than an [*Invalid], can quote values: keep their text out of events, logs and replies.
package policy

import (
	"fmt"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
)

// A Verdict is what a tool's rules make of a proposal.
type Verdict struct {
	Decision  action.Decision
	Code      action.Code   // why it is not permitted
	Rules     []string      // the ids of the rules that matched, in order
	Failed    []string      // the ids of those that could not be evaluated or worded
	Say       string        // the words of the first rule that blocks or hands off
	Warnings  []string      // only if permitted
	Needs     []action.Need // only if permitted
	To        string        // the queue of a handoff
	Concealed bool          // a blocked read, to be answered exactly like one that found nothing
	Cause     error         // the first failure
}

// A Step is what came of one rule.
type Step struct {
	Rule    *catalog.Rule
	Matched bool
	Warning string // of a warn rule that matched
	Err     error
}

// Judge applies all of tool's rules. For a read, scope.Result must be set.
func Judge(tool *catalog.Tool, scope *expr.Scope) Verdict {
	t := tally{tool: tool, scope: scope}
	for _, rule := range tool.Rules {
		t.add(try(rule, scope))
	}
	return t.verdict()
}

// BeforeCall applies those rules of a read tool that need no result. If their verdict is final, it refuses and the
// backend must not be called. Otherwise it permits nothing yet: call the backend, then [Judge].
func BeforeCall(tool *catalog.Tool, scope *expr.Scope) (v Verdict, final bool) {
	t := tally{tool: tool, scope: scope}
	resultMayPermit := false
	for _, rule := range tool.Rules {
		if rule.NeedsResult {
			resultMayPermit = resultMayPermit || permits(tool, rule)
		} else {
			t.add(try(rule, scope))
		}
	}
	v = t.verdict()
	if v.Code == action.NoRule {
		return v, !resultMayPermit
	}
	return v, !v.Decision.Permits()
}

// Trace returns what comes of each rule, in the order in which [Judge] tries them.
func Trace(tool *catalog.Tool, scope *expr.Scope) []Step {
	steps := make([]Step, len(tool.Rules))
	for i, rule := range tool.Rules {
		steps[i] = try(rule, scope)
	}
	return steps
}

func try(rule *catalog.Rule, scope *expr.Scope) Step {
	if rule.When != nil {
		if matched, err := rule.When.Bool(scope); err != nil || !matched {
			return Step{Rule: rule, Err: err}
		}
	}
	step := Step{Rule: rule, Matched: true}
	if rule.Then == action.Warn {
		if step.Warning, step.Err = rule.Say.Render(scope); step.Err == nil && step.Warning == "" {
			step.Warning = rule.Reason.In(scope.Subject.Locale)
		}
	}
	return step
}

// permits reports whether rule is enough to let tool run. A top-level rule can only tighten an execute tool.
func permits(tool *catalog.Tool, rule *catalog.Rule) bool {
	return rule.Then.Permits() && (rule.Own || tool.Effect != action.Execute)
}

func permitsByResult(tool *catalog.Tool) bool {
	return slices.ContainsFunc(tool.Rules, func(rule *catalog.Rule) bool { return rule.NeedsResult && permits(tool, rule) })
}

// A tally adds up steps.
type tally struct {
	Verdict
	tool      *catalog.Tool
	scope     *expr.Scope
	strictest *catalog.Rule // the first of the strictest that matched
	permitted bool
}

func (t *tally) add(step Step) {
	rule := step.Rule
	if step.Err != nil {
		t.fail(rule, step.Err)
	}
	if !step.Matched {
		return
	}
	t.Rules = append(t.Rules, rule.ID)
	t.permitted = t.permitted || permits(t.tool, rule)
	if rule.Then.Stricter(t.Decision) {
		t.Decision, t.strictest = rule.Then, rule
	}
	if step.Warning != "" && !slices.Contains(t.Warnings, step.Warning) {
		t.Warnings = append(t.Warnings, step.Warning)
	}
	for _, need := range rule.Needs {
		need.Asked = []action.Reason{{Rule: rule.ID, Why: rule.Reason.In(t.scope.Subject.Locale)}}
		t.Needs = action.AddNeed(t.Needs, need)
	}
}

func (t *tally) fail(rule *catalog.Rule, err error) {
	t.Failed = append(t.Failed, rule.ID)
	if t.Cause == nil {
		t.Cause = fmt.Errorf("rule %s: %w", rule.ID, err)
	}
}

func (t *tally) verdict() Verdict {
	read := t.tool.Effect == action.Read
	switch {
	case t.Decision != action.Block && t.checkDestinations():
	case t.Decision == action.Block && read && t.strictest.NeedsResult:
		t.Code, t.Concealed = action.ByRule, true // any words would prove that the object exists
	case t.Decision != action.Block && t.Cause != nil:
		t.Decision, t.Code = action.Suspend, action.CheckFailed
	case t.Decision == action.Handoff && read && t.strictest.NeedsResult && !t.permitted && permitsByResult(t.tool):
		t.Decision, t.Code, t.Concealed = action.Block, action.NoRule, true // it is not theirs to know that it exists
	case t.Decision == action.Block, t.Decision == action.Handoff:
		t.Code, t.To = action.ByRule, t.strictest.To
		if say, err := t.strictest.Say.Render(t.scope); err != nil {
			t.fail(t.strictest, err) // the refusal stands, without its words
		} else {
			t.Say = say
		}
	case !t.permitted:
		t.Decision, t.Code, t.Concealed = action.Block, action.NoRule, read
	default:
		return t.Verdict
	}
	t.Warnings, t.Needs = nil, nil // a warning can quote what was just refused
	return t.Verdict
}
