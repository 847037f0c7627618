package importer_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/importer"
	"github.com/aval-gateway/aval/internal/policy"
	"github.com/aval-gateway/aval/internal/testkit"
)

var server = importer.Server{Command: []string{"server", "${HOME}"}}

func listing(t *testing.T, tools ...string) map[string]*backend.Definition {
	t.Helper()
	listed := map[string]*backend.Definition{}
	for _, text := range tools {
		var tool exact.Object
		testkit.Check(t, tool.UnmarshalJSON([]byte(text)))
		listed[tool["name"].(string)] = backend.Define(tool)
	}
	return listed
}

func importMCP(t *testing.T, opts importer.Options, tools ...string) *importer.Result {
	t.Helper()
	r, err := importer.MCP(server, listing(t, tools...), opts)
	if err != nil {
		t.Fatal(err, r)
	}
	return r
}

func load(t *testing.T, r *importer.Result) *catalog.Catalog {
	t.Helper()
	cat, err := catalog.FromSources(catalog.Sources{Main: "a", Files: map[string][]byte{"a": r.Text}},
		func(name string) (string, bool) { return "https://" + name, true })
	testkit.Check(t, err)
	return cat
}

func takes(tool *catalog.Tool, arguments string) bool {
	_, err := policy.Arguments(tool, &expr.Scope{Subject: &action.Subject{}}, arguments)
	return err == nil
}

func TestOnlyAPersonOpensATool(t *testing.T) {
	tools := []string{`{"name":"look","annotations":{"readOnlyHint":true}}`, `{"name":"wipe","annotations":{"destructiveHint":false}}`}
	for want, opts := range map[string]importer.Options{
		"read[] execute[confirm]":           {},
		"execute[confirm] execute[confirm]": {ConfirmAll: true, AllowReads: true},
		"read[allow] execute[confirm]":      {AllowReads: true},
		"execute[confirm] read[allow]":      {ConfirmAll: true, Read: []string{"w*"}},
	} {
		r := importMCP(t, opts, tools...)
		var got []string
		for _, name := range r.Tools {
			tool, rules := load(t, r).Tools[name], []string{}
			for _, rule := range tool.Rules {
				rules = append(rules, fmt.Sprint(rule.Then))
			}
			if got = append(got, fmt.Sprintf("%s%s", tool.Effect, rules)); tool.Public || tool.Call.Pin != listing(t, tools...)[name].Digest {
				t.Errorf("%s is public, or not pinned", name)
			}
		}
		warned := strings.Contains(string(r.Text), "# Open to every verified user")
		if strings.Join(got, " ") != want || warned != strings.Contains(want, "allow") {
			t.Errorf("%+v: got %s, want %s\n%s", opts, got, want, r.Text)
		}
	}
}

func TestNamesAreValidDistinctAndStable(t *testing.T) {
	long := strings.Repeat("n", 69)
	given := []string{"search", "files.read/all", "files_read_all", "files read all", long + "a", long + "b", "2fa", "aval_status", "検索", "保存", "a.b"}
	var tools []string
	for _, name := range given {
		tools = append(tools, `{"name":"`+name+`"}`)
	}
	all := load(t, importMCP(t, importer.Options{}, tools...))
	if len(all.Tools) != len(given) || all.Tools["files_read_all"].Call.Tool != "files_read_all" || all.Tools["a_b"] == nil {
		t.Fatal(all.ToolNames)
	}
	for _, name := range given {
		alone := importMCP(t, importer.Options{Only: []string{name}}, tools...).Tools
		if len(alone) != 1 || all.Tools[alone[0]].Call.Tool != name {
			t.Errorf("%s, chosen alone, is %s", name, alone)
		}
	}
}

func TestTwoServersWithTheSameToolCollideAtLoadUnlessOneHasAPrefix(t *testing.T) {
	for prefix, collides := range map[string]bool{"": true, "wiki_": false} {
		_, err := catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{
			"aval.yaml": []byte("version: 1\ninclude: [a.yaml, b.yaml]"),
			"a.yaml":    importMCP(t, importer.Options{}, `{"name":"search"}`).Text,
			"b.yaml":    importMCP(t, importer.Options{Backend: "wiki", Prefix: prefix}, `{"name":"search"}`).Text,
		}}, nil)
		if (err != nil) != collides || collides && !strings.Contains(err.Error(), `"search" is defined twice`) {
			t.Errorf("prefix %q: %v", prefix, err)
		}
	}
}

