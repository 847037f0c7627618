package mcpserver

import (
	"context"
	"sync"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/mcpwire"
	"github.com/aval-gateway/aval/internal/toolformat"
)

// StatusTool is the tool that Aval adds to the catalogue's, to follow a pending action.
const StatusTool = "aval_status"

// A shelf keeps what has been worked out from one catalogue.
type shelf struct {
	catalog *catalog.Catalog
	mirrors map[string][]mcpwire.Mirror
	entries sync.Map // entry → its JSON
}

type entry struct {
	tool   *catalog.Tool
	locale string
}

func (s *Server) currentShelf() *shelf {
	sh, cat := s.shelf.Load(), s.Gate.Catalog()
	if sh == nil || sh.catalog != cat {
		sh = &shelf{catalog: cat, mirrors: map[string][]mcpwire.Mirror{}}
		for name, tool := range cat.Tools {
			if !tool.Internal {
				sh.mirrors[name] = mcpwire.Mirrors(tool.Input)
			}
		}
		s.shelf.Store(sh)
	}
	return sh
}

func (s *Server) list(ctx context.Context, c *Client, m mcpwire.Message) ([]byte, *mcpwire.Error) {
	if mcpwire.At[string](m.Params, "cursor") != "" {
		return nil, invalid("the list has one page, and so no cursor")
	}
	tools, err := s.Gate.Tools(c.Caller)
	if err != nil {
		return nil, s.trouble(ctx, err)
	}
	sh, out := s.currentShelf(), []byte(`{"tools":[`)
	for _, tool := range tools {
		text, ok := sh.entries.Load(entry{tool, c.locale()})
		if !ok {
			text = exact.Marshal(toolformat.MCP(tool, c.locale()))
			sh.entries.Store(entry{tool, c.locale()}, text)
		}
		out = append(append(out, text.([]byte)...), ',')
	}
	out = append(exact.Append(out, describeStatusTool(c.locale())), ']')
	if c.stateless() { // a login or a reload changes the list at any time
		out = append(out, `,"ttlMs":0,"cacheScope":"private"`...)
	}
	return c.finish(out, nil), nil
}

func describeStatusTool(locale string) object {
	return object{
		"name": StatusTool, "description": i18n.Say(locale, "mcp.status_tool"),
		"inputSchema": object{
			"type": "object", "required": []any{"id"}, "additionalProperties": false,
			"properties": object{
				"id":   object{"type": "string", "description": i18n.Say(locale, "mcp.status_id")},
				"wait": object{"type": "number", "description": i18n.Say(locale, "mcp.status_wait")},
			},
		},
		"annotations": object{"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false},
	}
}

func instructions(c *Client) string { return i18n.Say(c.locale(), "mcp.instructions") }
