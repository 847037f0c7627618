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
		Decision: j.Decision, Code: j.Code, Consents: consents(j.Needs), Message: j.Say,
	}
	if j.Decision == action.Suspend && j.Cause != nil {
		e.Cause = detail(j.Cause)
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

// Explain judges one proposal in a scene.
func (s *Stage) Explain(ctx context.Context, scene Scene, tool string, arguments any) (*Explanation, error) {
	v, j, err := s.Judge(ctx, scene, tool, arguments)
	if err != nil {
		return nil, err
	}
	e := explain(j)
	e.Status, e.Message = v.Status, v.Message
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
