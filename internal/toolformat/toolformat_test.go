package toolformat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/policy"
	"github.com/aval-gateway/aval/internal/schema"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/toolformat"
)

type object = schema.Object

// load returns a catalogue with a tool for each schema.
func load(t testing.TB, inputs ...string) (cat *catalog.Catalog, tools []*catalog.Tool) {
	t.Helper()
	text := "version: 1\nlocales: [en, fr]\nbackends: {app: {runner: {}}}\ntools:\n"
	for i, input := range inputs {
		text += fmt.Sprintf("  t%d: {purpose: {en: Look., fr: Voir.}, effect: read, risk: low, data: public, owner: it,"+
			" call: {backend: app}, returns: all, input: %s}\n", i, strings.Join(strings.Fields(input), " "))
	}
	cat, err := catalog.FromSources(catalog.Sources{Main: "a", Files: map[string][]byte{"a": []byte(text)}}, nil)
	testkit.Check(t, err)
	for _, name := range cat.ToolNames {
		tools = append(tools, cat.Tools[name])
	}
	return cat, tools
}

func parse(t testing.TB, text string) any {
	t.Helper()
	v, err := exact.Parse([]byte(text))
	testkit.Check(t, err)
	return v
}

func list(name string, strict bool, cat *catalog.Catalog, tools []*catalog.Tool) string {
	return string(new(toolformat.Lister).List(cat, tools, "en", toolformat.Format{Name: name, Strict: strict}))
}

func TestEachFormatIsTheProvidersOwn(t *testing.T) {
	cat, tools := load(t, `{required: [id], properties: {id: {type: string}, n: {type: integer, maximum: 9007199254740993}}}`)
	const (
		head   = `"description":"Look.","name":"t0"`
		number = `"n":{"maximum":9007199254740993,"type":"integer"}`
		input  = `{"properties":{"id":{"type":"string"},` + number + `},"required":["id"],"type":"object"}`
	)
	for format, want := range map[toolformat.Format]string{
		{Name: "openai"}:           `[{"type":"function","function":{` + head + `,"parameters":` + input + `}}]`,
		{Name: "openai-responses"}: `[{"type":"function",` + head + `,"strict":false,"parameters":` + input + `}]`,
		{Name: "anthropic"}:        `[{` + head + `,"input_schema":` + input + `}]`,
		{Name: "gemini"}:           `[{"functionDeclarations":[{` + head + `,"parametersJsonSchema":` + input + `}]}]`,
		{Name: "mcp"}: `[{` + head + `,"inputSchema":` + input +
			`,"annotations":{"readOnlyHint":true,"destructiveHint":false,"idempotentHint":true,"openWorldHint":true}}]`,
		{Name: "openai-responses", Strict: true}: `[{"type":"function",` + head + `,"strict":true,"parameters":{"type":"object",
			"additionalProperties":false,"required":["id","n"],
			"properties":{"id":{"type":"string"},"n":{"maximum":9007199254740993,"type":["integer","null"]}}}}]`,
		{Name: "anthropic", Strict: true}: `[{` + head + `,"strict":true,"input_schema":{"type":"object",
			"additionalProperties":false,"required":["id"],"properties":{"id":{"type":"string"},
			"n":{"type":"integer","description":"JSON Schema: {\"maximum\":9007199254740993}"}}}}]`,
	} {
		if got := list(format.Name, format.Strict, cat, tools); got != exact.Text(parse(t, want)) {
			t.Errorf("%+v:\n got %s\nwant %s", format, got, want)
		}
		if got := list(format.Name, format.Strict, cat, nil); got != "[]" {
			t.Errorf("%+v with no tools: %s", format, got)
		}
	}
}

