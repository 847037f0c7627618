package mcpserver

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

// status is the status tool. However long it is asked to wait, it ends with ctx.
func (s *Server) status(ctx context.Context, c *Client, raw any) (*gate.View, error) {
	arguments := asObject(raw)
	id, ok := arguments["id"].(string)
	wait, readable := waitOf(arguments["wait"])
	if !ok || !readable {
		return nil, toolError("mcp.status_usage")
	}
	v, err := s.Gate.Wait(ctx, c.Caller, id, wait)
	if errors.Is(err, gate.ErrNotFound) {
		return nil, toolError("mcp.status_unknown")
	}
	return v, err
}

// waitOf takes 20, "20" and "20s".
func waitOf(v any) (time.Duration, bool) {
	if v == nil {
		return 0, true
	}
	if seconds, err := strconv.ParseFloat(exact.Text(v), 64); err == nil {
		return time.Duration(min(seconds, 3600) * float64(time.Second)), seconds >= 0
	}
	wait, err := time.ParseDuration(exact.Text(v))
	return wait, err == nil && wait >= 0
}
