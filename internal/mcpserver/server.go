// Package mcpserver is the MCP door. It turns messages into calls of the gate, and decides nothing.
//
// A node remembers nothing between messages. What it must know of a client comes back with each one: in _meta, in the
// session's id, or sealed into the id of a question. [Server.Handle] knows no transport; http.go and stdio.go are the two.
package mcpserver

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mcpwire"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
)

type object = mcpwire.Object

// A Server offers the catalogue as MCP tools.
type Server struct {
	Gate      *gate.Gate
	Store     *store.Store
	OIDC      *oidc.Provider // nil if clients bring no OAuth tokens
	PublicURL string
	Log       *slog.Logger
	Patience  time.Duration // the longest that a call takes; 50 s by default, as many clients give up at 60

	shelf    atomic.Pointer[shelf]
	underWay underWay
}

// A Client is the sender of one message, as its transport knows it.
type Client struct {
	Caller *auth.Caller // an agent

	// Handle sets these from initialize, and from a stateless request. A transport brings back those of initialize.
	Revision string
	Asks     Elicitation

	Session string // tells apart the clients of one conversation, whose requests may have the same ids
	// Send delivers a message ahead of the response. It must be safe to call from any goroutine, even after Handle has
	// returned. It is nil if the client cannot take such messages.
	Send func(message []byte)

	local *Local // nil unless the client has started Aval itself
}

// Elicitation is the ways in which a client can put a question to its user.
type Elicitation struct{ Form, URL bool }

func elicitationIn(capabilities any) Elicitation {
	modes := mcpwire.At[object](capabilities, "elicitation")
	url := modes["url"] != nil
	return Elicitation{Form: modes["form"] != nil || modes != nil && !url, URL: url}
}

func (c *Client) stateless() bool { return c.Revision == mcpwire.Stateless }

func (c *Client) locale() string { return c.Caller.Conversation.Subject.Locale }

// Handle acts on a message, and returns the response's result or error. Both are nil if no response is due: the
// message was no request, or the client has cancelled it. An error about a message that was no request is not to be
// sent as a response. It is safe to handle many messages at once, each with its own copy of the Client.
func (s *Server) Handle(ctx context.Context, c *Client, m mcpwire.Message) (result []byte, failure *mcpwire.Error) {
	switch {
	case m.Method == "":
		return nil, s.takeAnswer(ctx, c, m)
	case m.ID == nil:
		if m.Method == "notifications/cancelled" {
			s.underWay.stop(c.request(m.Params["requestId"]), errCancelled)
		}
		return nil, nil
	}
	if failure := c.readMeta(m); failure != nil {
		return nil, failure
	}
	var fields object
	switch {
	case m.Method == "tools/call":
		return s.call(ctx, c, m)
	case m.Method == "tools/list":
		return s.list(ctx, c, m)
	case m.Method == "server/discover" && c.stateless():
		fields = object{
			"supportedVersions": revisions(), "capabilities": capabilities, "instructions": instructions(c),
			"ttlMs": mcpwire.Int(0), "cacheScope": "private",
		}
	case m.Method == "initialize" && !c.stateless():
		fields = c.initialize(m.Params)
	case m.Method == "ping" && !c.stateless():
	default:
		return nil, &mcpwire.Error{Code: mcpwire.MethodNotFound, Message: "Aval serves tools only"}
	}
	return c.finish([]byte("{"), fields), nil
}

var capabilities = object{"tools": object{}}

func revisions() (all []any) {
	for _, revision := range mcpwire.Revisions {
		all = append(all, revision)
	}
	return all
}

func (c *Client) initialize(params object) object {
	if c.Revision = mcpwire.At[string](params, "protocolVersion"); !slices.Contains(mcpwire.WithHandshake, c.Revision) {
		c.Revision = mcpwire.LastHandshake
	}
	c.Asks = elicitationIn(params["capabilities"])
	offered := capabilities
	if c.local != nil {
		offered = object{"tools": object{"listChanged": true}}
	}
	return object{
		"protocolVersion": c.Revision, "capabilities": offered, "serverInfo": mcpwire.Identity,
		"instructions": instructions(c),
	}
}

// readMeta learns of a stateless client from its request.
func (c *Client) readMeta(m mcpwire.Message) *mcpwire.Error {
	meta := mcpwire.At[object](m.Params, "_meta")
	revision := mcpwire.At[string](meta, mcpwire.MetaRevision)
	switch {
	case slices.Contains(mcpwire.WithHandshake, revision), revision == "" && !c.stateless():
		return nil
	case revision != "" && revision != mcpwire.Stateless:
		return unsupported(revision)
	}
	c.Revision, c.Asks = mcpwire.Stateless, elicitationIn(meta[mcpwire.MetaCapabilities])
	// This client declares elicitation by default, but throws unless its graph has a checkpointer. The pending result
	// gives it the same link.
	if mcpwire.At[string](meta, mcpwire.MetaClient, "name") == "@langchain/mcp-adapters" {
		c.Asks.URL = false
	}
	if revision == "" || mcpwire.At[object](meta, mcpwire.MetaCapabilities) == nil {
		return invalid("_meta must hold " + mcpwire.MetaRevision + " and " + mcpwire.MetaCapabilities)
	}
	return nil
}

func unsupported(revision string) *mcpwire.Error {
	return &mcpwire.Error{
		Code: mcpwire.UnsupportedRevision, Message: "Aval does not speak this revision of MCP",
		Data: object{"supported": revisions(), "requested": revision[:min(len(revision), 64)]},
	}
}

func invalid(why string) *mcpwire.Error {
	return &mcpwire.Error{Code: mcpwire.InvalidParams, Message: why}
}

var statelessEnd = exact.Marshal(object{"resultType": "complete", "_meta": object{mcpwire.MetaServer: mcpwire.Identity}})

// finish ends the result that out begins, with fields and with what the client's revision wants in every result. It
// may change fields.
func (c *Client) finish(out []byte, fields object) []byte {
	rest := []byte("{}")
	switch {
	case fields != nil && c.stateless():
		meta, _ := fields["_meta"].(object)
		if meta == nil {
			meta = object{}
		}
		if meta[mcpwire.MetaServer], fields["_meta"] = mcpwire.Identity, meta; fields["resultType"] == nil {
			fields["resultType"] = "complete"
		}
		fallthrough
	case fields != nil:
		rest = exact.Marshal(fields)
	case c.stateless():
		rest = statelessEnd
	}
	if len(out) > 1 && len(rest) > 2 {
		out = append(out, ',')
	}
	return append(out, rest[1:]...)
}

// trouble returns what a client may be told of an error of the gate's.
func (s *Server) trouble(ctx context.Context, err error) *mcpwire.Error {
	p := door.ExplainIn(ctx, s.Log, err)
	if p.Status >= http.StatusInternalServerError {
		return &mcpwire.Error{Code: mcpwire.InternalError, Message: p.Detail}
	}
	return &mcpwire.Error{Code: mcpwire.InvalidRequest, Message: p.Detail}
}