// Each awkward schema comes with arguments that it takes, and says whether OpenAI's strict mode can express it.
var awkward = []struct {
	input, arguments string
	strict           bool
}{
	{`{type: object}`, `{}`, true},
	{`{$schema: "http://json-schema.org/draft-07/schema#", required: [a, b], properties: {a: {$ref: "#/definitions/x"},
		b: {$ref: "#/definitions/x"}}, definitions: {x: {type: string, minLength: 2, format: uri}}}`, `{"a":"x:y","b":"x:z"}`, true},
	{`{$schema: "http://json-schema.org/draft-07/schema#", dependencies: {p: [p]},
		properties: {p: {type: array, items: [{type: string}], additionalItems: {type: number}}}}`, `{"p":["a",1]}`, false},
	{`{$ref: "#/$defs/a", $defs: {a: {allOf: [{properties: {x: {const: 1}}}, {properties: {y: {enum: [u, v]}}}]}}}`, `{"x":1,"y":"u"}`, true},
	{`{properties: {t: {$ref: "#/$defs/t"}}, $defs: {t: {type: object, properties: {kids: {type: array, items: {$ref: "#/$defs/t"}}}}}}`,
		`{"t":{"kids":[{"kids":[{}]}]}}`, false},
	{`{properties: {next: {$ref: "#"}}}`, `{"next":{"next":{}}}`, false},
	{`{oneOf: [{required: [a], properties: {a: {type: string}}}, {required: [b], properties: {b: {type: number}}}]}`, `{"a":"x","b":null}`, true},
	{`{properties: {v: {oneOf: [{type: string}, {type: object, properties: {k: {type: boolean}}}]}}}`, `{"v":{"k":true}}`, true},
	{`{properties: {any: true, map: {type: object, additionalProperties: {type: string}}, l: {type: array}}}`, `{"any":1,"map":{"a":"b"}}`, false},
	{`{properties: {l: {type: array, required: [a], items: {type: string}}}}`, `{"l":["a"]}`, true},
	{`{properties: {note: {type: [string, "null"]}}}`, `{}`, false},
	{`{properties: {"filter[name]": {type: string}}}`, `{"filter[name]":"x"}`, true},
}

// refused lists keywords that a provider takes nowhere, in its strict mode if it has one.
var refused = map[string]string{
	"openai":    "$ref allOf oneOf not if prefixItems minLength default dependentRequired",
	"anthropic": "$ref oneOf not if prefixItems minLength minimum maxItems pattern",
	"gemini":    "$ref $defs allOf not if const pattern minLength dependentRequired",
}

func TestAwkwardSchemasSuitEveryProviderAndStillTakeTheirArguments(t *testing.T) {
	for _, c := range awkward {
		cat, tools := load(t, c.input)
		before := exact.Text(tools[0].Input)
		args, err := policy.Arguments(tools[0], &expr.Scope{Subject: &action.Subject{}}, c.arguments)
		testkit.Check(t, err)
		for _, f := range []toolformat.Format{
			{Name: "openai"}, {Name: "openai", Strict: true}, {Name: "anthropic"}, {Name: "anthropic", Strict: true}, {Name: "gemini"},
		} {
			text := list(f.Name, f.Strict, cat, tools)
			tool := parse(t, text).([]any)[0].(object)
			switch f.Name {
			case "openai":
				tool = schema.At[object](tool, "function")
			case "gemini":
				tool = schema.At[[]any](tool, "functionDeclarations")[0].(object)
			}
			var input object
			for _, key := range []string{"parameters", "input_schema", "parametersJsonSchema"} {
				if tool[key] != nil {
					input = tool[key].(object)
				}
			}
			strict, sent := tool["strict"] == true, any(args)
			if f.Name == "openai" && f.Strict && strict != c.strict {
				t.Errorf("strict is %v: %s", strict, text)
			} else if f.Name == "openai" && strict {
				sent = parse(t, c.arguments)
			}
			if input["type"] != "object" || input["properties"] == nil || schema.HasAny(input, "oneOf", "anyOf", "allOf", "$ref", "$schema") ||
				f.Name == "anthropic" && strings.Contains(text, `"filter[name]"`) {
				t.Errorf("%+v: the root would be refused: %s", f, text)
			}
			if strict || f.Name == "gemini" {
				checkKeywords(t, f.Name, strict, input)
			}
			compiler := jsonschema.NewCompiler()
			testkit.Check(t, compiler.AddResource("aval:///s", input))
			compiled, err := compiler.Compile("aval:///s")
			testkit.Check(t, err)
			if err := compiled.Validate(sent); err != nil {
				t.Errorf("%+v: %s\n%v", f, text, err)
			}
		}
		if exact.Text(tools[0].Input) != before {
			t.Errorf("listing changed the catalogue's %s", before)
		}
	}
}

