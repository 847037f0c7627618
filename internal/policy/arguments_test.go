package policy_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/policy"
)

const order = `{type: object, required: [id], properties: {
      id: {type: string},
      note: {type: [string, "null"]},
      count: {type: integer, default: 1},
      price: {type: number},
      lines: {type: array, items: {$ref: "#/$defs/line"}},
      gift: {anyOf: [{$ref: "#/$defs/line"}, {type: "null"}]},
      pay: {oneOf: [
        {type: object, required: [kind], properties: {kind: {const: card}, last: {type: string}}},
        {type: object, required: [kind], properties: {kind: {const: bank}, iban: {type: string}}}]},
      both: {allOf: [{properties: {a: {type: string}}}, {properties: {b: {type: string}}}]},
      ship: {type: object, properties: {fast: {type: boolean}},
        if: {required: [fast], properties: {fast: {const: true}}}, then: {properties: {hour: {type: integer}}}},
      pair: {type: array, prefixItems: [{type: object, properties: {a: {type: string}}}]},
      bare: {type: object},
      free: {type: object, additionalProperties: true},
      typed: {type: object, additionalProperties: {$ref: "#/$defs/line"}},
      extras: {type: object, patternProperties: {"^x-": {type: string}}},
      fixed: {const: {a: [{b: 1}]}}},
      $defs: {line: {type: object, properties: {sku: {type: string}, unit: {type: string, default: piece}}}}}`

// explain returns what the model is told of raw, or "" if it is accepted.
func explain(tb testing.TB, tool *catalog.Tool, locale string, raw any) string {
	tb.Helper()
	_, err := policy.Arguments(tool, scopeOf(tool, nil), raw)
	if invalid, ok := errors.AsType[*policy.Invalid](err); ok {
		return invalid.Explain(locale)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return ""
}

func TestArgumentsTakeWhatModelsSend(t *testing.T) {
	tool := withInput(t, order)
	for members, want := range map[string]string{
		`"price":19.10,"count":9007199254740993`:       `{"count":9007199254740993,"id":"a","price":19.10}`,
		`"price":null,"count":null,"note":null`:        `{"count":1,"id":"a","note":null}`,
		`"lines":[{"sku":null},{"unit":"kg"}]`:         `{"count":1,"id":"a","lines":[{"unit":"piece"},{"unit":"kg"}]}`,
		`"gift":{"sku":null}`:                          `{"count":1,"gift":{"unit":"piece"},"id":"a"}`,
		`"gift":null`:                                  `{"count":1,"gift":null,"id":"a"}`,
		`"pay":{"kind":"bank","iban":"x","last":null}`: `{"count":1,"id":"a","pay":{"iban":"x","kind":"bank"}}`,
		`"both":{"a":"x","b":"y"}`:                     `{"both":{"a":"x","b":"y"},"count":1,"id":"a"}`,
		`"ship":{"fast":true,"hour":9}`:                `{"count":1,"id":"a","ship":{"fast":true,"hour":9}}`,
		`"free":{"a":[{"b":null}]}`:                    `{"count":1,"free":{"a":[{"b":null}]},"id":"a"}`,
		`"typed":{"a":{},"b":null}`:                    `{"count":1,"id":"a","typed":{"a":{"unit":"piece"}}}`,
		`"extras":{"x-a":"b"}`:                         `{"count":1,"extras":{"x-a":"b"},"id":"a"}`,
		`"fixed":{"a":[{"b":1}]}`:                      `{"count":1,"fixed":{"a":[{"b":1}]},"id":"a"}`,
	} {
		text := `{"id":"a",` + members + `}`
		sent := parse(t, text)
		for _, raw := range []any{sent, text, parse(t, want)} {
			scope := scopeOf(tool, nil)
			if given, err := policy.Arguments(tool, scope, raw); err != nil || written(given) != want || written(scope.Args) != want {
				t.Errorf("%v: %s, %v; want %s", raw, written(given), err, want)
			}
		}
		if written(sent) != written(parse(t, text)) {
			t.Errorf("%s was modified", text)
		}
	}
}

func TestNoArgumentsAreAnEmptyObject(t *testing.T) {
	tool := withInput(t, `{type: object}`)
	for _, raw := range []any{nil, "", " \n", "null", "{}", exact.Object(nil)} {
		if given, err := policy.Arguments(tool, scopeOf(tool, nil), raw); err != nil || given == nil || len(given) > 0 {
			t.Errorf("%#v: %v, %v", raw, given, err)
		}
	}
}

func TestUnnamedKeysAreRefusedAtAnyDepth(t *testing.T) {
	tool := withInput(t, order)
	for members, path := range map[string]string{
		`"approved":true`:                  "approved",
		`"approved":null`:                  "approved",
		`"":1`:                             "[]",
		`"lines":[{},{"z":1}]`:             "lines[1].z",
		`"gift":{"z":1}`:                   "gift.z",
		`"pay":{"kind":"card","z":1}`:      "pay.z",
		`"pay":{"kind":"card","iban":"x"}`: "pay.iban",
		`"both":{"z":1}`:                   "both.z",
		`"ship":{"fast":false,"hour":"x"}`: "ship.hour",
		`"pair":[{"z":1}]`:                 "pair[0].z",
		`"pair":[{},{"a":"x"}]`:            "pair[1].a",
		`"bare":{"z":1}`:                   "bare.z",
		`"typed":{"a":{"z":1}}`:            "typed.a.z",
		`"extras":{"z":"a"}`:               "extras.z",
	} {
		if got := explain(t, tool, "en", `{"id":"a",`+members+`}`); !strings.Contains(got, `"`+path+`" is unknown`) {
			t.Errorf("%s: %q; want %s refused", members, got, path)
		}
	}
}

func TestDraft7Schemas(t *testing.T) {
	tool := withInput(t, `{$schema: "http://json-schema.org/draft-07/schema#", type: object,
      properties: {all: {items: {$ref: "#/definitions/a"}}, tuple: {items: [{type: string}], additionalItems: {$ref: "#/definitions/a"}}},
      definitions: {a: {type: object, properties: {a: {type: string}}, dependencies: {a: {properties: {b: {type: string}}}}}}}`)
	for text, refused := range map[string]bool{
		`{"all":[{"a":"x","b":"y"}],"tuple":["x",{"a":"x"}]}`: false,
		`{"all":[{"b":"y"}]}`:     true,
		`{"tuple":["x",{"z":1}]}`: true,
	} {
		if got := explain(t, tool, "en", text); (got != "") != refused {
			t.Errorf("%s: %q", text, got)
		}
	}
}

func TestAcceptedArgumentsAreAFixedPoint(t *testing.T) {
	tool := withInput(t, order)
	some := func(choices ...string) *rapid.Generator[any] {
		return rapid.Map(rapid.SampledFrom(choices), func(text string) any { return parse(t, text) })
	}
	names := rapid.SampledFrom([]string{"note", "count", "lines", "gift", "pay", "both", "ship", "free", "typed"})
	values := some(`null`, `{}`, `[{}]`, `{"sku":null}`, `{"a":null}`, `{"a":{}}`, `{"kind":"card","iban":null}`, `{"hour":null}`, `2`)
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.MapOfN(names, values, 0, 2).Draw(t, "sent")
		sent["id"] = "a"
		once, err := policy.Arguments(tool, scopeOf(tool, nil), sent)
		if err != nil {
			t.Skip("refused")
		}
		if twice, err := policy.Arguments(tool, scopeOf(tool, nil), once); err != nil || written(twice) != written(once) {
			t.Fatalf("%s became %s, %v", written(once), written(twice), err)
		}
	})
}

