package policy_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/policy"
)

// rules are named for what they do. The scope's id is 1, and its backend is down.
var rules = map[string]string{
	"allow":     `then: allow, reason: Harmless.`,
	"never":     `then: allow, reason: Harmless., when: args.id == 2`,
	"warn":      `then: warn, reason: Reason., say: "Mind {{ args.id }}."`,
	"terse":     `then: warn, reason: {en: Reason., fr: Raison., pt: Razão.}`,
	"mute-warn": `then: warn, reason: Reason., say: "{{ facts.down }}"`,
	"confirm":   `then: confirm`,
	"approve":   `then: approve, by: sales, answer_within: 4h, reason: {en: Large., fr: Gros., pt: Grande.}`,
	"hurry":     `then: approve, by: sales, answer_within: 1h`,
	"legal":     `then: approve, by: legal`,
	"handoff":   `then: handoff, to: desk, say: Ask us.`,
	"block":     `then: block, say: First.`,
	"block2":    `then: block, say: Second.`,
	"mute":      `then: block, say: "{{ facts.down }}"`,
	"error":     `then: block, when: facts.down == null`,
	"mine":      `then: allow, when: result.owner == user.id`,
	"sealed":    `then: block, when: result.sealed, say: Sealed.`,
}

// withRules loads a tool with the named rules. Those after a "|" are top-level.
func withRules(tb testing.TB, kind, names string) *catalog.Tool {
	tb.Helper()
	list := func(names, extra string) string {
		var items []string
		for name := range strings.FieldsSeq(names) {
			items = append(items, "{id: "+name+", "+rules[name]+extra+"}")
		}
		return "rules: [" + strings.Join(items, ", ") + "]\n"
	}
	own, shared, _ := strings.Cut(names, "|")
	if strings.Contains(list(names, ""), "facts.") {
		kind += `    facts: {down: 'read("lookup", {})'}` + "\n"
	}
	return load(tb, kind+anyID+"    "+list(own, "")+list(shared, ", tools: [subject]"))
}

// brief writes the parts of a verdict that are set.
func brief(v policy.Verdict) string {
	parts := []string{string(v.Decision), string(v.Code), fmt.Sprint(v.Rules), v.Say, v.To}
	parts = append(parts, v.Warnings...)
	for _, id := range v.Failed {
		parts = append(parts, "failed:"+id)
	}
	for _, need := range v.Needs {
		parts = append(parts, "needs:"+need.Group)
	}
	if v.Concealed {
		parts = append(parts, "concealed")
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func TestTheStrictestRuleWinsAndNoneMeansBlocked(t *testing.T) {
	for names, want := range map[string]string{
		"allow":                   "allow [allow]",
		"never":                   "block no_rule []",
		"allow warn terse":        "warn [allow warn terse] Mind 1. Raison.",
		"confirm warn":            "confirm [confirm warn] Mind 1. needs:",
		"approve confirm | legal": "approve [approve confirm legal] needs:sales needs: needs:legal",
		"warn confirm handoff":    "handoff by_rule [warn confirm handoff] Ask us. desk",
		"handoff block block2":    "block by_rule [handoff block block2] First.",
		"never | confirm":         "block no_rule [confirm]",
		"never | approve":         "block no_rule [approve]",
		"never | warn":            "block no_rule [warn]",
		"never | handoff":         "handoff by_rule [handoff] Ask us. desk",
		"allow | block":           "block by_rule [allow block] First.",
		"allow | confirm":         "confirm [allow confirm] needs:",
		"confirm error":           "suspend check_failed [confirm] failed:error",
		"never error":             "suspend check_failed [] failed:error",
		"handoff error":           "suspend check_failed [handoff] failed:error",
		"error block":             "block by_rule [block] First. failed:error",
		"allow mute block2":       "block by_rule [allow mute block2] failed:mute",
		"mute-warn":               "suspend check_failed [mute-warn] failed:mute-warn",
	} {
		tool := withRules(t, execute+summary, names)
		v := policy.Judge(tool, scopeOf(tool, object(t, `{"id":1}`)))
		if got := brief(v); got != want {
			t.Errorf("%s: %q, want %q", names, got, want)
		}
		if errors.Is(v.Cause, errOutage) != (v.Failed != nil) {
			t.Errorf("%s: cause %v", names, v.Cause)
		}
	}
}

func TestNeedsOfOneGroupMerge(t *testing.T) {
	tool := withRules(t, execute+summary, "approve hurry")
	want := []action.Need{{
		Group: "sales", Quorum: 1, AnswerWithin: time.Hour, ValidFor: action.DefaultValidFor,
		Asked: []action.Reason{{Rule: "approve", Why: "Gros."}, {Rule: "hurry"}},
	}}
	if got := policy.Judge(tool, scopeOf(tool, nil)).Needs; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if asked := tool.Rules[0].Needs[0].Asked; asked != nil {
		t.Errorf("the catalogue was modified: %v", asked)
	}
}

func TestReadsAreJudgedBeforeAndAfterTheCall(t *testing.T) {
	const own, anothers, sealed = `{"owner":"user-ines"}`, `{"owner":"user-other"}`, `{"owner":"user-ines","sealed":true}`
	for _, c := range []struct{ names, result, want string }{
		{"mine block", own, "before: block by_rule [block] First."},
		{"mine handoff", own, "before: handoff by_rule [handoff] Ask us. desk"},
		{"mine error", own, "before: suspend check_failed [] failed:error"},
		{"never sealed", own, "before: block no_rule [] concealed"},
		{"mine", own, "allow [mine]"},
		{"never | allow", own, "allow [allow]"},
		{"mine", anothers, "block no_rule [] concealed"},
		{"warn sealed", sealed, "block by_rule [warn sealed] concealed"},
		{"mine sealed", own, "suspend check_failed [mine] failed:sealed"},
	} {
		tool := withRules(t, read+returnsAll, c.names)
		scope := scopeOf(tool, object(t, `{"id":1}`))
		v, final := policy.BeforeCall(tool, scope)
		got := "before: " + brief(v)
		if !final {
			scope.Result = parse(t, c.result)
			got = brief(policy.Judge(tool, scope))
		}
		if got != c.want {
			t.Errorf("%s on %s: %q, want %q", c.names, c.result, got, c.want)
		}
	}
}

func TestTrace(t *testing.T) {
	tool := withRules(t, execute+summary, "never error | warn")
	var got []string
	for _, step := range policy.Trace(tool, scopeOf(tool, object(t, `{"id":1}`))) {
		got = append(got, fmt.Sprintf("%s %t %t %q", step.Rule.ID, step.Matched, step.Err != nil, step.Warning))
	}
	if want := []string{`never false false ""`, `error false true ""`, `warn true false "Mind 1."`}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkJudge(b *testing.B) {
	tool := withRules(b, read+returnsAll, "mine sealed")
	scope := scopeOf(tool, object(b, `{"id":1}`))
	scope.Result = parse(b, `{"owner":"user-ines","sealed":false}`)
	b.ReportAllocs()
	for b.Loop() {
		fresh := *scope // a scope has a budget, and serves one evaluation
		if v := policy.Judge(tool, &fresh); v.Decision != action.Allow {
			b.Fatal(brief(v))
		}
	}
}
