package yamlfile

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/aval-gateway/aval/internal/spelling"
)

type kind uint8

const (
	broken kind = iota // its problem is already reported
	scalar
	list
	mapping
)

// A Node is a value in a file. A nil Node is an absent value: it reads as zero, and only Errorf and its like need more.
type Node struct {
	kind         kind
	style        yaml.Style
	line, column int
	text         string
	subject      string
	items        []*Node // of a list, or the values of a mapping
	key          *Node   // of a value in a mapping
	parent       *Node
	file         *file
}

// About names n in the problems that are found within it, as in: rule "late".
func (n *Node) About(kind, name string) { n.subject = kind + " " + strconv.Quote(name) }

// Errorf reports a problem at n, which must not be nil.
func (n *Node) Errorf(format string, args ...any) *Problem {
	p := n.file.report.add(n.file.name, n.line, n.column, fmt.Sprintf(format, args...))
	for ; n != nil && p.Subject == ""; n = n.parent {
		p.Subject = n.subject
	}
	return p
}

// Place returns "file:line", for a hint that points at n.
func (n *Node) Place() string { return n.file.name + ":" + strconv.Itoa(n.line) }

// Key returns the key whose value n is, or else n itself. It is the place for a problem with n as a whole.
func (n *Node) Key() *Node {
	if n == nil || n.key == nil {
		return n
	}
	return n.key
}

// IsMap reports whether n is a map.
func (n *Node) IsMap() bool {
	n.note(func(r *reading) { r.askedMap = true })
	return n != nil && n.kind == mapping
}

// IsList reports whether n is a list.
func (n *Node) IsList() bool {
	n.note(func(r *reading) { r.askedList = true })
	return n != nil && n.kind == list
}

// IsEmpty reports whether n is absent, or has nothing written in it.
func (n *Node) IsEmpty() bool {
	n.note(func(r *reading) { r.mayBeEmpty = true })
	return n == nil || n.isBlank()
}

func (n *Node) isBlank() bool { return n.kind == scalar && n.isPlain() && n.text == "" }

func (n *Node) isPlain() bool { return n.style == 0 }

// is reports whether n is of the kind wanted, and makes it a problem, once, if n is there and is not.
func (n *Node) is(want kind, what string) bool {
	if n == nil || n.kind == broken {
		return false
	}
	if n.kind == want && !n.isBlank() {
		return true
	}
	switch {
	case n.isBlank():
		n.Key().Errorf("%s is empty; it must be %s", n.name(), what)
	case want == scalar && n.style&yaml.FlowStyle != 0:
		n.Errorf("%s must be %s", n.name(), what).Hintf("if it starts with a bracket or a brace, " + quoteHint)
	default:
		n.Errorf("%s must be %s", n.name(), what)
	}
	n.kind = broken
	return false
}

func (n *Node) name() string {
	switch {
	case n.key != nil:
		return "`" + n.key.text + "`"
	case n.parent != nil:
		return "an item of " + n.parent.name()
	}
	return "the file"
}

// List returns the items of a list.
func (n *Node) List() []*Node {
	n.note(func(r *reading) { r.list = true })
	if !n.is(list, "a list") {
		return nil
	}
	return n.items
}

// OneOrMore returns the items of a list, or else n alone.
func (n *Node) OneOrMore() []*Node {
	n.note(func(r *reading) { r.oneOrMore = true })
	switch {
	case n == nil:
		return nil
	case n.kind == list:
		return n.items
	}
	return []*Node{n}
}

// Pairs yields the keys and values of a map whose keys are the writer's to choose, in the order written.
func (n *Node) Pairs() iter.Seq2[string, *Node] {
	n.note(func(r *reading) { r.pairs = true })
	return func(yield func(string, *Node) bool) {
		if !n.is(mapping, "a map") {
			return
		}
		for _, value := range n.items {
			if value.isCutOff() {
				value.key.Errorf("%q has no value", value.key.text).
					Hintf("if a comma cut a sentence short, " + quoteHint)
				continue
			}
			if !yield(value.key.text, value) {
				return
			}
		}
	}
}

// isCutOff recognises the end of a sentence that YAML took for a key, as in {en: Sorry, it is late}.
func (n *Node) isCutOff() bool { return n.isBlank() && n.parent.style&yaml.FlowStyle != 0 }

// At returns the value at a path of keys and list indexes, or nil. It reports nothing.
func (n *Node) At(path ...string) *Node {
	for _, step := range path {
		if n == nil {
			break
		}
		i := slices.IndexFunc(n.items, func(item *Node) bool { return item.key != nil && item.key.text == step })
		if index, err := strconv.Atoi(step); err == nil && n.kind == list {
			i = index
		}
		if i < 0 || i >= len(n.items) {
			return nil
		}
		n = n.items[i]
	}
	return n
}

// AppendContent appends all that a loader can learn from n: not its comments, its layout or its place.
func (n *Node) AppendContent(b []byte) []byte {
	if n.key != nil {
		b = strconv.AppendQuote(b, n.key.text)
	}
	if b = append(b, '(', '0'+byte(n.kind)); n.kind == scalar {
		b = strconv.AppendBool(strconv.AppendQuote(b, n.text), n.isPlain())
	}
	for _, item := range n.items {
		b = item.AppendContent(b)
	}
	return append(b, ')')
}

// Fields are the values of a map whose keys are fixed.
type Fields struct {
	node   *Node
	values map[string]*Node
}

// Fields reads a map that may have only the known keys. A misspelt key is reported and then read as the key that was
// meant, so that one slip makes one problem.
func (n *Node) Fields(known ...string) Fields {
	n.note(func(r *reading) { r.known = slices.Clone(known) })
	f := Fields{node: n, values: map[string]*Node{}}
	for name, value := range n.Pairs() {
		if !slices.Contains(known, name) {
			value.key.Errorf("unknown key %q", name).Suggest(name, "the keys here", known)
			if name = spelling.Closest(name, known); name == "" || n.At(name) != nil {
				continue
			}
		}
		f.values[name] = value
	}
	return f
}

// Get returns a key's value, or nil.
func (f Fields) Get(key string) *Node { return f.values[key] }

// Default gives a key a value if it has none.
func (f Fields) Default(key string, value *Node) {
	if f.values[key] == nil {
		f.values[key] = value
	}
}

// Need is like Get, but an absent key is a problem, with a hint on what to write.
func (f Fields) Need(key, hint string) *Node {
	f.node.note(func(r *reading) { r.needed[key] = hint })
	value := f.values[key]
	if value == nil && f.node.IsMap() {
		p := f.node.Errorf("`%s` is missing", key)
		p.Line, p.Column, p.Hint = f.node.Key().line, f.node.Key().column, hint
	}
	return value
}

// Refuse reports and forgets those of keys that are there. The reason follows the key's name.
func (f Fields) Refuse(reason string, keys ...string) {
	f.node.note(func(r *reading) { r.refused = append(r.refused, keys...) })
	for _, key := range keys {
		if value := f.values[key]; value != nil {
			value.key.Errorf("`%s` %s", key, reason).Hintf("remove it")
			delete(f.values, key)
		}
	}
}
