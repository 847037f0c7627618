package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestExplanationsSayWhatIsExpectedAndQuoteNoValue(t *testing.T) {
	for _, c := range []struct{ schema, value, want string }{
		{`{type: integer}`, `"SECRET"`, `"v" must be of type integer.`},
		{`{enum: [a, 2]}`, `"SECRET"`, `"v" must be one of ["a",2].`},
		{`{const: a}`, `"SECRET"`, `"v" must be "a".`},
		{`{format: date}`, `"SECRET"`, `"v" must be in the format date (2030-12-31).`},
		{`{pattern: "^a$"}`, `"SECRET"`, `"v" must match the regular expression /^a$/.`},
		{`{maximum: 19.5}`, `4242`, `"v" must be <= 19.5.`},
		{`{exclusiveMinimum: 9007199254740993}`, `4242`, `"v" must be > 9007199254740993.`},
		{`{multipleOf: 0.01}`, `4242.001`, `"v" must be a multiple of 0.01.`},
		{`{maxLength: 2}`, `"SECRET"`, `"v" must have a number of characters <= 2.`},
		{`{minItems: 2}`, `["SECRET"]`, `"v" must have a number of entries >= 2.`},
		{`{uniqueItems: true}`, `["SECRET","SECRET"]`, `"v" must not hold the same item twice.`},
		{`{required: [a]}`, `{}`, `"v.a" is required.`},
		{`{required: [a], properties: {a: {type: string}}}`, `{"a":null}`, `"v.a" must be of type string.`},
		{`{properties: {a: {}, b: {}}, dependentRequired: {a: [b]}}`, `{"a":"SECRET"}`, `"v.b" is required when a is given.`},
		{`{properties: {b: {}, a: {}}, additionalProperties: false}`, `{"c":"SECRET"}`, `"v.c" is unknown; the names allowed there are: a, b.`},
		{`{type: object}`, `{"c\n- d":"SECRET"}`, `"v.c\n- d" is unknown: leave it out.`},
		{`{additionalProperties: true, propertyNames: {maxLength: 1}}`, `{"ab":"SECRET"}`, `The name "ab" does not fit the schema's propertyNames.`},
		{`{items: false}`, `["SECRET"]`, `"v[0]" is not allowed here: leave it out.`},
		{`{not: {type: string}}`, `"SECRET"`, `"v" does not fit the schema.`},
		{`{oneOf: [{type: string}, {minLength: 1}]}`, `"SECRET"`, `"v" fits several of the schema's alternatives, and must fit only one.`},
		{`{anyOf: [{type: string}, {type: boolean}]}`, `4242`, `"v" must be of type boolean; or "v" must be of type string.`},
		{`{anyOf: [{type: string, maxLength: 2}, {type: "null"}]}`, `"SECRET"`, `"v" must have a number of characters <= 2.`},
		{`{oneOf: [{required: [a], properties: {k: {const: x}}}, {required: [b], properties: {k: {const: y}}}]}`, `{"k":"y"}`, `"v.b" is required.`},
		{`{oneOf: [{required: [a], properties: {k: {const: x}}}, {required: [b], properties: {k: {const: z}}}]}`, `{"k":"SECRET"}`, `"v.k" must be "x"; or "v.k" must be "z".`},
	} {
		tool := withInput(t, `{type: object, properties: {v: `+c.schema+`}}`)
		raw := `{"v":` + c.value + `}`
		english := explain(t, tool, "en", raw)
		if _, faults, _ := strings.Cut(english, "\n- "); faults != c.want {
			t.Errorf("%s for %s: %q, want %q", c.value, c.schema, faults, c.want)
		}
		for _, locale := range []string{"fr", "pt"} {
			got := explain(t, tool, locale, raw)
			if got == english || strings.Contains(got, "SECRET") || strings.Contains(got, "4242") || strings.Contains(got, "argument.") {
				t.Errorf("%s for %s in %s: %q", c.value, c.schema, locale, got)
			}
		}
	}
}

func TestBrokenArgumentsAreExplained(t *testing.T) {
	tool := withInput(t, order)
	for raw, want := range map[any]string{
		`{"id":"SECRET`:          "not well-formed JSON",
		"{\"id\":\"\xff\"}":      "not well-formed JSON",
		`{"id":"a","id":"b"}`:    "appears twice",
		strings.Repeat("[", 100): "deeper than 64",
		`{"price":1e999}`:        "exponent beyond 400",
		`["SECRET"]`:             "one JSON object",
		true:                     "one JSON object",
	} {
		if got := explain(t, tool, "en", raw); !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
			t.Errorf("%v: %q, want %q", raw, got, want)
		}
	}
}

func many(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

func TestExplanationsAreShortAndStable(t *testing.T) {
	tool := withInput(t, order)
	raw := `{"typed":{` + many(200, `"k%d":1`) + `},"bare":{` + many(2, `"%d`+strings.Repeat("é", 5000)+`":1`) + `}}`
	first := explain(t, tool, "en", raw)
	if len(first) > 700 || strings.Count(first, "\n- \"") != 5 || !strings.HasSuffix(first, "more faults than these.") {
		t.Errorf("got %q", first)
	}
	for range 10 {
		if again := explain(t, tool, "en", raw); again != first {
			t.Fatalf("%q, then %q", first, again)
		}
	}
}

const tree = `{type: object, properties: {
      list: {type: array, items: {type: string}},
      set: {type: array, uniqueItems: true},
      node: {$ref: "#/$defs/node"}},
      $defs: {node: {oneOf: [
        {type: object, properties: {op: {const: and}, of: {$ref: "#/$defs/node"}}, required: [op]},
        {type: object, properties: {op: {const: or}, of: {$ref: "#/$defs/node"}}, required: [op]}]}}}`

func nested(depth int) string {
	return `{"node":` + strings.Repeat(`{"op":"or","of":`, depth) + `{"op":"or"}` + strings.Repeat(`}`, depth+1)
}

var hostile = map[string]string{
	"many items":             `{"list":[` + strings.Repeat("1,", 500_000) + `1]}`,
	"many keys":              `{` + many(90_000, `"%d":1`) + `}`,
	"many pairs":             `{"set":[` + many(50_000, `["%d"]`) + `]}`,
	"recursive alternatives": nested(60), // the validator alone would take 2^60 steps
}

func TestWorkIsBounded(t *testing.T) {
	tool := withInput(t, tree)
	for name, raw := range hostile {
		if got := explain(t, tool, "en", raw); got == "" || len(got) > 1000 || name != "many keys" && !strings.Contains(got, "too many values") {
			t.Errorf("%s: %.1000q", name, got)
		}
	}
	for _, raw := range []string{nested(8), `{"list":[` + many(20_000, `"%d"`) + `]}`, `{"set":[` + many(1000, `["%d"]`) + `]}`} {
		if got := explain(t, tool, "en", raw); got != "" {
			t.Errorf("%.40s: %s", raw, got)
		}
	}
}

func BenchmarkHostileArguments(b *testing.B) {
	tool := withInput(b, tree)
	run := func(name, raw string) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				explain(b, tool, "en", raw)
			}
		})
	}
	for name, raw := range hostile {
		run(name, raw)
	}
	run("faults just under the limit", `{"list":[`+strings.Repeat("1,", 99_000)+`1]}`)
}
