package importer

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/schema"
)

const maxDescription = 400

var (
	numericKeywords = strings.Fields(`minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength
		minItems maxItems minContains maxContains minProperties maxProperties`)
	// shapeKeywords say something of an object's keys.
	shapeKeywords = strings.Fields(`properties patternProperties additionalProperties unevaluatedProperties required
		$ref allOf anyOf oneOf if enum const`)
	keptKeywords = slices.Concat(numericKeywords, shapeKeywords, strings.Fields(`type description format pattern items
		prefixItems unevaluatedItems contains uniqueItems propertyNames not then else dependentRequired dependentSchemas`))
	checkedFormats = strings.Fields(`date time date-time duration email hostname ipv4 ipv6 uri uri-reference uuid`)
)

// functionInput converts the schema of a function's arguments, which may be absent.
func (t *tool) functionInput(given any) error {
	if _, ok := given.(object); !ok && given != nil {
		return errors.New("its schema is not an object")
	}
	flat, err := schema.Flatten(given, given)
	if err != nil {
		return err
	}
	if flat["type"] != nil && !schema.Is(flat, "object") {
		return errors.New("its arguments are not an object")
	}
	return t.setInput(given, flat)
}

// setInput makes the tool's input from a flattened schema whose references point into root.
func (t *tool) setInput(root any, input object) (err error) {
	input["type"], input["properties"] = "object", schema.At[object](input, "properties")
	delete(input, "nullable")
	t.input, err = schema.Bundle(root, input, func(s object) object {
		tidyProperties(root, s)
		t.tidyValues(s)
		if s["discriminator"] != nil && s["anyOf"] == nil { // without it, a value can fit more than one alternative
			s["anyOf"], s["oneOf"] = s["oneOf"], nil
		}
		maps.DeleteFunc(s, func(key string, v any) bool {
			_, isNumber := v.(exact.Number)
			return !slices.Contains(keptKeywords, key) || v == nil && key != "const" ||
				!isNumber && slices.Contains(numericKeywords, key)
		})
		leaveOpen(s)
		return s
	})
	if err == nil && len(schema.At[object](t.input, "properties")) == 0 {
		delete(t.input, "properties")
	}
	return err
}

// tidyProperties leaves out what only a reply can hold, and lists what is required but not described.
func tidyProperties(root any, s object) {
	properties, listed := s["properties"].(object)
	kept, required := object{}, []any{}
	for name, property := range properties {
		flat, err := schema.Flatten(root, property)
		switch {
		case flat["readOnly"] == true:
		case err == nil && flat["type"] == nil && !schema.HasAny(flat, shapeKeywords...) && property != false:
			flat["additionalProperties"] = true // any value at all
			kept[name] = flat
		default:
			kept[name] = property
		}
	}
	for _, item := range schema.At[[]any](s, "required") {
		name := exact.Text(item)
		if _, described := properties[name]; described && kept[name] == nil {
			continue
		} else if !described && listed && !schema.HasAny(s, "$ref", "allOf", "anyOf", "oneOf") {
			kept[name] = object{}
		}
		required = append(required, name)
	}
	if listed {
		s["properties"] = kept
	}
	if s["required"] = schema.Distinct(required); len(required) == 0 {
		delete(s, "required")
	}
}

func (t *tool) tidyValues(s object) {
	if s["description"] != nil {
		s["description"] = prose(exact.Text(s["description"]), maxDescription)
	}
	// Aval would send a default, and so overwrite a field that a partial update meant to leave alone.
	if s["default"] != nil && s["default"] != "" {
		schema.Remark(s, prose("(Default: "+exact.Text(s["default"])+")", maxDescription))
	}
	if pattern, ok := s["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err != nil {
			t.notes = append(t.notes, "Aval does not check a pattern that is not RE2: it is in a description instead.")
			schema.Remark(s, prose("(Pattern: "+pattern+")", maxDescription))
			delete(s, "pattern")
		}
	}
	if !slices.Contains(checkedFormats, schema.At[string](s, "format")) {
		delete(s, "format")
	}
	if choices, ok := s["enum"].([]any); ok {
		s["enum"] = tidyChoices(s, choices)
		if s["type"] == "array" && len(choices) > 0 && schema.At[[]any](choices[0]) == nil { // they are the items'
			items := object{"enum": choices}
			maps.Copy(items, schema.At[object](s, "items"))
			s["items"] = items
			delete(s, "enum")
		}
	}
	for _, key := range []string{"description", "pattern"} {
		if s[key] == "" {
			delete(s, key)
		}
	}
}

// tidyChoices reads `type: string, enum: [1.10, true]` as its writer meant it.
func tidyChoices(s object, choices []any) []any {
	onlyText := schema.Is(s, "string") && !slices.ContainsFunc(schema.Types(s), func(kind any) bool {
		return kind != "string" && kind != "null"
	})
	var tidied []any
	for _, choice := range choices {
		switch {
		case choice == nil && s["type"] != nil && !schema.Is(s, "null"):
		case choice != nil && onlyText:
			tidied = append(tidied, exact.Text(choice))
		default:
			tidied = append(tidied, choice)
		}
	}
	return schema.Distinct(tidied)
}

// leaveOpen says outright that an object or list of no given shape holds anything, or Aval would refuse every key.
func leaveOpen(s object) {
	if schema.Is(s, "object") && !schema.HasAny(s, shapeKeywords...) {
		s["additionalProperties"] = true
	}
	for _, key := range []string{"items", "additionalProperties"} {
		if inner, ok := s[key].(object); ok && len(inner) == 0 {
			s[key] = true
		}
	}
	if schema.Is(s, "array") && !schema.HasAny(s, "items", "prefixItems", "$ref", "allOf", "anyOf", "oneOf") {
		s["items"] = true
	}
}
