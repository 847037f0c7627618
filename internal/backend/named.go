package backend

import (
	"errors"
	"fmt"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

// ResolveNamed resolves the call of a function by its name. The request's Path is that name, and its Body the arguments.
func ResolveNamed(method string, tool *catalog.Tool, scope *expr.Scope) (action.Request, error) {
	var arguments any = scope.Args
	if tool.Call.Body != nil {
		var err error
		if arguments, err = tool.Call.Body.Eval(scope); err != nil {
			return action.Request{}, fmt.Errorf("arguments: %w", err)
		}
	}
	if _, ok := arguments.(map[string]any); !ok || tool.Call.Tool == "" {
		return action.Request{}, errors.New("the call needs a tool, and arguments that are a map")
	}
	return action.Request{
		Backend: tool.Call.Backend.Name, Method: method, Path: tool.Call.Tool, Body: string(exact.Marshal(arguments)),
	}, nil
}
