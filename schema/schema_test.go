// Package schema holds the JSON Schemas that `aval schema` prints, and the tests that keep them true.
package schema

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	testkit.Check(t, err)
	return data
}

func decode(t *testing.T, data []byte) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	testkit.Check(t, err)
	return value
}

func validator(t *testing.T, of string) func(yaml string) error {
	schema, err := jsonschema.NewCompiler().Compile(of + ".schema.json")
	testkit.Check(t, err)
	return func(yaml string) error { return schema.Validate(new(yamlfile.Report).Parse("", []byte(yaml)).Value()) }
}

func TestTheCopiesAreCurrent(t *testing.T) {
	for name, describe := range map[string]func() (yamlfile.Schema, []string, error){
		"catalogue": catalog.EditorSchema, "golden": golden.EditorSchema,
	} {
		schema, gaps, err := describe()
		testkit.Check(t, err)
		if gaps != nil {
			t.Errorf("the %s's sample.yaml lacks these keys, or one of their shapes: %s", name, strings.Join(gaps, ", "))
		}
		made, err := json.Marshal(schema)
		testkit.Check(t, err)
		if !reflect.DeepEqual(decode(t, made), decode(t, read(t, name+".schema.json"))) {
			t.Errorf("%s.schema.json is out of date: run `make schema`", name)
		}
	}
}

func TestAKeyThatTheSampleLacksIsAGap(t *testing.T) {
	report := yamlfile.Report{Recording: new(yamlfile.Recording)}
	f := report.Parse("", []byte("{shown: a, either: b}")).Fields("shown", "either", "new")
	f.Get("shown").Text()
	if either := f.Get("either"); !either.IsMap() {
		either.Text()
	}
	if _, gaps := report.Recording.Schema(""); strings.Join(gaps, " ") != "either new" {
		t.Errorf("the gaps are %q", gaps)
	}
}

func TestEveryFileAndExampleFits(t *testing.T) {
	names, err := doublestar.Glob(os.DirFS(".."), "{bench,docs,deploy,e2e/chaos,examples,internal}/**/*.{yaml,md}", doublestar.WithNoFollow())
	testkit.Check(t, err)
	validators := map[string]func(string) error{
		`(?m)^(version: 1|tools:|backends:|governance:|notifications:|handoff:|forbidden:)`: validator(t, "catalogue"),
		`(?m)^cases:`: validator(t, "golden"),
	}
	for marker, validate := range validators {
		checked := 0
		for _, name := range names {
			texts := []string{string(read(t, "../"+name))}
			if path.Ext(name) == ".md" {
				texts = nil
				for _, block := range regexp.MustCompile("(?ms)^```yaml\n(.*?)^```").FindAllSubmatch(read(t, "../"+name), -1) {
					texts = append(texts, string(block[1]))
				}
			}
			for _, text := range texts {
				if !strings.Contains(name, "node_modules") && regexp.MustCompile(marker).MatchString(text) {
					if checked++; validate(text) != nil {
						t.Errorf("%s: %v", name, validate(text))
					}
				}
			}
		}
		if checked < 5 {
			t.Errorf("only %d files match %s", checked, marker)
		}
	}
}

func TestMistakesDoNotFit(t *testing.T) {
	for of, mistakes := range map[string][][2]string{
		"catalogue": {
			{"locales:", "locale:"}, {"effect: read", "effect: write"}, {"risk: low", "risc: low"}, {"    owner: reception\n", ""},
			{"then: confirm", "then: confrim"}, {"answer_within: 4h", "answer_in: 4h"}, {"method: GET", "method: FETCH"},
			{"timeout: 5s", "timeot: 5s"}, {"maxLength: 80", "maxLenght: 80"}, {"type: string", "type: text"},
			{"public: true", "public: yes"}, {"      undo:", "      undone:"}, {"    rights: {by", "    right: {by"},
		},
		"golden": {
			{"kind: clear", "kind: obvious"}, {"steps:", "step:"}, {"propose:", "proposes:"}, {"user: confirms", "user: confirm"},
			{"status: succeeded", "status: success"}, {"effects:", "effect:"}, {"result:", "results:"},
		},
	} {
		validate := validator(t, of)
		good := string(read(t, "../examples/clinic/"+map[string]string{"catalogue": "aval", "golden": "golden"}[of]+".yaml"))
		testkit.Check(t, validate(good))
		for _, m := range mistakes {
			if validate(strings.ReplaceAll(good, m[0], m[1])) == nil {
				t.Errorf("the %s schema lets %q stand for %q", of, m[1], m[0])
			}
		}
	}
}
