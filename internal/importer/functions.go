package importer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/aval-gateway/aval/internal/schema"
)

// Functions writes a catalogue for a list of OpenAI or Anthropic function definitions, or for a request that holds
// one. A runner serves them, since they are functions of the team's own program.
func Functions(data []byte, opts Options) (*Result, error) {
	document, err := parse(data)
	if err != nil {
		return nil, err
	}
	list, ok := document.([]any)
	if !ok {
		list = append(schema.At[[]any](document, "tools"), schema.At[[]any](document, "functions")...)
	}
	if len(list) == 0 {
		return nil, errors.New("the file holds no list of function definitions, alone or under `tools`")
	}
	runner, seen := &backendEntry{cmp.Or(opts.Backend, "app"), object{"runner": object{}}}, map[string]int{}
	var operations []*operation
	for i, item := range list {
		kind, given := schema.At[string](item, "type"), item
		if inner := schema.At[object](item, "function"); inner != nil {
			given = inner
		}
		name := schema.At[string](given, "name")
		seen[name]++
		operations = append(operations, &operation{id: cmp.Or(name, fmt.Sprint("entry ", i+1)), convert: func() (*tool, error) {
			input := schema.At[any](given, "input_schema")
			switch {
			case kind != "" && kind != "function" && input == nil:
				return nil, fmt.Errorf("it is of the type %q, not a function", kind)
			case name == "":
				return nil, errors.New("it has no name")
			case seen[name] > 1:
				return nil, errors.New("another function has the same name")
			case input == nil:
				input = schema.At[any](given, "parameters")
			}
			t := &tool{purpose: schema.At[string](given, "description"), backend: runner, call: object{"tool": name}}
			return t, t.functionInput(input)
		}})
	}
	return build("function definitions", operations, opts)
}
