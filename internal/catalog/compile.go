package catalog

import (
	"iter"
	"regexp"
	"strings"

	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A place is where in a tool an expression stands, which settles what it may use.
type place struct {
	name      string // as a problem calls it
	result    bool   // there is a reply by then
	settled   bool   // it names the action, so it depends on nothing that can change
	hashed    bool   // its value is part of what a person consents to
	whenRead  bool   // read() evaluates it
	binds     bool   // bound arguments have no value yet
	shared    bool   // in a top-level rule
	concealed bool   // it is also said when there is no result
}

// A snippet is an expression or template that compiled, kept for the checks that need the whole catalogue.
type snippet struct {
	node *yamlfile.Node
	uses expr.Uses
	at   place
}

// A reader reads the expressions of one tool or rule.
type reader struct {
	*loader
	snippets []snippet
}

type form int

const (
	asValue form = iota
	asCondition
	asTemplate
)

type compiled struct {
	expr     *expr.Expr
	template *expr.Template
	uses     expr.Uses
	mistake  *expr.Error
}

func (r *reader) value(n *yamlfile.Node, at place) *expr.Expr { return r.compile(n, asValue, at).expr }

func (r *reader) condition(n *yamlfile.Node, at place) *expr.Expr {
	return r.compile(n, asCondition, at).expr
}

// values compiles a map of expressions. The result is nil only if n is absent.
func (r *reader) values(n *yamlfile.Node, pairs iter.Seq2[string, *yamlfile.Node], at place) map[string]*expr.Expr {
	if n == nil {
		return nil
	}
	values := map[string]*expr.Expr{}
	for name, value := range pairs {
		values[name] = r.value(value, at)
	}
	return values
}

func (r *reader) compile(n *yamlfile.Node, as form, at place) compiled {
	source := n.Text()
	if source == "" {
		return compiled{}
	}
	if as == asTemplate {
		source = strings.TrimRight(source, "\n") // which a block scalar adds
	}
	c := r.compileSource(source, as)
	if c.mistake != nil {
		if as != asTemplate && strings.HasPrefix(source, "{{") {
			c.mistake.Hint = "this is an expression, not a template: leave out {{ and }}"
		}
		reportMistake(n, c.mistake)
		return compiled{}
	}
	r.UsesExposure = r.UsesExposure || c.uses.Exposure
	r.snippets = append(r.snippets, snippet{n, c.uses, at})
	return c
}

func (l *loader) compileSource(source string, as form) (c compiled) {
	switch as {
	case asValue:
		c.expr, c.mistake = l.compiler.Compile(source)
	case asCondition:
		c.expr, c.mistake = l.compiler.Condition(source)
	case asTemplate:
		c.template, c.mistake = l.compiler.Template(source)
	}
	switch {
	case c.mistake != nil:
	case as == asTemplate:
		c.uses = c.template.Uses()
	default:
		c.uses = c.expr.Uses()
	}
	return c
}

func reportMistake(n *yamlfile.Node, mistake *expr.Error) {
	n.ErrorAt(mistake.Offset, "%s", mistake.Message).Hint = mistake.Hint
}

// errorAt reports a problem at the first whole word that is name, from an offset on, or else at that offset.
func (s snippet) errorAt(offset int, name, format string, args ...any) *yamlfile.Problem {
	source := []rune(s.node.Text())
	rest := string(source[min(offset, len(source)):])
	if m := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).FindStringIndex(rest); m != nil {
		offset += runesBefore(rest, m[0])
	}
	return s.node.ErrorAt(offset, format, args...)
}