const boundTool = read + returnsAll + allowed + anyID + "    bind: {owner: user.id, version: '2'}\n"

func TestBoundArguments(t *testing.T) {
	tool := load(t, boundTool)
	for _, raw := range []string{`{"id":7}`, `{"id":7,"owner":"user-ines","version":2.0}`, `{"id":7,"owner":null}`} {
		scope := scopeOf(tool, nil)
		given, err := policy.Arguments(tool, scope, raw)
		if err != nil || written(given) != `{"id":7}` || written(scope.Args) != `{"id":7,"owner":"user-ines","version":2}` {
			t.Errorf("%s: given %v, final %v, %v", raw, given, scope.Args, err)
		}
	}
	got := explain(t, tool, "en", `{"id":7,"owner":"user-other"}`)
	if !strings.Contains(got, `"owner" is filled in by the server`) || strings.Contains(got, "user-") {
		t.Errorf("another value for a bound argument: %q", got)
	}
}

func TestAFailingBindIsNotTheModelsFault(t *testing.T) {
	tool := load(t, read+returnsAll+allowed+anyID+"    bind: {clinic: user.attrs.clinic}\n")
	_, err := policy.Arguments(tool, scopeOf(tool, nil), `{}`)
	if _, invalid := errors.AsType[*policy.Invalid](err); err == nil || invalid {
		t.Errorf("got %v", err)
	}
}

func TestFactArguments(t *testing.T) {
	tool := load(t, boundTool)
	for args, want := range map[string]string{
		`{"id":7}`:                      `{"id":7,"owner":"user-ines","version":2}`,
		`{"id":7,"owner":"user-other"}`: `{"id":7,"owner":"user-other","version":2}`,
	} {
		scope := scopeOf(tool, nil)
		if err := policy.FactArguments(tool, scope, object(t, args)); err != nil || written(scope.Args) != want {
			t.Errorf("%s: %v, %v", args, scope.Args, err)
		}
	}
	err := policy.FactArguments(tool, scopeOf(tool, nil), object(t, `{"z":1}`))
	if _, invalid := errors.AsType[*policy.Invalid](err); err == nil || invalid {
		t.Errorf("unknown argument: %v", err)
	}
}

func TestCategories(t *testing.T) {
	tool := withInput(t, `{type: object, additionalProperties: true,
      properties: {a: {type: string, data: sensitive}, b: {type: string, data: public}, c: {type: string, data: public}}}`)
	for args, want := range map[string][]string{
		`{}`: nil, `{"b":"","c":""}`: {"public"}, `{"a":"","b":"","z":""}`: {"personal", "public", "sensitive"},
	} {
		if got := policy.Categories(tool, object(t, args)); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", args, got, want)
		}
	}
}

func BenchmarkArguments(b *testing.B) {
	tool := load(b, read+returnsAll+allowed+"    bind: {owner: user.id}\n"+
		"    input: {type: object, required: [id], properties: {id: {type: string}, reason: {type: string, maxLength: 200}}}\n")
	scope, sent := scopeOf(tool, nil), parse(b, `{"id":"B1","reason":"away"}`)
	b.ReportAllocs()
	for b.Loop() {
		fresh := *scope
		if _, err := policy.Arguments(tool, &fresh, sent); err != nil {
			b.Fatal(err)
		}
	}
}
