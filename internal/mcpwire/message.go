// Package mcpwire is what both of Aval's sides share of the Model Context Protocol: its messages, read with exact
// numbers, and its names. It opens no connection.
package mcpwire

import (
	"runtime/debug"
	"strconv"

	"github.com/aval-gateway/aval/internal/exact"
)

// The revisions that need naming.
const (
	Stateless     = "2026-07-28" // has no handshake: each request says who is asking
	LastHandshake = "2025-11-25"
)

// Revisions are those that Aval speaks, newest first.
var Revisions = []string{Stateless, LastHandshake, "2025-06-18"}

// WithHandshake are the revisions that initialize may settle on. For tools, the older two differ in nothing that Aval
// uses.
var WithHandshake = []string{LastHandshake, "2025-06-18", "2025-03-26", "2024-11-05"}

// Keys of _meta.
const (
	MetaRevision     = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClient       = "io.modelcontextprotocol/clientInfo"
	MetaServer       = "io.modelcontextprotocol/serverInfo"
)

// Identity is how Aval introduces itself, as a client and as a server.
var Identity = func() Object {
	version := "unknown"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	return Object{"name": "aval", "version": version}
}()

// An Object is a JSON object whose values are those of package exact.
type Object = map[string]any

// At returns the value at a path of keys if it is a T, and otherwise the zero T.
func At[T any](v any, path ...string) T {
	for _, key := range path {
		object, _ := v.(Object)
		v = object[key]
	}
	found, _ := v.(T)
	return found
}

// A Message is a JSON-RPC request, notification or response.
type Message struct {
	ID     any    // a string or an exact.Number; nil on a notification
	Method string // "" on a response
	Params Object
	Result Object
	Error  *Error
}

// An Error is the error of a response.
type Error struct {
	Code    int
	Message string
	Data    any
}

// The codes of errors.
const (
	ParseError          = -32700
	InvalidRequest      = -32600
	MethodNotFound      = -32601
	InvalidParams       = -32602
	InternalError       = -32603
	HeaderMismatch      = -32020
	MissingCapability   = -32021
	UnsupportedRevision = -32022
)

// Parse reads one message. If it cannot, it says why, and the message has at most an ID.
func Parse(data []byte) (Message, *Error) {
	v, err := exact.Parse(data)
	if err != nil {
		return Message{}, &Error{Code: ParseError, Message: err.Error()}
	}
	fields, ok := v.(Object)
	if !ok {
		return Message{}, &Error{Code: InvalidRequest, Message: "send one JSON-RPC message, as an object; batches are not taken"}
	}
	m := Message{Method: At[string](v, "method"), Params: At[Object](v, "params"), Result: At[Object](v, "result")}
	id, hasID := fields["id"]
	switch id.(type) {
	case string, exact.Number:
		m.ID = id
	}
	if failure := At[Object](v, "error"); failure != nil {
		code, _ := strconv.Atoi(string(At[exact.Number](failure, "code")))
		m.Error = &Error{code, At[string](failure, "message"), failure["data"]}
	}
	var must string
	switch {
	case fields["jsonrpc"] != "2.0":
		must = `jsonrpc must be "2.0"`
	case m.Method == "" && (m.Result == nil) == (m.Error == nil):
		must = "a message must have a method, a result or an error"
	case hasID && m.ID == nil && m.Error == nil:
		must = "id must be a string or a number"
	case m.Params == nil && fields["params"] != nil:
		must = "params must be an object"
	default:
		return m, nil
	}
	return Message{ID: m.ID}, &Error{Code: InvalidRequest, Message: must}
}

// Int returns n as a JSON value.
func Int(n int64) exact.Number { return exact.Number(strconv.FormatInt(n, 10)) }

// Request writes a request or, if id is nil, a notification. Its params are JSON already.
func Request(id any, method string, params []byte) []byte {
	out := exact.Append(append(begin(id, len(params)+len(method)), `"method":`...), method)
	return append(append(append(out, `,"params":`...), params...), '}')
}

// Response writes the answer to a request. Its result is JSON already.
func Response(id any, result []byte) []byte {
	return append(append(append(begin(id, len(result)), `"result":`...), result...), '}')
}

// Response writes e as the answer to the request with this id, which is nil if it could not be read.
func (e *Error) Response(id any) []byte {
	failure := Object{"code": Int(int64(e.Code)), "message": e.Message}
	if e.Data != nil {
		failure["data"] = e.Data
	}
	return append(exact.Append(append(begin(id, 0), `"error":`...), failure), '}')
}

func begin(id any, size int) []byte {
	out := append(make([]byte, 0, size+80), `{"jsonrpc":"2.0",`...)
	if id == nil {
		return out
	}
	return append(exact.Append(append(out, `"id":`...), id), ',')
}
