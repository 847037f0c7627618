package catalog

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	signature  = regexp.MustCompile(`^(\w+)\s*\((.*)\)$`)
)

// isIdentifier reports whether expressions can spell name, and makes it a problem at n if not.
func isIdentifier(n *yamlfile.Node, name string) bool {
	ok := identifier.MatchString(name)
	if !ok {
		n.Errorf("%q cannot be a name in an expression", name).
			Hintf("use letters, digits and _, and start with a letter")
	}
	return ok
}

func (l *loader) readConstants(key string) {
	builtIn, _ := expr.NewEnv(nil, nil)
	for name, n := range l.definitions(key, "constant") {
		if !isIdentifier(n.Key(), name) {
			continue
		}
		if _, unknown := builtIn.Compile(name); unknown == nil { // a rule would read the one for the other
			n.Key().Errorf("expressions already have this name").Hintf("choose another")
		}
		l.constants[name], l.defined[name] = n.Value(), n.Key()
	}
}

func (l *loader) readFunctions(key string) {
	functions, bodies := map[string]expr.Function{}, map[string]*yamlfile.Node{}
	for head, n := range l.definitions(key, "function") {
		name, params, body := readFunction(head, n)
		if first := l.defined[name]; first != nil {
			n.Key().Errorf("%q is defined twice", name).Hintf("it is also at %s", first.Place())
		} else if isIdentifier(n.Key(), name) {
			// A function without a body is still declared, so that its calls are not mistakes too.
			functions[name] = expr.Function{Params: params, Body: cmp.Or(body.Text(), "dyn(null)")}
			bodies[name], l.defined[name] = body, n.Key()
		}
	}
	var mistakes map[string]*expr.Error
	l.compiler, mistakes = expr.NewEnv(l.constants, functions)
	for name, mistake := range mistakes {
		reportMistake(cmp.Or(bodies[name], l.defined[name]), mistake)
	}
}

// readFunction reads either `name(a, b): body` or `name: {params: [a, b], body: body}`.
func readFunction(head string, n *yamlfile.Node) (name string, params []string, body *yamlfile.Node) {
	if m := signature.FindStringSubmatch(head); m != nil {
		n.About("function", m[1])
		if strings.TrimSpace(m[2]) != "" {
			for param := range strings.SplitSeq(m[2], ",") {
				params = append(params, strings.TrimSpace(param))
			}
		}
		return m[1], params, n
	}
	if !n.IsMap() {
		n.Key().Errorf("its parameters are missing").Hintf("write `%s(a, b):`, or `%[1]s():` if it has none", head)
		return head, nil, nil
	}
	f := n.Fields("params", "body")
	for _, param := range f.Get("params").OneOrMore() {
		params = append(params, param.Text())
	}
	return head, params, f.Need("body", "write the expression that the function stands for")
}
