package golden

import (
	"fmt"
	"strings"
	"unicode"
)

// Text returns the report for a terminal. Unless verbose, it leaves out the cases that simply passed.
func (r *Report) Text(verbose bool) string {
	var b strings.Builder
	for _, t := range r.Trials {
		if verbose || t.Result != Passed || t.Rate != nil {
			fmt.Fprintf(&b, "%-8s  %s: %s\n%s", t.Result, t.class(), t.Name, t.account())
		}
	}
	if u := r.Unreached; u != nil {
		for _, tool := range u.Tools {
			fmt.Fprintf(&b, "No case reaches the tool %s.\n", tool)
		}
		for _, rule := range u.Rules {
			fmt.Fprintf(&b, "No case reaches the rule %s.\n", rule)
		}
		for _, kind := range u.Kinds {
			fmt.Fprintf(&b, "No case is %s.\n", kind)
		}
	}
	fmt.Fprintf(&b, "%d passed, %d failed", r.Count(Passed), r.Count(Failed))
	for _, result := range []Result{Accepted, Skipped} {
		if n := r.Count(result); n > 0 {
			fmt.Fprintf(&b, ", %d %s", n, result)
		}
	}
	if b.WriteString("."); r.Unreached != nil && !r.Unreached.Any() {
		b.WriteString(" Every tool and rule is reached.")
	}
	return printable(b.String())
}

// account tells what happened in a trial, in indented lines.
func (t *Trial) account() string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, "          "+format+"\n", args...) }
	if t.Rate != nil {
		line("%.0f of %d runs ended as expected (%.0f%%)", *t.Rate*float64(t.Runs), t.Runs, *t.Rate*100)
	}
	if t.Detail != "" {
		line("%s", t.Detail)
	}
	if t.Advice != "" {
		line("advice: %s", t.Advice)
	}
	f := t.Failure
	if f == nil {
		return b.String()
	}
	if f.Error != "" {
		line("%s: step %d: %s", f.Place, f.Step, f.Error)
	}
	for _, m := range f.Mismatches {
		line("%s: step %d: %s", f.Place, f.Step, m.What)
		line("  expected: %s", m.Expected)
		line("  actual:   %s", m.Actual)
	}
	if f.Message != "" {
		line("the agent was told: %s", f.Message)
	}
	if f.Cause != "" {
		line("a check could not be made: %s", f.Cause)
	}
	writeRules(&b, "          ", f.Rules)
	return b.String()
}

func writeRules(b *strings.Builder, indent string, rules []RuleValue) {
	for _, v := range rules {
		fmt.Fprintf(b, "%s%-5s  %s (%s)", indent, v.Value, v.Rule, v.Then)
		if v.When != "" {
			b.WriteString(": " + v.When)
		}
		if b.WriteString("\n"); v.Error != "" {
			fmt.Fprintf(b, "%s       %s\n", indent, v.Error)
		}
	}
}

// printable keeps what a model or a user wrote from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimRight(text, "\n"))
}
