package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/schema"
)

// A Server is an MCP server, as a person gives it: a URL or a Command.
type Server struct {
	URL     string   // may hold ${VARIABLES}
	Headers []string // each like "Authorization: Bearer ${TOKEN}"
	Command []string // taken as it is
	Env     []string // the names of the variables that the command inherits
}

// Backend returns the server as the catalogue will describe it, with its variables filled in, for listing its tools.
func (s Server) Backend(env catalog.Env) (*catalog.Backend, error) {
	entry, err := s.entry("server")
	if err != nil {
		return nil, err
	}
	w := &writer{}
	w.line(0, "version: 1")
	w.block(0, "backends", object{entry.name: entry.settings})
	cat, err := load(w.Bytes(), env)
	if err != nil {
		return nil, unusable(err)
	}
	return cat.Backends[entry.name], nil
}

func (s Server) entry(name string) (*backendEntry, error) {
	settings, err := addressed(s.URL, s.Headers)
	if err != nil {
		return nil, err
	}
	command, env := []any{}, object{}
	for _, word := range s.Command {
		command = append(command, literal(word))
	}
	for _, name := range s.Env {
		if name != validName(name, notInIdentifier) && name != variable(name) {
			return nil, errors.New("give a variable's name alone: its value is not written in the catalogue")
		}
		env[name] = "${" + name + "}"
	}
	if len(command) > 0 {
		settings["command"] = command
	}
	if len(env) > 0 {
		settings["env"] = env
	}
	return &backendEntry{name, object{"mcp": settings}}, nil
}

// addressed returns the settings for an address and headers that a person gave. It lets no credential into the file.
func addressed(address string, headers []string) (object, error) {
	settings, values := object{}, object{}
	if u, err := url.Parse(address); err == nil && holdsCredential(u) {
		return nil, errors.New("the address holds a credential: write ${VARIABLE} in its place, within single quotes")
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		if !strings.Contains(value, "${") {
			return nil, errors.New("write a header like 'Authorization: Bearer ${TOKEN}', within single quotes, " +
				"so that no secret is written in the catalogue")
		}
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	if address != "" {
		settings["url"] = address
	}
	if len(values) > 0 {
		settings["headers"] = values
	}
	return settings, nil
}

func holdsCredential(address *url.URL) bool {
	isWrittenOut := func(secret string) bool { return !strings.Contains(secret, "${") }
	return address.User != nil || slices.ContainsFunc(backend.SecretsInQuery(address), isWrittenOut)
}

// MCP writes a catalogue for the tools that a server listed, each pinned to its definition.
func MCP(server Server, listed map[string]*backend.Definition, opts Options) (*Result, error) {
	entry, err := server.entry(cmp.Or(opts.Backend, "server"))
	if err != nil {
		return nil, err
	}
	var operations []*operation
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		given := object(listed[name].Tool)
		operations = append(operations, &operation{id: name, convert: func() (*tool, error) {
			t := &tool{
				purpose:     cmp.Or(schema.At[string](given, "description"), schema.At[string](given, "title")),
				destructive: schema.At[bool](given, "annotations", "destructiveHint"),
				backend:     entry,
				call:        object{"tool": name, "pin": listed[name].Digest},
			}
			if schema.At[bool](given, "annotations", "readOnlyHint") {
				t.claim = "The server says that it only reads."
			}
			if schema.At[string](given, "execution", "taskSupport") == "required" {
				return nil, errors.New("it can only be called as a task")
			}
			return t, t.functionInput(given["inputSchema"])
		}})
	}
	return build(fmt.Sprintf("an MCP server that listed %d tools", len(listed)), operations, opts)
}
