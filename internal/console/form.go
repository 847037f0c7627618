package console

import (
	"bytes"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/report"
)

// A field is one control of the correction form, or a group of them. A value whose control is left alone is kept
// exactly as it was, whatever a browser does to its line ends.
type field struct {
	Name        string // of the control: a path of positions, since an argument's own name can be anything
	Label, Hint string
	Control     string // object, list, choice, line, lines, number or json
	Text        string
	Choices     []choice
	Parts       []*field
	Required    bool
	Concealed   string // the value as it stands, if it has characters that a control would not show
	Mistake     string // the key of what is wrong with Text

	key     string
	value   any
	present bool
}

type choice struct{ Value, Label string }

// spareDepth bounds the empty controls that are offered, since a schema can refer to itself.
const spareDepth = 3

// fill builds the controls for f's value.
func (f *field) fill(language string, s schema, spare int) *field {
	if !f.present {
		spare--
	}
	f.Hint = keyword[string](s, "description")
	choices := keyword[[]any](s, "enum")
	switch kind := kindOf(s, f.value); {
	case kind == "boolean":
		f.offer(language, []any{true, false})
	case len(choices) > 0:
		f.offer(language, choices)
	case kind == "object" && spare > 0:
		f.Control = "object"
		object, _ := f.value.(map[string]any)
		for _, name := range s.names(object) {
			part := f.add(s.property(name).label(name))
			part.key, part.Required = name, s.requires(name) && f.Required
			part.value, part.present = object[name]
			part.fill(language, s.property(name), spare)
		}
	case kind == "array" && spare > 0:
		f.Control = "list"
		items, _ := f.value.([]any)
		for i := range len(items) + 1 { // one more, to add an item
			part := f.add(strconv.Itoa(i + 1))
			if part.present = i < len(items); part.present {
				part.value = items[i]
			}
			part.fill(language, s.item(), spare)
		}
	case kind == "string":
		f.Control = "line"
		if f.Text, _ = f.value.(string); len(f.Text) > 60 || strings.ContainsAny(f.Text, "\r\n") {
			f.Control = "lines"
		}
		if i18n.Visible(f.Text) != f.Text {
			f.Concealed = f.Text
		}
	default:
		if f.Control = "json"; kind == "number" || kind == "integer" {
			f.Control = "number"
		}
		if f.value != nil {
			f.Text = string(exact.Marshal(f.value))
		}
	}
	return f
}

// kindOf goes by the value if there is one, since a schema may allow several types.
func kindOf(s schema, value any) string {
	switch value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case exact.Number:
		return "number"
	case map[string]any:
		return "object"
	case []any:
		return "array"
	}
	return s.kind()
}

func (f *field) add(label string) *field {
	part := &field{Name: fmt.Sprintf("%s-%d", f.Name, len(f.Parts)), Label: i18n.Visible(label)}
	f.Parts = append(f.Parts, part)
	return part
}

func (f *field) offer(language string, values []any) {
	f.Control = "choice"
	for _, value := range values {
		if value == nil {
			continue
		}
		f.Choices = append(f.Choices, choice{string(exact.Marshal(value)), report.Value(language, value)})
		if bytes.Equal(exact.ByValue(value), exact.ByValue(f.value)) {
			f.Text = string(exact.Marshal(value))
		}
	}
}

var asBrowsersSend = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// read returns the value that the form gives f, if it gives one. It keeps what was typed, to be shown again.
func (f *field) read(form url.Values) (value any, present bool) {
	if f.Control == "object" || f.Control == "list" {
		return f.readParts(form)
	}
	typed := asBrowsersSend.Replace(strings.ToValidUTF8(form.Get(f.Name), "\uFFFD"))
	if !form.Has(f.Name) || typed == asBrowsersSend.Replace(f.Text) {
		return f.value, f.present
	}
	f.Text = typed
	switch {
	case strings.TrimSpace(typed) == "":
		return nil, false
	case f.Control == "line":
		return strings.TrimSpace(typed), true
	case f.Control == "lines":
		return typed, true
	case f.Control == "number":
		return f.readNumber(strings.TrimSpace(typed)), true
	}
	value, err := exact.Parse([]byte(typed))
	if err != nil {
		f.Mistake = "review.not_json"
	}
	return value, true
}

func (f *field) readParts(form url.Values) (any, bool) {
	object, items, emptied := map[string]any{}, []any{}, false
	for _, part := range f.Parts {
		if value, present := part.read(form); present {
			object[part.key], items = value, append(items, value)
		} else if part.present {
			emptied = true
		}
	}
	switch {
	case len(items) == 0 && !emptied && !f.Required:
		return f.value, f.present
	case f.Control == "list":
		return items, len(items) > 0 || f.Required
	}
	return object, len(items) > 0 || f.Required
}

// thousands could be one thousand two hundred, or one point two, depending on who typed it.
var thousands = regexp.MustCompile(`^-?[1-9]\d{0,2}[,.]\d{3}$`)

func (f *field) readNumber(typed string) any {
	was, _ := f.value.(exact.Number)
	_, decimals, _ := strings.Cut(string(was), ".")
	value, _ := exact.Parse([]byte(strings.Replace(typed, ",", ".", 1)))
	if _, ok := value.(exact.Number); !ok {
		f.Mistake = "review.not_number"
	} else if thousands.MatchString(typed) && (len(decimals) != 3 || strings.Contains(typed, ",")) {
		f.Mistake = "review.ambiguous_number"
	}
	return value
}

func (f *field) hasMistake() bool {
	return f.Mistake != "" || slices.ContainsFunc(f.Parts, (*field).hasMistake)
}
