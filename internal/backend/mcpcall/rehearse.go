package mcpcall

import (
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// Rehearse takes a 2xx for a result, a 404 on a read for a tool that found nothing, [catalog.MCPErrorStatus] for a
// tool's error, and any other status for one of HTTP's.
func (c *client) Rehearse(call backend.Call, made backend.Reply) backend.Outcome {
	switch {
	case made.Broken == action.NotSent:
		return failed(action.NotSent)
	case made.Broken != "":
		return call.Unsure(made.Broken)
	case made.Status == 404 && !call.IsEffect():
		return backend.Outcome{Kind: backend.NotFound, Code: action.NotFound}
	case made.Status/100 != 2 && made.Status != catalog.MCPErrorStatus:
		return (*statusError)(&made).outcome(call)
	}
	return judge(call, mcpwire.Message{Result: object{
		"content": []any{object{"type": "text", "text": exact.Text(made.Result)}},
		"isError": made.Status == catalog.MCPErrorStatus,
	}}, nil)
}
