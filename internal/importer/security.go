package importer

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/schema"
)

// backend returns where an operation goes, and with which credentials. Operations that differ in either from the
// document as a whole get a backend of their own, so that no credential goes where it is not asked for.
func (a *api) backend(item, op object) (*backendEntry, error) {
	name, address := a.name, serverOf(a.root)
	own := cmp.Or(serverOf(op), serverOf(item), address)
	settings := object{"url": cmp.Or(schema.At[string](a.given, "url"), addressSetting(name, address))}
	if own != address {
		name = withDigest(name, own)
		settings["url"] = addressSetting(name, own)
	}
	headers := schema.At[object](a.given, "headers")
	if headers == nil || own != address {
		security, differs := op["security"].([]any)
		if !differs {
			security = schema.At[[]any](a.root, "security")
		}
		var err error
		if headers, err = a.credentials(security); err != nil {
			return nil, err
		}
		usual, _ := a.credentials(schema.At[[]any](a.root, "security"))
		if key := exact.Text(headers); key != exact.Text(usual) {
			name = withDigest(name, key)
		}
	}
	if len(headers) > 0 {
		settings["headers"] = headers
	}
	return &backendEntry{name, object{"http": settings}}, nil
}

// serverOf returns the first server that a part of the document names, with the defaults of its variables.
func serverOf(part object) string {
	servers := schema.At[[]any](part, "servers")
	if len(servers) == 0 {
		return ""
	}
	address, variables := schema.At[string](servers[0], "url"), schema.At[object](servers[0], "variables")
	for _, name := range schema.Keys(variables) {
		address = strings.ReplaceAll(address, "{"+name+"}", text(schema.At[any](variables, name, "default")))
	}
	return strings.TrimSuffix(address, "/")
}

// addressSetting returns a variable whose default is the document's address, if that is whole and harmless.
func addressSetting(backend, address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil ||
		strings.ContainsAny(address, "${}#") {
		return "${" + variable(backend, "url") + "}"
	}
	return "${" + variable(backend, "url") + ":-" + address + "}"
}

// credentials returns the headers for the first of the alternatives that headers can meet.
func (a *api) credentials(alternatives []any) (headers object, err error) {
	optional := len(alternatives) == 0
	for _, alternative := range alternatives {
		schemes := schema.At[object](alternative)
		if len(schemes) == 0 {
			optional = true
			continue
		}
		if headers, err = a.headersFor(schema.Keys(schemes)); err == nil {
			return headers, nil
		}
	}
	if optional {
		return object{}, nil
	}
	return nil, err
}

// headersFor starts each variable with the backend's name, so that a document cannot ask for another's secret.
func (a *api) headersFor(schemes []string) (object, error) {
	headers := object{}
	for _, name := range schemes {
		scheme, err := a.follow(schema.At[any](a.root, "components", "securitySchemes", name))
		if err != nil {
			return nil, err
		}
		secret, kind := "${"+variable(a.name, name)+"}", text(scheme["type"])
		key, word := text(scheme["name"]), strings.ToLower(text(scheme["scheme"]))
		var header object
		switch {
		case kind == "oauth2", kind == "openIdConnect", kind == "http" && word == "bearer":
			header = object{"Authorization": "Bearer " + secret}
		case kind == "http" && word == "basic":
			header = object{"Authorization": "Basic " + secret}
		case kind == "apiKey" && scheme["in"] == "header" && settable(key):
			header = object{key: secret}
		case kind == "apiKey" && scheme["in"] == "cookie" && settable(key):
			header = object{"Cookie": key + "=" + secret}
		default:
			return nil, fmt.Errorf("its security scheme %q is not one that a fixed header can meet: give --header", name)
		}
		maps.Copy(headers, header)
	}
	return headers, nil
}
