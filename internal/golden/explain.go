package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/policy"
)

// A RuleValue is what came of one rule.
type RuleValue struct {
	Rule  string          `json:"rule"`
	Then  action.Decision `json:"then"`
	When  string          `json:"when,omitempty"`
	Value string          `json:"value"` // true, false, error or not tried
	Error string          `json:"error,omitempty"`
}

// ruleValues returns nil if the proposal never came before the rules.
func ruleValues(j *gate.Judgement) (values []RuleValue) {
	if j == nil || j.Tool == nil || j.Scope.Args == nil || j.Code == action.InvalidArguments {
		return nil
	}
	for _, step := range policy.Trace(j.Tool, j.Scope) {
		rule := step.Rule
		v := RuleValue{Rule: rule.ID, Then: rule.Then, Value: "false"}
		if rule.When != nil {
			v.When = plainSpaces(rule.When.String())
		}
		// The verdict is what counted. The trace adds the causes.
		switch {
		case slices.Contains(j.Rules, rule.ID):
			v.Value = "true"
		case slices.Contains(j.Failed, rule.ID):
			v.Value = "error"
		case step.Matched || step.Err != nil || rule.NeedsResult && j.Scope.Result == nil:
			v.Value = "not tried"
		}
		if slices.Contains(j.Failed, rule.ID) {
			v.Error = detail(cmp.Or(step.Err, j.Cause))
		}
		values = append(values, v)
	}
	return values
}

// cause tells why a proposal was suspended, if a check could not be made.
func cause(j *gate.Judgement) string {
	if j == nil || j.Decision != action.Suspend || j.Cause == nil {
		return ""
	}
	return detail(j.Cause)
}

// detail tells all that is known of a failure. It can quote values.
func detail(err error) string {
	if failure, ok := errors.AsType[*expr.Failure](err); ok {
		return strings.TrimSuffix(err.Error(), failure.Error()) + failure.Detail()
	}
	return err.Error()
}

// An Explanation is how one proposal is judged. It quotes values, so it is for the catalogue's author alone.
type Explanation struct {
	Tool      string          `json:"tool"`
	Subject   action.Subject  `json:"subject"`
	Now       string          `json:"now"`
	Arguments exact.Object    `json:"arguments,omitzero"`
	Facts     exact.Object    `json:"facts,omitzero"` // those that were needed
	Rules     []RuleValue     `json:"rules"`
	Decision  action.Decision `json:"decision"`
	Code      action.Code     `json:"code,omitempty"`
	Consents  []string        `json:"consents,omitempty"`
	Cause     string          `json:"cause,omitempty"` // of a check that could not be made
	Status    action.Status   `json:"status,omitempty"`
	Message   string          `json:"message,omitempty"`
	Summary   *action.Summary `json:"summary,omitempty"`
}

func explain(j *gate.Judgement) *Explanation {
	e := &Explanation{
		Tool: j.Scope.Tool, Subject: *j.Scope.Subject, Now: j.Scope.Now.Format("2006-01-02T15:04:05Z07:00"),
		Arguments: j.Scope.Args, Facts: j.Scope.KnownFacts(), Rules: ruleValues(j),
		Decision: j.Decision, Code: j.Code, Consents: consents(j.Needs), Message: j.Say, Cause: cause(j),
	}
	if j.Decision.Permits() && j.Tool.Summary != nil {
		if summary, err := policy.Summarize(j.Tool, j.Scope); err == nil {
			e.Summary = &summary
		}
	}
	return e
}

// consents names who must consent, and how many of them.
func consents(needs []action.Need) (names []string) {
	for _, n := range needs {
		name := cmp.Or(n.Group, "the user")
		if n.Quorum > 1 {
			name = fmt.Sprintf("%d of %s", n.Quorum, name)
		}
		names = append(names, name)
	}
	return names
}

// A Question is a proposal to explain.
type Question struct {
	Case      string              // part of the name of the case that sets the scene; by default, the first file does
	Tool      string              // by default, the case's last proposal, made after the steps before it
	Arguments string              // JSON
	Visitor   func(*gate.Opening) // changes who proposes
}

// Explain judges one proposal.
func (s *Set) Explain(ctx context.Context, q Question) (*Explanation, error) {
	c := &Case{Scene: s.scene}
	if q.Case != "" {
		named := s.named(q.Case)
		if exactly := slices.IndexFunc(named, func(c *Case) bool { return c.Name == q.Case }); exactly >= 0 {
			named = named[exactly : exactly+1]
		}
		if len(named) != 1 {
			return nil, fmt.Errorf("%d cases have %q in their name: name exactly one", len(named), q.Case)
		}
		c = named[0]
	}
	var before []*step
	proposal := step{move: proposes, tool: q.Tool, arguments: q.Arguments}
	for i, s := range c.steps {
		if q.Tool == "" && s.proposes() {
			before, proposal = c.steps[:i], *s
		}
	}
	if q.Tool == "" && c.needsModel() {
		return nil, errors.New("a model makes that case's proposals: name a tool and its arguments")
	}
	proposal.visitor = new(*cmp.Or(proposal.visitor, &c.Visitor))
	q.Visitor(proposal.visitor)

	stage, err := NewStage(ctx, s.Catalog)
	if err != nil {
		return nil, err
	}
	defer stage.Close()
	p, err := stage.open(ctx, c.Scene)
	for _, s := range before {
		if failed := p.take(s); refusalName(failed) == "" {
			err = cmp.Or(err, failed)
		}
	}
	p.judgements = nil
	if err = cmp.Or(err, p.take(&proposal)); err != nil {
		return nil, err
	}
	if p.judged() == nil {
		return nil, fmt.Errorf("no rule is tried: it repeats an action that is %s", p.told.Status)
	}
	e := explain(p.judged())
	e.Status, e.Message = p.told.Status, p.told.Message
	return e, nil
}

func (e *Explanation) String() string {
	var b strings.Builder
	who := "an anonymous visitor"
	if e.Subject.Verified {
		who = e.Subject.UserID
	}
	fmt.Fprintf(&b, "%s, for %s of tenant %s, at %s\n", e.Tool, who, e.Subject.Tenant, e.Now)
	if e.Arguments != nil {
		fmt.Fprintf(&b, "  arguments: %s\n", exact.Marshal(e.Arguments))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Facts)) {
		fmt.Fprintf(&b, "  facts.%s: %s\n", name, exact.Marshal(e.Facts[name]))
	}
	writeRules(&b, "  ", e.Rules)
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "%s: %s\n", label, text)
		}
	}
	line("Decision", string(e.Decision))
	line("Why", string(e.Code))
	line("Cause", e.Cause)
	line("Consent of", strings.Join(e.Consents, ", then "))
	line("Status", string(e.Status))
	if s := e.Summary; s != nil {
		line("Shown", strings.Join([]string{s.What, s.Object, s.Consequences, s.Undo}, " | "))
	}
	line("Told", e.Message)
	return printable(b.String())
}
