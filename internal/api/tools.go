package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/toolformat"
)

// A toolList is a JSON array, already written.
type toolList []byte

func (l toolList) MarshalJSON() ([]byte, error) { return l, nil }

func (toolList) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}}
}

func (a *API) toolRoutes() {
	var lister toolformat.Lister
	formats, strictFormats := strings.Join(toolformat.Names, ", "), strings.Join(toolformat.StrictNames, ", ")
	route(a, operation{
		pattern: "GET /v1/tools", id: "listTools", by: "agent", summary: "List the tools that this conversation may use",
		params: []*huma.Param{
			param("query", "format", "The model provider's format: "+formats+". The first is the default."),
			param("query", "strict", "true asks for the provider's strict mode, with: "+strictFormats+"."),
		},
	}, func(r *request[none]) (toolList, error) {
		tools, err := a.Gate.Tools(r.caller)
		if err != nil {
			return nil, err
		}
		query := r.URL.Query()
		strict := cmp.Or(query.Get("strict"), "false")
		format := toolformat.Format{Name: cmp.Or(query.Get("format"), toolformat.Names[0]), Strict: strict == "true"}
		if !slices.Contains(toolformat.Names, format.Name) {
			return nil, &gate.InputError{Field: "format", Must: "be one of " + formats}
		}
		if strict != "false" && (!format.Strict || !slices.Contains(toolformat.StrictNames, format.Name)) {
			return nil, &gate.InputError{Field: "strict", Must: "be false or, with " + strictFormats + ", true"}
		}
		return lister.List(a.Gate.Catalog(), tools, r.caller.Conversation.Subject.Locale, format), nil
	})
}
