package importer

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/schema"
)

const lineWidth = 120

// A writer lays out YAML as a person would: on one line what fits there. Every value passes through scalar.
type writer struct{ bytes.Buffer }

func (w *writer) line(depth int, text string) {
	w.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

func (w *writer) comment(depth int, text string) { w.line(depth, "# "+oneLine(text)) }

func (w *writer) entry(depth int, key string, v any) { w.value(depth, scalar(key)+":", v) }

func (w *writer) block(depth int, key string, o object) {
	w.line(depth, scalar(key)+":")
	w.members(depth+1, o)
}

func (w *writer) members(depth int, o object) {
	for _, key := range inOrder(o) {
		w.entry(depth, key, o[key])
	}
}

// value writes v after lead, which is a key or a dash.
func (w *writer) value(depth int, lead string, v any) {
	if text, fits := flow(v, lineWidth-2*depth-len(lead)-1); fits {
		w.line(depth, lead+" "+text)
		return
	}
	switch v := v.(type) {
	case object:
		if lead != "-" {
			w.line(depth, lead)
		}
		start := w.Len()
		if w.members(depth+1, v); lead == "-" { // the first member shares the dash's line
			w.Bytes()[start+2*depth] = '-'
		}
	case []any:
		w.line(depth, lead)
		for _, item := range v {
			w.value(depth+1, "-", item)
		}
	default:
		w.line(depth, lead+" "+scalar(v))
	}
}

// flow writes v on one line, unless that takes more than room.
func flow(v any, room int) (text string, fits bool) {
	var parts []string
	add := func(lead string, v any) bool {
		part, fits := flow(v, room-len(lead)-2)
		parts, room = append(parts, lead+part), room-len(lead)-len(part)-2
		return fits && room >= 0
	}
	switch v := v.(type) {
	case object:
		for _, key := range inOrder(v) {
			if room < 0 || !add(scalar(key)+": ", v[key]) {
				return "", false
			}
		}
		return "{" + strings.Join(parts, ", ") + "}", true
	case []any:
		for _, item := range v {
			if room < 0 || !add("", item) {
				return "", false
			}
		}
		return "[" + strings.Join(parts, ", ") + "]", true
	}
	text = scalar(v)
	return text, len(text) <= room
}

var (
	plain    = regexp.MustCompile(`^[A-Za-z_/$][\w ./$()'-]*$`)
	notPlain = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$| $`)
)

// scalar quotes all but the plainest text. Go's escapes are YAML's too.
func scalar(v any) string {
	text, ok := v.(string)
	switch {
	case !ok:
		return exact.Text(v)
	case plain.MatchString(text) && !notPlain.MatchString(text):
		return text
	}
	return strconv.Quote(text)
}

var leadingKeys = strings.Fields(`backend tool method path url command type description required`)

func inOrder(o object) []string {
	rank := func(key string) int {
		if key == "$defs" {
			return len(leadingKeys) + 1
		} else if i := slices.Index(leadingKeys, key); i >= 0 {
			return i
		}
		return len(leadingKeys)
	}
	keys := schema.Keys(o)
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return keys
}
