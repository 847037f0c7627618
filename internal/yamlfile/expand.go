package yamlfile

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	maxDepth   = 100
	maxAliased = 250_000 // values that aliases may add to the files of one report
	valueBytes = 64      // long text counts as one more value for each this many bytes
)

// numberSign finds the comment in `say: Order #12 is late`, which was hardly meant as one.
var numberSign = regexp.MustCompile(`^#[\d{]`)

// An expander copies the parser's tree into Nodes. Each use of an alias gets its own copy.
type expander struct {
	file    *file
	alias   *yaml.Node // the outermost alias being expanded
	stopped bool       // a limit was passed
}

func (e *expander) expand(y *yaml.Node, parent *Node, depth int) *Node {
	n := &Node{file: e.file, parent: parent, line: y.Line, column: y.Column, style: y.Style, text: y.Value}
	if !e.withinLimits(y, depth) {
		return n
	}
	switch y.Kind {
	case yaml.AliasNode:
		if e.alias == nil {
			e.alias = y
			defer func() { e.alias = nil }()
		}
		return e.expand(y.Alias, parent, depth+1)
	case yaml.MappingNode:
		n.kind = mapping
		e.expandPairs(n, y.Content, depth)
	case yaml.SequenceNode:
		n.kind = list
		for _, item := range y.Content {
			n.items = append(n.items, e.expand(item, n, depth+1))
		}
	default:
		n.kind = scalar
		if y.Style == 0 && numberSign.MatchString(y.LineComment) {
			n.Errorf("YAML takes the rest of the line, from ` #` on, for a comment").
				Hintf(quoteHint + ", or a space after the #")
		}
	}
	if e.hasTag(y) {
		n.Errorf("YAML reads a leading `!` as a tag").Hintf(quoteHint)
		n.kind = broken
	}
	return n
}

// hasTag finds what would turn `when: !facts.paid` into something else. The parser keeps no trace of a lone "!".
func (e *expander) hasTag(y *yaml.Node) bool {
	if y.Style&yaml.TaggedStyle != 0 {
		return y.Tag != "!!str"
	}
	if y.Kind != yaml.ScalarNode || e.alias != nil { // an alias's value was looked at under its anchor
		return false
	}
	source := e.file.from(y.Line, y.Column)
	if y.Anchor != "" {
		source = strings.TrimLeft(strings.TrimPrefix(source, "&"+y.Anchor), " \t")
	}
	return strings.HasPrefix(source, "!")
}

func (e *expander) withinLimits(y *yaml.Node, depth int) bool {
	if e.stopped {
		return false
	}
	report, at := e.file.report, y
	if e.alias != nil {
		at = e.alias
		report.aliased += 1 + len(y.Value)/valueBytes
	}
	switch {
	case depth > maxDepth:
		report.add(e.file.name, at.Line, at.Column, "values are nested too deeply").
			Hintf("the limit is %d levels, and an anchor cannot hold its own alias", maxDepth)
	case e.alias != nil && report.aliased > maxAliased:
		report.add(e.file.name, at.Line, at.Column, "aliases expand to too much").
			Hintf("the limit is %d values", maxAliased)
	default:
		return true
	}
	e.stopped = true
	return false
}

// expandPairs fills in a mapping. Its own keys win over merged ones, and earlier merged ones over later ones.
func (e *expander) expandPairs(n *Node, content []*yaml.Node, depth int) {
	seen := make(map[string]*Node, len(content)/2)
	var merged []*Node
	for i := 0; i+1 < len(content) && !e.stopped; i += 2 {
		key, value := e.expand(content[i], n, depth+1), e.expand(content[i+1], n, depth+1)
		switch first := seen[key.text]; {
		case key.kind == broken:
		case key.kind != scalar:
			n.Errorf("YAML reads a leading `{` as the start of a map").Hintf(quoteHint)
			n.kind = broken
		case key.text == "<<" && key.style == 0:
			merged = append(merged, value.OneOrMore()...)
		case first != nil:
			key.Errorf("duplicate key %q", key.text).Hintf("it is also on line %d", first.line)
		default:
			seen[key.text], value.key = key, key
			n.items = append(n.items, value)
		}
	}
	for _, other := range merged {
		for name, value := range other.Pairs() {
			if seen[name] == nil {
				seen[name], value.parent, value.key.parent = value.key, n, n
				n.items = append(n.items, value)
			}
		}
	}
}
