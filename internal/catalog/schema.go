package catalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/spelling"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// The keywords of JSON Schema, by what they hold.
var (
	holdSchemas = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames contentSchema allOf anyOf oneOf not if then else`)
	holdSchemaMaps = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)
	holdText       = strings.Fields(`title description $comment pattern format $ref $schema $id $anchor $dynamicRef
		$dynamicAnchor contentEncoding contentMediaType`)
	holdValues = strings.Fields(`type required enum const default examples deprecated readOnly writeOnly minimum maximum
		exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minContains
		maxContains minProperties maxProperties dependentRequired`)
	keywords = slices.Concat(holdValues, holdText, holdSchemaMaps, holdSchemas)

	notInDraft7 = strings.Fields(`prefixItems unevaluatedItems unevaluatedProperties dependentSchemas dependentRequired
		minContains maxContains $anchor $dynamicRef $dynamicAnchor`)
	jsonTypes = strings.Fields(`string number integer boolean object array null`)
	formats   = strings.Fields(`date time date-time duration email hostname ipv4 ipv6 uri uri-reference uri-template
		iri iri-reference uuid regex json-pointer relative-json-pointer`)
)

// A schemaReader turns `input` into a JSON value. It refuses what a validator would ignore, such as a misspelt
// keyword, because that would let through the very arguments that the writer meant to stop.
type schemaReader struct {
	root     *yamlfile.Node
	tool     *Tool
	oldDraft bool
}

// read returns the schema without its bound arguments, and fills in the tool's ArgumentData.
func (r *schemaReader) read() map[string]any {
	r.oldDraft = strings.Contains(r.root.At("$schema").Text(), "/draft-0")
	schema := r.object(r.root, false)
	if schema["type"] == nil {
		schema["type"] = "object"
	} else if kind, _ := schema["type"].(string); kind != "object" && (kind != "" || r.root.At("type").IsList()) {
		r.root.At("type").Errorf("the input must be of `type: object`").Hintf("name each argument under `properties`")
	}
	properties, _ := schema["properties"].(map[string]any)
	for name := range r.tool.Bind {
		delete(properties, name)
		if names, ok := schema["required"].([]any); ok {
			schema["required"] = slices.DeleteFunc(names, func(other any) bool { return other == name })
		}
	}
	if names, ok := schema["required"].([]any); ok && len(names) == 0 {
		delete(schema, "required")
	}
	return schema
}

func (r *schemaReader) schema(n *yamlfile.Node, isArgument bool) any {
	if n.IsMap() {
		return r.object(n, isArgument)
	}
	value := n.Value()
	if _, ok := value.(bool); !ok {
		n.Errorf("a schema must be a map").Hintf("write it like {type: string}")
	}
	return value
}

func (r *schemaReader) object(n *yamlfile.Node, isArgument bool) map[string]any {
	schema := map[string]any{}
	for key, value := range n.Pairs() {
		switch {
		case key == "data" && isArgument:
			r.tool.ArgumentData[n.Key().Text()] = value.OneOf(dataClasses...)
		case key == "data":
			value.Key().Errorf("`data` goes on an argument directly under `input.properties`")
		case key == "nullable":
			value.Key().Errorf("unknown schema keyword %q", key).Hintf(`write it like type: [string, "null"]`)
		case r.oldDraft && slices.Contains(notInDraft7, key), !r.oldDraft && key == "additionalItems":
			value.Key().Errorf("`%s` has no effect in this draft of JSON Schema", key).
				Hintf("change or remove `$schema`")
		case slices.Contains(keywords, key) || strings.HasPrefix(key, "x-"):
			schema[key] = r.keyword(key, value, n == r.root)
		default:
			p := value.Key().Errorf("unknown schema keyword %q", key)
			p.Hintf("arguments go under `properties`, and keys of your own start with x-")
			if meant := spelling.Closest(key, keywords); meant != "" {
				p.Suggest(meant, "", keywords)
			}
		}
	}
	r.checkRequired(n)
	return schema
}

func (r *schemaReader) keyword(key string, n *yamlfile.Node, atRoot bool) any {
	switch {
	case key == "type" && n.IsList():
		return each(n, func(n *yamlfile.Node) any { return n.OneOf(jsonTypes...) })
	case key == "type":
		return n.OneOf(jsonTypes...)
	case key == "required":
		return each(n, func(n *yamlfile.Node) any { return n.Text() })
	case slices.Contains(holdText, key):
		return r.text(key, n)
	case slices.Contains(holdSchemas, key) && n.IsList():
		return each(n, func(n *yamlfile.Node) any { return r.schema(n, false) })
	case slices.Contains(holdSchemas, key):
		return r.schema(n, false)
	case slices.Contains(holdSchemaMaps, key):
		schemas := map[string]any{}
		for name, value := range n.Pairs() {
			if key == "dependencies" && value.IsList() {
				schemas[name] = value.Value()
			} else {
				schemas[name] = r.schema(value, atRoot && key == "properties")
			}
		}
		return schemas
	}
	return n.Value()
}

func each(n *yamlfile.Node, read func(*yamlfile.Node) any) []any {
	values := []any{}
	for _, item := range n.List() {
		values = append(values, read(item))
	}
	return values
}

func (r *schemaReader) text(key string, n *yamlfile.Node) string {
	text := n.Text()
	switch {
	case text == "":
	case key == "format" && !slices.Contains(formats, text) && spelling.Closest(text, formats) != "":
		n.Errorf("unknown format %q", text).Suggest(text, "the formats", formats)
	case key == "pattern":
		if _, err := regexp.Compile(text); err != nil {
			n.Errorf("%v", err).Hintf("patterns are RE2, which has no look-around and no back-references")
		}
	case key == "$ref" && text[0] != '#':
		n.Errorf("`$ref` cannot point outside the schema").Hintf(`copy the part under $defs, and write "#/$defs/name"`)
	case key == "$ref" && r.root.At(pointerPath(text)...) == nil:
		n.Errorf("`$ref` points at nothing").Hintf("it starts from the tool's `input`")
	}
	return text
}

// checkRequired finds a required name that no call could give, since unnamed arguments are refused. It leaves alone
// the schemas whose properties may also come from elsewhere.
func (r *schemaReader) checkRequired(n *yamlfile.Node) {
	isWhole := n == r.root || n.At("type") != nil && n.Key() != n && !slices.Contains(holdSchemas, n.Key().Text())
	if !isWhole || !n.At("required").IsList() || !n.At("properties").IsMap() {
		return
	}
	for _, key := range strings.Fields(`$ref allOf anyOf oneOf if patternProperties additionalProperties
		unevaluatedProperties`) {
		if other := n.At(key); other != nil && other.Value() != false {
			return
		}
	}
	var names []string
	for name := range n.At("properties").Pairs() {
		names = append(names, name)
	}
	for _, item := range n.At("required").List() {
		name := item.Text()
		if _, bound := r.tool.Bind[name]; name != "" && !slices.Contains(names, name) && (!bound || n != r.root) {
			item.Errorf("%q is required, but is not under `properties`", name).Suggest(name, "the properties", names)
		}
	}
}
