package toolformat

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/schema"
)

var (
	// notAtRoot are the keywords that providers refuse, or pass over, at the top of a schema.
	notAtRoot = strings.Fields(`allOf anyOf oneOf not enum const if then else`)
	// anthropicName is what Anthropic takes as an argument's name.
	anthropicName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

// asObject writes the schemas true and false as objects.
func asObject(v any) object {
	if s, ok := v.(object); ok {
		return s
	} else if v == false {
		return object{"not": object{}}
	}
	return object{}
}

// plainRoot returns input in draft 2020-12, as one object with properties. What does not fit that goes into the tool's
// description. whole is false if the arguments could not all be named.
func plainRoot(input, tool object) (root object, whole bool) {
	root, err := schema.Bundle(input, input, func(s object) object {
		maps.DeleteFunc(s, func(key string, _ any) bool { return strings.HasPrefix(key, "x-") })
		if schema.Is(s, "array") && s["items"] == nil { // OpenAI refuses a list without it
			s["items"] = object{}
		}
		return s
	})
	if err == nil {
		root, err = schema.Flatten(root, root)
	}
	if err != nil {
		tell(tool, input)
		return object{"type": "object", "properties": object{}, "additionalProperties": true}, false
	}
	properties, told := object{}, object{}
	for name, property := range schema.At[object](root, "properties") {
		properties[name] = asObject(property)
	}
	nameAlternatives(root, properties)
	for _, key := range notAtRoot {
		if value, ok := root[key]; ok {
			told[key] = value
			delete(root, key)
		}
	}
	tell(tool, told)
	root["properties"] = properties
	return root, true
}

// nameAlternatives adds to properties the arguments that only some alternatives of root have.
func nameAlternatives(root, properties object) {
	variants, seen := map[string][]any{}, map[string]bool{}
	for queue := alternatives(root); len(queue) > 0; queue = queue[1:] {
		flat, err := schema.Flatten(root, queue[0])
		if text := exact.Text(queue[0]); err == nil && !seen[text] {
			queue, seen[text] = append(queue, alternatives(flat)...), true
			for name, property := range schema.At[object](flat, "properties") {
				variants[name] = append(variants[name], asObject(property))
			}
		}
	}
	for name, forms := range variants {
		switch forms = schema.Distinct(forms); {
		case properties[name] != nil:
		case len(forms) == 1:
			properties[name] = forms[0]
		default:
			properties[name] = object{"anyOf": forms}
		}
	}
}

func alternatives(s object) []any {
	return slices.Concat(schema.At[[]any](s, "allOf"), schema.At[[]any](s, "anyOf"), schema.At[[]any](s, "oneOf"),
		[]any{s["then"], s["else"]}, inOrder(schema.At[object](s, "dependentSchemas")))
}

func inOrder(o object) (values []any) {
	for _, key := range schema.Keys(o) {
		values = append(values, o[key])
	}
	return values
}

// tellOddNames moves into the tool's description the arguments for whose names Anthropic would refuse the whole
// request. It reports whether there were none.
func tellOddNames(root, tool object) bool {
	properties, odd := schema.At[object](root, "properties"), object{}
	for name, property := range properties {
		if !anthropicName.MatchString(name) {
			odd[name] = property
			delete(properties, name)
		}
	}
	if len(odd) > 0 {
		tell(tool, object{"properties": odd})
		root["additionalProperties"] = true
	}
	return len(odd) == 0
}

// tell adds keywords to a description. They are in JSON Schema, which reads the same in every language.
func tell(described, keywords object) {
	if len(keywords) > 0 {
		schema.Remark(described, "JSON Schema: "+exact.Text(keywords))
	}
}
