// Package yamlfile reads the YAML that people write, and tells them of all their mistakes at once, each with its place.
//
// A [Report] parses files into [Node]s. Asking a node for a kind of value that it does not hold adds a problem to the
// report and returns the zero value, and a nil node stands for an absent one. So a reader runs straight through and
// asks [Report.Err] at the end. Nothing is silently misread: a scalar keeps its text until it is asked for as a type.
package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Problem is one mistake in a file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`              // from 1
	Column  int    `json:"column"`            // from 1, in characters
	Subject string `json:"subject,omitempty"` // what it is in, such as: rule "late"
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func (p *Problem) String() string {
	text := fmt.Sprintf("%s:%d:%d: ", p.File, p.Line, p.Column)
	if p.Subject != "" {
		text += p.Subject + ": "
	}
	text += p.Message
	if p.Hint != "" {
		text += "\n  hint: " + p.Hint
	}
	return text
}

// Hintf says how to mend the problem.
func (p *Problem) Hintf(format string, args ...any) { p.Hint = fmt.Sprintf(format, args...) }

// Problems are mistakes, sorted by place.
type Problems []*Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// A Report collects the problems of some files. The zero value is ready for use.
type Report struct {
	Recording *Recording // nil unless a schema is being made

	problems Problems
	aliased  int // how much its files have grown through aliases
}

// Len is the number of problems so far. Compare it before and after a step to skip checks that depend on that step.
func (r *Report) Len() int { return len(r.problems) }

// Err returns the [Problems], or nil. A mistake that was met several times, as through an alias, is told once.
func (r *Report) Err() error {
	if len(r.problems) == 0 {
		return nil
	}
	compare := func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	}
	sorted := slices.Clone(r.problems)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b *Problem) bool { return compare(a, b) == 0 })
}

func (r *Report) add(file string, line, column int, message string) *Problem {
	p := &Problem{File: file, Line: line, Column: column, Message: message}
	r.problems = append(r.problems, p)
	return p
}
