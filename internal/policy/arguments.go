package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

// Arguments checks what the model sent: an object, a string of JSON that holds one, "" or nil. It sets scope.Args to
// the final arguments, with defaults and bound values, and returns them less the bound ones; checking those again gives
// the same result. It leaves raw as it is, but the results may share parts with it and with each other.
//
// An [*Invalid] error is the model's mistake. Any other means that the check could not be made.
func Arguments(tool *catalog.Tool, scope *expr.Scope, raw any) (given map[string]any, err error) {
	sent, faults := asObject(raw)
	if faults == nil {
		given, faults = conform(tool, sent)
	}
	if faults != nil {
		return nil, newInvalid(faults)
	}
	final, err := bind(tool, scope, given, nil)
	if err != nil {
		return nil, err
	}
	for name := range tool.Bind {
		if value := sent[name]; value != nil && !bytes.Equal(exact.ByValue(value), exact.ByValue(final[name])) {
			faults = append(faults, fault{path: name, key: "argument.bound"})
		}
	}
	if faults != nil {
		return nil, newInvalid(faults)
	}
	scope.Args = final
	return given, nil
}

// FactArguments sets scope.Args for a read() in an expression. The catalogue's author wrote that call, and so may give
// a bound argument another value. The error is never an [*Invalid], since no model could correct it.
func FactArguments(tool *catalog.Tool, scope *expr.Scope, args map[string]any) error {
	given, faults := conform(tool, args)
	if faults != nil {
		return fmt.Errorf("arguments of %s: %s", tool.Name, strings.Join(newInvalid(faults).sentences("en"), " "))
	}
	final, err := bind(tool, scope, given, args)
	if err != nil {
		return err
	}
	scope.Args = final
	return nil
}

// Categories returns the data categories of the arguments that are present, sorted and distinct.
func Categories(tool *catalog.Tool, args map[string]any) []string {
	var categories []string
	for name := range args {
		if category := cmp.Or(tool.ArgumentData[name], tool.Data); !slices.Contains(categories, category) {
			categories = append(categories, category)
		}
	}
	slices.Sort(categories)
	return categories
}

var syntaxKeys = map[exact.Fault]string{
	exact.DuplicateKey: "argument.json_duplicate",
	exact.TooDeep:      "argument.json_deep",
	exact.NumberRange:  "argument.json_number",
}

// Sent returns what the model sent as an object, unchecked, or nil if it is not one.
func Sent(raw any) map[string]any {
	sent, _ := asObject(raw)
	return sent
}

func asObject(raw any) (map[string]any, []fault) {
	if text, ok := raw.(string); ok {
		if strings.TrimSpace(text) == "" {
			return nil, nil
		}
		var err error
		raw, err = exact.Parse([]byte(text))
		if syntax, ok := errors.AsType[*exact.Error](err); ok {
			key := cmp.Or(syntaxKeys[syntax.Fault], "argument.json_malformed")
			return nil, []fault{{key: key, want: fmt.Sprint(syntax.Offset)}}
		}
	}
	switch raw := raw.(type) {
	case nil:
		return nil, nil
	case map[string]any:
		return raw, nil
	case exact.Object:
		return raw, nil
	}
	return nil, []fault{{key: "argument.not_object"}}
}

// conform returns sent as the tool's schema wants it, less any bound argument, or else what is wrong with it.
func conform(tool *catalog.Tool, sent map[string]any) (map[string]any, []fault) {
	for name := range tool.Bind {
		if _, ok := sent[name]; ok {
			sent = maps.Clone(sent)
			delete(sent, name)
		}
	}
	first := walk(tool.Schema, sent, false)
	if first.tooLarge {
		return nil, []fault{{key: "argument.too_large"}}
	}
	faults := first.unknown
	if err := tool.Schema.Validate(first.tidied); err != nil {
		faults = append(faults, schemaFaults(err)...)
	}
	if faults == nil && first.unsure {
		// A key that is named only by an alternative which does not hold has not been checked by anything.
		faults = walk(tool.Schema, first.tidied, true).unknown
	}
	return first.tidied, faults
}

// bind returns given with the tool's bound values added, taking from chosen those that it has.
func bind(tool *catalog.Tool, scope *expr.Scope, given, chosen map[string]any) (map[string]any, error) {
	if len(tool.Bind) == 0 {
		return given, nil
	}
	scope.Args = given // no bound value sees another, so their order does not matter
	final := make(map[string]any, len(given)+len(tool.Bind))
	maps.Copy(final, given)
	for name, x := range tool.Bind {
		value, ok := chosen[name]
		if !ok {
			var err error
			if value, err = x.Eval(scope); err != nil {
				return nil, fmt.Errorf("bind.%s: %w", name, err)
			}
		}
		final[name] = value
	}
	return final, nil
}
