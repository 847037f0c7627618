package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/schema"
)

// A request gathers an operation's arguments, and the expressions that put each in its place.
type request struct {
	*api
	tool         *tool
	method, path string
	properties   object
	required     []any

	query, headers object
	body           string
	spelledOut     bool // the query is not simply the arguments that the path leaves
}

var (
	placeholder = regexp.MustCompile(`\{([^{}/]+)\}`)
	identifier  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	celWords    = strings.Fields(`in as true false null break const continue else for function if import let loop package
		namespace return var void while`)
	delimiters = map[string]string{"form": ",", "simple": ",", "spaceDelimited": " ", "pipeDelimited": "|"}
)

func settable(header string) bool {
	return httpguts.ValidHeaderFieldName(header) && !catalog.IsOwnHeader(header)
}

// member returns the expression for a member of an object. If it is optional, the value is a CEL optional.
func member(of, name string, optional bool) string {
	mark := ""
	if optional {
		mark = "?"
	}
	if identifier.MatchString(name) && !slices.Contains(celWords, name) {
		return of + "." + mark + name
	}
	return of + "[" + mark + strconv.Quote(name) + "]"
}

// argument returns the expression for an argument, which is null if it was not given.
func argument(name string, required bool) string {
	if required {
		return member("args", name, false)
	}
	return member("args", name, true) + ".orValue(null)"
}

// add makes an argument, under a name that every model provider takes.
func (r *request) add(wanted string, s any, required bool) string {
	name := validName(wanted, notInIdentifier)
	for len(name) > maxName || r.properties[name] != nil {
		name = withDigest(name, name)
	}
	if r.properties[name] = s; required {
		r.required = append(r.required, name)
	}
	return name
}

// readParameters reads the path's parameters and then the operation's, which replace them.
func (r *request) readParameters(list []any) error {
	parameters := object{}
	for _, m := range placeholder.FindAllStringSubmatch(r.path, -1) {
		parameters["path "+m[1]] = object{"in": "path", "name": m[1]}
	}
	for _, v := range list {
		p, err := r.follow(v)
		if err != nil {
			return err
		}
		if key := text(p["in"]) + " " + text(p["name"]); p["in"] != "path" || parameters[key] != nil {
			parameters[key] = p
		}
	}
	inPath := map[string]string{}
	for _, key := range schema.Keys(parameters) {
		p := schema.At[object](parameters, key)
		err := r.readParameter(p, inPath)
		if err != nil && (p["required"] == true || p["in"] == "path") {
			return fmt.Errorf("the %s parameter %q: %w", text(p["in"]), text(p["name"]), err)
		} else if err != nil {
			r.tool.notes = append(r.tool.notes, fmt.Sprintf("The optional parameter %q is left out: %v.", text(p["name"]), err))
		}
	}
	r.path = placeholder.ReplaceAllStringFunc(r.path, func(p string) string { return "{" + inPath[p[1:len(p)-1]] + "}" })
	return nil
}

func (r *request) readParameter(p object, inPath map[string]string) error {
	name, required := text(p["name"]), p["required"] == true
	s := object{"type": "string"}
	if given := schema.At[object](p, "schema"); given != nil {
		s = maps.Clone(given)
	}
	if p["description"] != nil {
		s["description"] = p["description"]
	}
	s["readOnly"] = false // it often shares the schema of a reply's id
	flat, err := schema.Flatten(r.root, s)
	compound := schema.Is(flat, "array") || schema.Is(flat, "object")
	switch {
	case p["in"] == "header" && r.setElsewhere(name):
	case err != nil:
		return err
	case p["content"] != nil:
		return errors.New("it has a media type of its own")
	case p["in"] == "query":
		return r.readQuery(p, s, flat)
	case p["in"] != "path" && p["in"] != "header":
		return errors.New("a tool sends only a path, a query, headers and a body")
	case compound || p["style"] != nil && p["style"] != "simple":
		return errors.New("it is not one plain value")
	case p["in"] == "path":
		inPath[name] = r.add(name, s, true)
	case !required:
		return errors.New("a model should not choose headers")
	default:
		r.headers[name], r.spelledOut = argument(r.add(name, s, true), true), true
	}
	return nil
}

