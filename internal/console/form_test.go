package console

import (
	"net/url"
	"testing"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheCorrectionFormChangesOnlyWhatWasTyped(t *testing.T) {
	parse := func(text string) map[string]any {
		v, err := exact.Parse([]byte(text))
		testkit.Check(t, err)
		return v.(map[string]any)
	}
	input := parse(`{"type": "object", "required": ["a"], "properties": {"a": {"type": "number"}, "b": {"type": ["boolean", "null"]},
		"c": {"type": "array", "items": {"type": "string"}}, "d": {"$ref": "#/$defs/node"}, "e": {}},
		"$defs": {"node": {"type": "object", "properties": {"name": {"type": "string"}, "next": {"$ref": "#/$defs/node"}}}}}`)
	const given = `{"a":1.10,"c":["x\r\n",""],"d":{}}`
	for typed, want := range map[string]string{
		"f-0=1.10&f-1=&f-2-0=x%0D%0A&f-2-1=&f-2-2=&f-3-0=&f-4=": given,
		"f-0=9007199254740993,5":                                `{"a":9007199254740993.5,"c":["x\r\n",""],"d":{}}`,
		"f-1=false&f-2-0=&f-2-2=+new+":                          `{"a":1.10,"b":false,"c":["","new"],"d":{}}`,
		"f-3-1-0=deep&f-4=[1]":                                  `{"a":1.10,"c":["x\r\n",""],"d":{"next":{"name":"deep"}},"e":[1]}`,
		"f-0=1,200":                                             "", "f-0=1.200": "", "f-0=12 €": "", `f-0="1"`: "", "f-4=words": "",
	} {
		values, err := url.ParseQuery(typed)
		testkit.Check(t, err)
		form := (&field{Name: "f", Required: true, value: parse(given), present: true}).fill("en", schema{input, input}, spareDepth)
		value, _ := form.read(values)
		if got := string(exact.Marshal(value)); form.hasMistake() != (want == "") || want != "" && got != want {
			t.Errorf("%s gives %s (mistake: %v), want %s", typed, got, form.hasMistake(), want)
		}
	}
}
