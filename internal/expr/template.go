package expr

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"cel.dev/cel-go/common/types"
)

// A Template is text with {{ expressions }} in it. It is safe for concurrent use.
type Template struct {
	parts []part
	tail  string
	uses  Uses
}

type part struct {
	text string
	then *Expr
}

// Template compiles text with {{ expressions }} in it.
func (e *Env) Template(src string) (*Template, *Error) {
	t := &Template{tail: src}
	for {
		text, rest, found := strings.Cut(t.tail, "{{")
		if !found {
			return t, nil
		}
		start := utf8.RuneCountInString(src[:len(src)-len(rest)])
		end := closing(rest)
		if end < 0 {
			return nil, &Error{start - 2, "{{ is never closed", "end the expression with }}, and check its quotes and braces"}
		}
		x, mistake := e.Compile(rest[:end])
		if mistake != nil {
			mistake.Offset += start
			return nil, mistake
		}
		t.uses.add(x.uses, func(offset int) int { return start + offset })
		t.uses.PrintsNow = t.uses.PrintsNow || x.uses.PrintsNow
		t.parts, t.tail = append(t.parts, part{text, x}), rest[end+2:]
	}
}

// braceOrString finds a brace, or one of CEL's strings: raw, triple-quoted or plain.
var braceOrString = regexp.MustCompile(`(?s)[{}]` +
	`|[rR][bB]?(?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')` +
	`|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''` +
	`|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'`)

// closing returns the index of the first }} that is outside strings and maps, or -1.
func closing(src string) int {
	for at, depth := 0, 0; ; {
		span := braceOrString.FindStringIndex(src[at:])
		if span == nil {
			return -1
		}
		switch i := at + span[0]; {
		case depth == 0 && strings.HasPrefix(src[i:], "}}"):
			return i
		case src[i] == '{':
			depth++
		case src[i] == '}':
			depth--
		}
		at += span[1]
	}
}

// Uses tells what t's expressions depend on.
func (t *Template) Uses() Uses { return t.uses }

// Outline is t's text, with an ellipsis for each expression.
func (t *Template) Outline() string {
	var out strings.Builder
	for _, p := range t.parts {
		out.WriteString(p.text + "…")
	}
	return out.String() + t.tail
}

// Render fills in t. The error is a [*Failure].
func (t *Template) Render(s *Scope) (_ string, err error) {
	if len(t.parts) == 0 {
		return t.tail, nil
	}
	defer catch(&err)
	var out strings.Builder
	for _, p := range t.parts {
		v := p.then.run(s, nil)
		s.weigh(v)
		if v = s.print(v); types.IsError(v) {
			return "", asError(v)
		}
		out.WriteString(p.text)
		out.WriteString(textOf(v))
	}
	return out.String() + t.tail, nil
}