// setElsewhere reports whether a header is Aval's, a credential, or one that OpenAPI says to ignore as a parameter.
func (r *request) setElsewhere(header string) bool {
	taken := schema.Keys(schema.At[object](r.tool.backend.settings, "http", "headers"))
	return catalog.IsOwnHeader(header) || overlap(append(taken, "Accept", "Content-Type", "Authorization"), []string{header})
}

func (r *request) readQuery(p, s, flat object) error {
	key, required, style := text(p["name"]), p["required"] == true, cmp.Or(text(p["style"]), "form")
	explode := p["explode"] == true || p["explode"] == nil && style == "form"
	members := schema.At[object](flat, "properties")
	if schema.Is(flat, "object") && (len(members) == 0 || !explode && style != "deepObject") {
		return errors.New("it is an object whose members cannot be named in the query")
	}
	name := r.add(key, s, required)
	value := argument(name, required)
	switch {
	case schema.Is(flat, "object"):
		for inner := range members {
			innerKey := inner
			if style == "deepObject" {
				innerKey = key + "[" + inner + "]"
			}
			r.query[innerKey] = member(member("args", name, true), inner, true) + ".orValue(null)"
		}
	case schema.Is(flat, "array") && style == "deepObject":
		r.query[strings.TrimSuffix(key, "[]")+"[]"] = value
	case schema.Is(flat, "array") && !explode:
		joined := fmt.Sprintf("dyn(%s.map(item, string(item)).join('%s'))", argument(name, true), delimiters[style])
		r.query[key] = argument(name, false) + " == null ? null : " + joined
	default:
		r.query[key] = value
	}
	r.spelledOut = r.spelledOut || name != key || r.query[key] != value
	return nil
}

// readBody returns the schema of all the arguments. A plain body's members join them; any other body is one argument.
func (r *request) readBody(v any) (input object, err error) {
	body, err := r.follow(v)
	if err != nil {
		return nil, err
	}
	r.body = "null"
	if content := schema.At[object](body, "content"); len(content) > 0 && r.method != "GET" {
		media := jsonMedia(content)
		if media == "" {
			return nil, fmt.Errorf("its body is %s, and a tool sends only JSON", strings.Join(schema.Keys(content), " or "))
		}
		s := schema.At[object](content, media, "schema")
		if s == nil {
			s = object{}
		}
		flat, err := schema.Flatten(r.root, s)
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(media, "+json") && !strings.Contains(media, "*") {
			r.headers["Content-Type"] = strconv.Quote(media)
		}
		if r.canJoin(flat) {
			input, r.body = flat, ""
			maps.Copy(r.properties, schema.At[object](flat, "properties"))
			r.required = append(r.required, schema.At[[]any](flat, "required")...)
		} else {
			required := body["required"] == true
			r.body = argument(r.add("body", s, required), required)
		}
	}
	if input == nil {
		input = object{}
	}
	input["properties"], input["required"] = r.properties, r.required
	return input, nil
}

func (r *request) canJoin(body object) bool {
	members := schema.At[object](body, "properties")
	for name := range members {
		if r.properties[name] != nil || name != validName(name, notInName) || len(name) > maxName {
			return false
		}
	}
	return len(members) > 0 && len(r.query) == 0 && !r.spelledOut && r.method != "DELETE" &&
		!schema.HasAny(body, "allOf", "anyOf", "oneOf", "minProperties", "maxProperties", "propertyNames")
}

func jsonMedia(content object) string {
	for _, wanted := range []string{"application/json", "+json", "*/*"} {
		for _, media := range schema.Keys(content) {
			if kind, _, _ := strings.Cut(media, ";"); strings.HasSuffix(strings.TrimSpace(kind), wanted) {
				return media
			}
		}
	}
	return ""
}

// call spells out only what differs from where a catalogue puts arguments by itself.
func (r *request) call() object {
	call := object{"method": r.method, "path": r.path}
	restInQuery := r.method == "GET" || r.method == "DELETE"
	if restInQuery && (r.spelledOut || r.body != "null") || !restInQuery && len(r.query) > 0 {
		call["query"] = r.query
	}
	if len(r.headers) > 0 {
		call["headers"] = r.headers
	}
	if r.body != "" && (r.body != "null" || !restInQuery) {
		call["body"] = r.body
	}
	return call
}
