package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/door"
)

// An operation is what the OpenAPI document says of a route.
type operation struct {
	pattern string // as http.ServeMux takes it
	id      string
	by      string // the parties that may call it
	summary string
	params  []*huma.Param

	in, out reflect.Type // nil for no body
	events  string       // for a stream, whose events carry out: what they are
	files   []string     // for a download: the media types that it can have
}

func bodyType[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}

func param(in, name, description string) *huma.Param {
	return &huma.Param{
		In: in, Name: name, Description: description, Required: in == "path", Schema: &huma.Schema{Type: huma.TypeString},
	}
}

func (a *API) serveOpenAPI() http.HandlerFunc {
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(a.describe()) })
	return func(w http.ResponseWriter, r *http.Request) {
		if body, err := document(); err != nil {
			door.Explain(r, a.Log, err).Write(w)
		} else {
			door.WriteJSON(w, body)
		}
	}
}

var pathParam = regexp.MustCompile(`\{(\w+)\}`)

func (a *API) describe() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[exactValue](), reflect.TypeFor[any]())
	schemas.RegisterTypeAlias(reflect.TypeFor[action.Status](), reflect.TypeFor[statusSchema]())
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(t, true, "")}}
	}
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Aval", Version: "1", License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"}},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"bearer": {Type: "http", Scheme: "bearer"}},
		},
		Security: []map[string][]string{{"bearer": {}}},
	}
	for _, op := range a.operations {
		method, path, _ := strings.Cut(op.pattern, " ")
		described := &huma.Operation{
			Method: method, Path: path, OperationID: op.id, Summary: op.summary, Description: "Called by: " + op.by + ".",
			Responses: map[string]*huma.Response{"default": {
				Description: "The request is wrong, or could not be served.",
				Content:     content("application/problem+json", reflect.TypeFor[door.Problem]()),
			}},
		}
		for _, match := range pathParam.FindAllStringSubmatch(path, -1) {
			described.Parameters = append(described.Parameters, param("path", match[1], ""))
		}
		described.Parameters = append(described.Parameters, op.params...)
		if op.in != nil {
			described.RequestBody = &huma.RequestBody{Content: content("application/json", op.in)}
		}
		if op.out == nil {
			described.Responses["204"] = &huma.Response{Description: "Done."}
		} else if op.files != nil {
			described.Responses["200"] = &huma.Response{Description: "The file.", Content: map[string]*huma.MediaType{}}
			for _, mediaType := range op.files {
				maps.Copy(described.Responses["200"].Content, content(mediaType, op.out))
			}
		} else if op.events != "" {
			described.Responses["200"] = &huma.Response{Description: op.events, Content: content("text/event-stream", op.out)}
		} else {
			described.Responses["200"] = &huma.Response{Description: "The answer.", Content: content("application/json", op.out)}
		}
		doc.AddOperation(described)
	}
	return doc
}

func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if strings.HasSuffix(t.PkgPath(), "/audit") || strings.HasSuffix(t.PkgPath(), "/evidence") {
		return "Audit" + t.Name() // their plain names, such as Event and Rights, are other things' too
	}
	if strings.HasSuffix(t.PkgPath(), "/report") {
		return "Catalogue" + t.Name()
	}
	if name := huma.DefaultSchemaNamer(t, hint); name != "View" {
		return name
	}
	return "Action"
}

type statusSchema string

func (statusSchema) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, status := range action.Statuses {
		schema.Enum = append(schema.Enum, string(status))
	}
	return schema
}
