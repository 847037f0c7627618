package yamlfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
)

// Text returns a scalar exactly as it was written, be it `no`, `1.10` or a date. Blank text is a problem.
func (n *Node) Text() string {
	n.note(func(r *reading) { r.text = true })
	return n.scalar("text")
}

func (n *Node) scalar(what string) string {
	if !n.is(scalar, what) {
		return ""
	}
	if strings.TrimSpace(n.text) == "" {
		n.Errorf("%s is blank; it must be %s", n.name(), what)
		n.kind = broken
		return ""
	}
	return n.text
}

// Replace changes the text of a scalar, as when a variable is filled in. Replacing it with "" makes it read as zero
// without a problem. No method of Node quotes a scalar's text in a problem, but for OneOf and Value.
func (n *Node) Replace(text string) {
	if n.text = text; text == "" {
		n.kind = broken
	}
}

// Scalars calls visit with each scalar value in n, at any depth, and its text.
func (n *Node) Scalars(visit func(n *Node, text string)) {
	if n == nil {
		return
	}
	if n.kind == scalar {
		visit(n, n.text)
	}
	for _, item := range n.items {
		item.Scalars(visit)
	}
}

// OneOf returns text that is one of the choices, or "".
func (n *Node) OneOf(choices ...string) string {
	n.noteScalar(func() Schema { return Schema{"enum": slices.Clone(choices)} })
	text := n.scalar("one of " + strings.Join(choices, ", "))
	if text == "" || slices.Contains(choices, text) {
		return text
	}
	n.Errorf("%s cannot be %q", n.name(), text).Suggest(text, "the choices", choices)
	return ""
}

// Bool reads true or false.
func (n *Node) Bool() bool {
	n.noteScalar(func() Schema { return Schema{"type": "boolean"} })
	text := strings.ToLower(n.scalar("true or false"))
	if text != "" && text != "true" && text != "false" {
		n.Errorf("%s must be true or false", n.name())
	}
	return text == "true"
}

// Int reads a whole number from least to most.
func (n *Node) Int(least, most int) int {
	n.noteScalar(func() Schema { return Schema{"type": "integer", "minimum": least} }) // most can depend on the file
	text := n.scalar("a whole number")
	i, err := strconv.Atoi(text)
	if text != "" && (err != nil || i < least || i > most) {
		n.Errorf("%s must be a whole number from %d to %d", n.name(), least, most)
		return 0
	}
	return i
}

// Duration reads a length of time above zero, such as 90s, 1h30m or 2d. A day is 24 hours.
func (n *Node) Duration() time.Duration {
	n.noteScalar(func() Schema { return Schema{"type": "string", "examples": []string{"90s", "10m", "24h", "30d"}} })
	text := n.scalar("a duration")
	if text == "" {
		return 0
	}
	d, ok := i18n.Duration(text)
	if !ok || d == 0 {
		n.Errorf("%s must be a duration above zero", n.name()).Hintf("write it like 90s, 10m, 1h30m or 2d")
		return 0
	}
	return d
}

// Size reads a number of bytes from 1 to most, such as 500kB or 4 MiB.
func (n *Node) Size(most int64) int64 {
	n.noteScalar(func() Schema { return Schema{"type": []string{"string", "integer"}, "examples": []string{"4 MiB"}} })
	text := n.scalar("a size")
	if text == "" {
		return 0
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || strings.Contains(text, ",") || size == 0 || size > uint64(most) { // "1,5 MB" would be read as 15
		n.Errorf("%s must be a size of at most %s", n.name(), humanize.IBytes(uint64(most))).
			Hintf("write it like 500 kB or 4 MiB")
		return 0
	}
	return int64(size)
}

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	yamlNumber = regexp.MustCompile(
		`^[-+]?((\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?|0x[\da-fA-F_]+|0o[0-7_]+|0b[01_]+|\.(?i:inf|nan))$`)
)

// Value returns n as a value of package exact. Unless quoted, true, false, null and JSON's numbers are what they are in
// JSON; all else, such as `no` or a date, is text. What only YAML takes for a number, such as 007, is a problem.
func (n *Node) Value() any {
	n.note(func(r *reading) { r.anything = true })
	switch {
	case n == nil || n.kind == broken:
		return nil
	case n.kind == mapping:
		object := make(map[string]any, len(n.items))
		for name, value := range n.Pairs() {
			object[name] = value.Value()
		}
		return object
	case n.kind == list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.Value()
		}
		return items
	case !n.isPlain():
		return n.text
	}
	return n.plainValue()
}

// Plain returns what a scalar with no quotes stands for: true, false, null or one of JSON's numbers, or else its text.
func Plain(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if jsonNumber.MatchString(text) && exact.InRange(exact.Number(text)) {
		return exact.Number(text)
	}
	return text
}

func (n *Node) plainValue() any {
	switch value := Plain(n.text); {
	case value != n.text:
		return value
	case jsonNumber.MatchString(n.text):
		n.Errorf("the number has too many digits, or too large an exponent").Hintf("if it is text, put it in quotes")
	case yamlNumber.MatchString(n.text):
		n.Errorf("%s could be a number or text", n.text).
			Hintf("put it in quotes, or write a plain number such as 7 or 0.5")
	}
	return n.text
}
