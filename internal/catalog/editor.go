package catalog

import (
	_ "embed"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

//go:embed sample.yaml
var sample []byte

// Sample loads a catalogue that uses every key. The recording can be nil.
func Sample(recording *yamlfile.Recording) (*Catalog, error) {
	const name = "sample.yaml"
	return load(Sources{Main: name, Files: map[string][]byte{name: sample}}, name, nil, recording)
}

// EditorSchema returns the JSON Schema of a catalogue's files, from how the loader reads the sample. Gaps are the keys
// that the sample lacks.
func EditorSchema() (schema yamlfile.Schema, gaps []string, err error) {
	var recording yamlfile.Recording
	if _, err := Sample(&recording); err != nil {
		return nil, nil, err
	}
	schema, gaps = recording.Schema("Aval catalogue")
	delete(schema, "required") // an included file needs no version
	return schema, gaps, nil
}

var (
	textForm = &yamlfile.Form{Name: "text", Schema: func() yamlfile.Schema {
		byLocale := yamlfile.Schema{"type": "object", "additionalProperties": yamlfile.AnyText()}
		return yamlfile.Schema{"anyOf": []any{yamlfile.AnyText(), byLocale}}
	}}
	structureForm = &yamlfile.Form{Name: "expressions", Schema: func() yamlfile.Schema { return yamlfile.Schema{} }}
	variableForm  = &yamlfile.Form{Name: "variable", Besides: true, Schema: func() yamlfile.Schema {
		return yamlfile.Schema{"type": "string", "pattern": `\$\{`}
	}}
	offForm   = &yamlfile.Form{Name: "off", Besides: true, Schema: func() yamlfile.Schema { return yamlfile.Schema{"const": "off"} }}
	inputForm = &yamlfile.Form{Name: "input", Schema: inputSchema}
)

// inputSchema describes `input`, from the lists of keywords that its reader goes by.
func inputSchema() yamlfile.Schema {
	type schema = yamlfile.Schema
	oneOrMore := func(one schema) schema { return schema{"anyOf": []any{one, schema{"type": "array", "items": one}}} }
	self, properties := yamlfile.Ref("input"), schema{"data": schema{"enum": dataClasses}}
	for _, key := range keywords {
		properties[key] = schema{}
	}
	for _, key := range holdSchemas {
		properties[key] = oneOrMore(self)
	}
	for _, key := range holdSchemaMaps {
		if key != "dependencies" { // which can hold lists of names too
			properties[key] = schema{"type": "object", "additionalProperties": self}
		}
	}
	types := []any{nil} // as YAML reads an unquoted null
	for _, name := range jsonTypes {
		types = append(types, name)
	}
	properties["type"] = oneOrMore(schema{"enum": types})
	properties["format"] = schema{"type": "string", "examples": formats}
	return schema{
		"type": []string{"object", "boolean"}, "properties": properties,
		"patternProperties": schema{"^x-": true}, "additionalProperties": false,
	}
}
