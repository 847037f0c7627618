package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

func (a *API) toolRoutes() {
	route(a, operation{
		pattern: "GET /v1/tools", id: "listTools", by: "agent", summary: "List the tools that this conversation may use",
		params: []*huma.Param{param("query", "format", "The model provider's format: openai.")},
	}, func(r *request[none]) ([]exact.Object, error) {
		tools, err := a.Gate.Tools(r.caller)
		if err != nil {
			return nil, err
		}
		if format := r.URL.Query().Get("format"); format != "" && format != "openai" {
			return nil, &gate.InputError{Field: "format", Must: "be openai"}
		}
		list := make([]exact.Object, len(tools))
		for i, tool := range tools {
			list[i] = exact.Object{"type": "function", "function": map[string]any{
				"name": tool.Name, "description": tool.Purpose.In(r.caller.Conversation.Subject.Locale), "parameters": tool.Input,
			}}
		}
		return list, nil
	})
}
