package mcpcall

import (
	"context"
	"errors"
	"time"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

const maxTools = 10_000 // and pages of them

// A listing is a server's tools at one moment. It never changes.
type listing struct {
	definitions map[string]*backend.Definition
	mirrors     map[string][]mcpwire.Mirror
	at          time.Time
	changes     int64 // the session's, before it was asked for
}

// fresh reports whether a call can go by the listing of s, which may be nil.
func (s *session) fresh() bool {
	if s == nil || s.lost.Load() {
		return false
	}
	l := s.listing.Load()
	return l.changes == s.changes.Load() && time.Since(l.at) < s.config.MCP.Relist
}

func (s *session) relist(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout)
	defer cancel()
	l := &listing{
		definitions: map[string]*backend.Definition{}, mirrors: map[string][]mcpwire.Mirror{},
		at: time.Now(), changes: s.changes.Load(),
	}
	var params object
	for pages := 0; pages < maxTools && len(l.definitions) <= maxTools; pages++ {
		page, err := s.ask(ctx, "tools/list", params)
		if err != nil {
			return err
		}
		tools, ok := page["tools"].([]any)
		if !ok {
			return errUnreadable
		}
		for _, tool := range tools {
			l.add(mcpwire.At[object](s.secrets().Remove(tool)))
		}
		cursor := mcpwire.At[string](page, "nextCursor")
		if cursor == "" {
			s.listing.Store(l)
			return nil
		}
		params = object{"cursor": cursor}
	}
	return errors.New("the server lists more than 10,000 tools")
}

func (l *listing) add(tool object) {
	name := mcpwire.At[string](tool, "name")
	if name == "" {
		return
	}
	l.definitions[name] = backend.Define(tool)
	if mirrors := mcpwire.Mirrors(mcpwire.At[object](tool, "inputSchema")); mirrors != nil {
		l.mirrors[name] = mirrors
	}
}
