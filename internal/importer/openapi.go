package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/schema"
)

// A Document is an OpenAPI 3 description, in JSON or YAML, and how a person wants its API reached.
type Document struct {
	Data   []byte
	Folder fs.FS  // where its references to other files may lead; nil for nowhere
	Name   string // its own, in Folder

	URL     string   // replaces its main server
	Headers []string // as in [Server]; they replace its security schemes
}

var (
	callableMethods = strings.Fields("get post put patch delete")
	otherMethods    = strings.Fields("head options trace query")
)

// An api is a Document that has been read.
type api struct {
	root  object
	name  string // of its main backend
	given object // the backend's settings that the person gave
}

// OpenAPI writes a catalogue for the operations of a document.
func OpenAPI(doc Document, opts Options) (*Result, error) {
	tree, err := parse(doc.Data)
	if err != nil {
		return nil, err
	}
	a := &api{root: schema.At[object](tree), name: cmp.Or(opts.Backend, "api")}
	if a.root["swagger"] != nil {
		return nil, errors.New("this is a Swagger 2.0 document: convert it to OpenAPI 3 first")
	} else if !strings.HasPrefix(exact.Text(a.root["openapi"]), "3") {
		return nil, errors.New("this is not an OpenAPI 3 document: it has no `openapi: 3.x`")
	}
	if a.given, err = addressed(doc.URL, doc.Headers); err != nil {
		return nil, err
	}
	b := &binder{folder: doc.Folder, main: doc.Name, files: object{}}
	b.bind(a.root, doc.Name)
	a.root[filesKey] = b.files

	var operations []*operation
	paths := schema.At[object](a.root, "paths")
	for _, path := range schema.Keys(paths) {
		if !strings.HasPrefix(path, "x-") {
			operations = append(operations, a.operations(path, paths[path])...)
		}
	}
	info := schema.At[object](a.root, "info")
	return build(prose("the OpenAPI document "+text(info["title"])+" "+text(info["version"]), 200), operations, opts)
}

// text returns a scalar as it was written, and "" for nothing.
func text(v any) string {
	if v == nil {
		return ""
	}
	return exact.Text(v)
}

func (a *api) operations(path string, v any) (found []*operation) {
	item, err := a.follow(v)
	if err != nil {
		return []*operation{{id: path, convert: func() (*tool, error) { return nil, err }}}
	}
	for _, method := range slices.Concat(callableMethods, otherMethods) {
		if item[method] == nil {
			continue
		}
		op := &operation{method: strings.ToUpper(method), path: path}
		op.id = cmp.Or(text(schema.At[any](item, method, "operationId")), validName(method+" "+path, notInName))
		for _, tag := range schema.At[[]any](item, method, "tags") {
			op.tags = append(op.tags, text(tag))
		}
		op.convert = func() (*tool, error) {
			if !slices.Contains(callableMethods, method) {
				return nil, fmt.Errorf("a tool cannot send %s", op.method)
			}
			return a.convert(op, item, schema.At[object](item, method))
		}
		found = append(found, op)
	}
	return found
}

// follow returns the object that v is, or refers to. What is written beside a reference wins.
func (a *api) follow(v any) (object, error) {
	found := object{}
	for range 20 {
		next := object{}
		maps.Copy(next, schema.At[object](v))
		ref, refers := next["$ref"].(string)
		maps.Copy(next, found)
		if found = next; !refers {
			return found, nil
		}
		delete(found, "$ref")
		var err error
		if v, err = schema.Resolve(a.root, ref); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its references go round in a circle")
}

func (a *api) convert(op *operation, item, given object) (*tool, error) {
	summary, description := strings.TrimSpace(text(given["summary"])), text(given["description"])
	t := &tool{purpose: description, what: summary, destructive: op.method == "DELETE"}
	if !strings.HasPrefix(description, summary) {
		t.purpose = strings.TrimSuffix(summary, ".") + ". " + description
	}
	t.purpose = prose(cmp.Or(t.purpose, op.method+" "+op.path), maxDescription)
	if op.method == "GET" {
		t.claim = "A GET should only read."
	}
	if given["deprecated"] == true {
		t.notes = append(t.notes, "The document calls it deprecated.")
	}
	var err error
	if t.backend, err = a.backend(item, given); err != nil {
		return nil, err
	}
	path, _, _ := strings.Cut(op.path, "#") // a fragment only tells two operations apart, and is never sent
	r := &request{api: a, tool: t, method: op.method, path: path, properties: object{}, query: object{}, headers: object{}}
	if err := r.readParameters(slices.Concat(schema.At[[]any](item, "parameters"), schema.At[[]any](given, "parameters"))); err != nil {
		return nil, err
	}
	input, err := r.readBody(given["requestBody"])
	if err != nil {
		return nil, err
	}
	t.call = r.call()
	t.object = placeholder.ReplaceAllStringFunc(r.path, func(p string) string {
		return "{{ " + argument(strings.Trim(p, "{}"), true) + " }}"
	})
	return t, t.setInput(a.root, input)
}
