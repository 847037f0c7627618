package catalog

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

const schemaURL = "aval:///input"

// readArguments reads `bind` and `input`.
func (d *draft) readArguments() {
	t := d.tool
	t.Bind, t.ArgumentData = map[string]*expr.Expr{}, map[string]string{}
	for name, n := range d.fields.Get("bind").Pairs() {
		checkNotReserved(n.Key(), name)
		t.Bind[name] = d.value(n, place{name: "`bind`", settled: true, binds: true})
		t.ArgumentData[name] = t.Data
	}
	n := d.fields.Need("input", "write the JSON Schema of the arguments; {type: object} takes none")
	before := d.report.Len()
	if !n.IsMap() {
		n.Fields()
		return
	}
	n.Takes(inputForm)
	t.Input = (&schemaReader{root: n, tool: t}).read()
	if d.report.Len() > before {
		return
	}
	if t.Schema = compileSchema(n, t.Input); t.Schema == nil {
		return
	}
	checkSchemaValues(n, t.Schema, map[*jsonschema.Schema]bool{})
	for _, part := range parts(t.Schema, true) {
		for name, property := range part.Properties {
			key := nodeOf(n, property.Location).Key()
			checkNotReserved(key, name)
			if _, bound := t.Bind[name]; bound {
				key.Errorf("the bound argument %q cannot be hidden here", name).
					Hintf("list it directly under `input.properties`")
			}
			t.ArgumentData[name] = cmp.Or(t.ArgumentData[name], t.Data)
		}
	}
}

func compileSchema(n *yamlfile.Node, schema map[string]any) *jsonschema.Schema {
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // no scheme, so no file and no network
	c.DefaultDraft(jsonschema.Draft2020)
	c.AssertFormat()
	var compiled *jsonschema.Schema
	err := c.AddResource(schemaURL, schema)
	if err == nil {
		compiled, err = c.Compile(schemaURL)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			reportInvalidSchema(nodeOf(n, invalid.URL), cause, map[*yamlfile.Node]bool{})
			return nil
		}
	}
	if err != nil {
		n.Key().Errorf("not a valid schema: %s", strings.ReplaceAll(err.Error(), schemaURL, ""))
	}
	return compiled
}

var english = message.NewPrinter(language.English)

// reportInvalidSchema reports the first reason that the metaschema gives for each place.
func reportInvalidSchema(root *yamlfile.Node, err *jsonschema.ValidationError, told map[*yamlfile.Node]bool) {
	for _, cause := range err.Causes {
		reportInvalidSchema(root, cause, told)
	}
	if n := cmp.Or(root.At(err.InstanceLocation...), root); len(err.Causes) == 0 && !told[n] {
		told[n] = true
		n.Errorf("not valid in a schema: %s", err.ErrorKind.LocalizedString(english))
	}
}

// checkSchemaValues finds defaults and choices that their own schema refuses.
func checkSchemaValues(root *yamlfile.Node, s *jsonschema.Schema, seen map[*jsonschema.Schema]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	check := func(value any, what string, path ...string) {
		if err, bad := errors.AsType[*jsonschema.ValidationError](s.Validate(value)); bad {
			for len(err.Causes) > 0 {
				err = err.Causes[0]
			}
			n := nodeOf(root, s.Location)
			cmp.Or(n.At(path...), n).Errorf("%s does not fit its schema: %s", what, err.ErrorKind.LocalizedString(english))
		}
	}
	if s.Default != nil {
		check(*s.Default, "the default", "default")
	}
	if s.Enum != nil {
		for i, value := range s.Enum.Values {
			check(value, "the choice", "enum", strconv.Itoa(i))
		}
	}
	for _, inner := range subschemas(s) {
		checkSchemaValues(root, inner, seen)
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// pointerPath returns the steps of the JSON pointer in a URL's fragment.
func pointerPath(location string) []string {
	_, fragment, _ := strings.Cut(location, "#")
	if plain, err := url.PathUnescape(fragment); err == nil {
		fragment = plain
	}
	path := strings.Split(fragment, "/")[1:]
	for i, step := range path {
		path[i] = pointerEscapes.Replace(step)
	}
	return path
}

// nodeOf finds where a compiled schema was written.
func nodeOf(root *yamlfile.Node, location string) *yamlfile.Node {
	return cmp.Or(root.At(pointerPath(location)...), root)
}