func checkKeywords(t *testing.T, format string, strict bool, s object) {
	if schema.HasAny(s, strings.Fields(refused[format])...) ||
		strict && schema.Is(s, "object") && s["additionalProperties"] != false ||
		format == "openai" && len(schema.At[object](s, "properties")) != len(schema.At[[]any](s, "required")) {
		t.Errorf("%s would refuse %s", format, exact.Text(s))
	}
	schema.Map(s, func(inner any) any {
		checkKeywords(t, format, strict, schema.At[object](inner))
		return inner
	})
}

func TestStrictModeStaysWithinTheProvidersLimits(t *testing.T) {
	deep, choices := `{type: string}`, make([]string, 1001)
	for range 11 {
		deep = `{type: object, properties: {a: ` + deep + `}}`
	}
	for i := range choices {
		choices[i] = fmt.Sprint("c", i)
	}
	for _, c := range []struct {
		format, input string
		tools, want   int
	}{
		{"anthropic", `{type: object}`, 30, 20},
		{"anthropic", `{properties: {a: {type: string}, b: {type: string}}}`, 30, 12},
		{"anthropic", `{required: [a], properties: {a: {type: [string, number]}}}`, 30, 16},
		{"openai", `{type: object}`, 30, 30},
		{"openai", deep, 1, 0},
		{"openai", `{properties: {a: {enum: [` + strings.Join(choices, ", ") + `]}}}`, 1, 0},
	} {
		cat, tools := load(t, slices.Repeat([]string{c.input}, c.tools)...)
		text := list(c.format, true, cat, tools)
		if got := strings.Count(text, `"strict":true`); got != c.want || len(parse(t, text).([]any)) != c.tools {
			t.Errorf("%s %.60s: %d strict tools, want %d", c.format, c.input, got, c.want)
		}
	}
}

func TestAListingFollowsTheLocaleAndTheCatalogue(t *testing.T) {
	var lister toolformat.Lister
	for _, name := range []string{"first", "second"} {
		cat, tools := load(t, `{properties: {`+name+`: {type: string}}}`)
		for locale, purpose := range map[string]string{"en": "Look.", "fr": "Voir."} {
			got := string(lister.List(cat, tools, locale, toolformat.Format{Name: "openai"}))
			if !strings.Contains(got, purpose) || !strings.Contains(got, name) {
				t.Errorf("%s, %s: %s", name, locale, got)
			}
		}
	}
}

func TestOnlyAnExecuteToolTakesADeliberateRepeat(t *testing.T) {
	cat, tools := load(t, `{properties: {id: {type: string}}}`)
	for _, effect := range []action.Effect{action.Execute, action.Read} {
		tools[0].Effect = effect
		for _, name := range toolformat.Names {
			if got := list(name, false, cat, tools); strings.Contains(got, `"aval_repeat"`) != (effect == action.Execute) {
				t.Errorf("%s, %s: %s", effect, name, got)
			}
		}
	}
}

func BenchmarkAThousandTools(b *testing.B) {
	cat, tools := load(b, slices.Repeat([]string{awkward[1].input}, 1000)...)
	var lister toolformat.Lister
	for b.Loop() {
		lister.List(cat, tools, "en", toolformat.Format{Name: "openai", Strict: true})
	}
}
