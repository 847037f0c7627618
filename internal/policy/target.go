package policy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

// Target returns the object that an action is on: its name, for the grant, and a key that is the same however an id is
// spelt, as 7, 7.0 or "7". A tool that declares no target is its own, together with all its arguments.
func Target(tool *catalog.Tool, scope *expr.Scope) (name string, key []byte, err error) {
	if tool.Target == nil {
		return tool.Name, append([]byte(tool.Name+" "), exact.Marshal(numbersAsText(scope.Args))...), nil
	}
	target, err := tool.Target.Eval(scope)
	if err != nil {
		return "", nil, fmt.Errorf("target: %w", err)
	}
	if Empty(target) {
		return "", nil, errors.New("target: it is null or empty")
	}
	return exact.Text(target), exact.Marshal(numbersAsText(target)), nil
}

// Empty reports whether v names no object.
func Empty(v any) bool {
	return slices.Contains([]string{`null`, `""`, `[]`, `{}`}, string(exact.Marshal(v)))
}

func numbersAsText(v any) any {
	switch v := v.(type) {
	case exact.Number:
		return string(exact.ByValue(v))
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = numbersAsText(item)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, member := range v {
			object[key] = numbersAsText(member)
		}
		return object
	}
	return v
}