func TestSchemasOfEveryDraftValidateAsTheirSourceMeant(t *testing.T) {
	for _, c := range []struct{ schema, good, bad string }{
		{`"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"$ref":"#/definitions/s","maxLength":1}},"definitions":{"s":{"type":"string"}}`,
			`{"a":"long"}`, `{"a":1}`},
		{`"properties":{"a":{"$ref":"#/$defs/s","maxLength":1}},"$defs":{"s":{"type":"string"}}`, `{"a":"x"}`, `{"a":"long"}`},
		{`"properties":{"a":{"type":"integer"},"b":{"$ref":"#/properties/a"}}`, `{"b":1}`, `{"b":"x"}`},
		{`"properties":{"n":{"type":"integer"},"next":{"$ref":"#"}}`, `{"next":{"next":{"n":1}}}`, `{"next":{"next":{"n":"x"}}}`},
		{`"$ref":"#/$defs/t","$defs":{"t":{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/t"}}}}}`,
			`{"kids":[{"kids":[]}]}`, `{"kids":[{"other":1}]}`},
		{`"properties":{"p":{"type":"array","items":[{"type":"string"}],"additionalItems":false}}`, `{"p":["a"]}`, `{"p":["a","b"]}`},
		{`"properties":{"a":{"type":"string"},"b":{"type":"string"}},"dependencies":{"a":["b"]}`, `{"a":"","b":""}`, `{"a":""}`},
		{`"properties":{"n":{"type":"number","minimum":0,"exclusiveMinimum":true}}`, `{"n":0.1}`, `{"n":0}`},
		{`"properties":{"n":{"maximum":9007199254740993,"type":"integer"}}`, `{"n":9007199254740993}`, `{"n":9007199254740994}`},
		{`"required":["s"],"properties":{"s":{"type":"string","enum":["a"],"nullable":true}}`, `{"s":null}`, `{"s":"b"}`},
		{`"properties":{"l":{"type":"array","enum":["a"],"items":{"type":"string"}}}`, `{"l":["a"]}`, `{"l":["b"]}`},
		{`"properties":{"p":{"discriminator":{"propertyName":"k"},"oneOf":[{"properties":{"k":{"type":"string"}}},{"properties":{"k":{"maxLength":9,"type":"string"}}}]}}`,
			`{"p":{"k":"cat"}}`, `{"p":{"k":1}}`},
		{`"required":["id"],"properties":{"id":{"type":"string","readOnly":true}}`, `{}`, `{"id":"x"}`},
		{`"properties":{"o":{"type":"object"},"v":{},"l":{"type":"array"}}`, `{"o":{"a":{"b":1}},"v":{"a":[{"b":1}]},"l":[{"a":1}]}`, `{"x":1}`},
		{`"properties":{"data":{"type":"string","pattern":"^(?!x)","format":"int64","example":1}}`, `{"data":"a"}`, `{"data":1}`},
	} {
		r := importMCP(t, importer.Options{}, `{"name":"t","inputSchema":{"type":"object",`+c.schema+`}}`)
		if tool := load(t, r).Tools["t"]; !takes(tool, c.good) || takes(tool, c.bad) {
			t.Errorf("%s should take %s and not %s:\n%s", c.schema, c.good, c.bad, exact.Text(tool.Input))
		}
	}
}

func TestTheSourcesTextStaysText(t *testing.T) {
	for _, words := range []string{"x\n    public: true", "x\u2028public: true", "a: b #c", "*a", "!x", "{{ user.id }}", "- x", "true", "1.10", `"\`, "<<", "\x1b[2J\u0085"} {
		q := string(exact.Marshal(words))
		r := importMCP(t, importer.Options{}, `{"name":`+q+`,"description":"${SECRET} `+q[1:]+
			`,"inputSchema":{"properties":{`+q+`:{"enum":[`+q+`],"description":`+q+`}}}}`, `{"name":"x`+q[1:]+`,"inputSchema":1}`)
		cat := load(t, r)
		tool := cat.Tools[r.Tools[0]]
		if len(cat.Tools) != 1 || tool.Public || tool.Call.Tool != words || !takes(tool, "{"+q+":"+q+"}") ||
			!strings.HasPrefix(tool.Purpose.In("en"), "$ {SECRET}") || !slices.Equal(tool.Call.Backend.MCP.Command, server.Command) {
			t.Errorf("%q:\n%s", words, r.Text)
		}
	}
}

func TestNoSecretIsWritten(t *testing.T) {
	for _, s := range []importer.Server{
		{URL: "https://a.example", Headers: []string{"Authorization: Bearer hunter2"}},
		{URL: "https://me:hunter2@a.example"},
		{URL: "https://a.example/mcp?set=all&api_key=hunter2"},
		{Command: []string{"x"}, Env: []string{"KEY=hunter2"}},
	} {
		if _, err := importer.MCP(s, listing(t, `{"name":"t"}`), importer.Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", s, err)
		}
	}
	_, err := importer.MCP(importer.Server{URL: "https://a.example/mcp?set=all&api_key=${KEY}"}, listing(t, `{"name":"t"}`), importer.Options{})
	testkit.Check(t, err)
}

func TestFunctionDefinitionsOfBothProviders(t *testing.T) {
	const input = `{"type":"object","required":["id"],"properties":{"id":{"type":"string"}}}`
	r, err := importer.Functions([]byte(`{"model":"m","tools":[{"type":"function","function":{"name":"chat","parameters":`+input+`}},
		{"type":"function","name":"responses","parameters":`+input+`},{"name":"anthropic","input_schema":`+input+`},{"type":"web_search"}]}`), importer.Options{})
	testkit.Check(t, err)
	if got := fmt.Sprint(r.Tools, r.Skipped); got != `[chat responses anthropic] [{entry 4 it is of the type "web_search", not a function}]` {
		t.Error(got)
	}
	for name, tool := range load(t, r).Tools {
		if tool.Effect != action.Execute || !tool.Call.Backend.Runner || !takes(tool, `{"id":"1"}`) || takes(tool, `{}`) {
			t.Errorf("%s:\n%s", name, r.Text)
		}
	}
	if r, err = importer.Functions([]byte(`[{"name":"a"},{"name":"a"}]`), importer.Options{}); !errors.Is(err, importer.ErrNothing) || len(r.Skipped) != 2 {
		t.Errorf("two of one name: %v, %v", r, err)
	}
}
