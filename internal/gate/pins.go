package gate

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
)

var errDrifted = errors.New("the server's definition of the tool is not the one that is pinned")

// checkPin returns the digest of a tool's definition at its server, if that is the pinned one. Only agreement is
// remembered, and only for one listing, so that an acceptance holds on every node at once.
func (g *Gate) checkPin(ctx context.Context, ed *edition, server backend.Publisher, tool *catalog.Tool) (string, error) {
	definitions, err := server.Definitions(ctx)
	if err != nil {
		return "", err
	}
	offered := definitions[tool.Call.Tool]
	if agreed, _ := ed.agreed.Load(tool); agreed == offered {
		return offered.Digest, nil
	}
	pin, err := g.store.Read(ctx).Pin(tool.Call.Backend.Name, tool.Call.Tool)
	if err == nil && Observe(pin, tool, offered) {
		pin, err = g.recordOffer(ctx, tool, offered)
	}
	if err != nil {
		return "", err
	}
	if Drifted(pin, tool) {
		return "", errDrifted
	}
	ed.agreed.Store(tool, offered)
	return offered.Digest, nil
}

// Observe notes in pin what the server now offers, which is nil if it has no such tool, and reports whether that is
// news. A tool is pinned at first sight, unless the catalogue pins it to something else.
func Observe(pin *store.Pin, tool *catalog.Tool, offered *backend.Definition) (news bool) {
	before := *pin
	pin.Backend, pin.Tool, pin.Offered = tool.Call.Backend.Name, tool.Call.Tool, store.Version{}
	if offered != nil {
		pin.Offered = store.Version{Digest: offered.Digest, Definition: offered.Pinned()}
		if cmp.Or(tool.Call.Pin, pin.Accepted.Digest, offered.Digest) == offered.Digest {
			pin.Accepted = pin.Offered
		}
	}
	return before.Tool == "" || before.Offered.Digest != pin.Offered.Digest || before.Accepted.Digest != pin.Accepted.Digest
}

// Drifted reports whether a tool's server, when last looked at, did not offer the definition that is pinned.
func Drifted(pin *store.Pin, tool *catalog.Tool) bool {
	return pin.Tool != "" && (pin.Offered.Digest == "" || pin.Offered.Digest != cmp.Or(tool.Call.Pin, pin.Accepted.Digest))
}

func (g *Gate) recordOffer(ctx context.Context, tool *catalog.Tool, offered *backend.Definition) (pin *store.Pin, err error) {
	news := false
	err = g.store.Write(func(tx *store.Tx) (err error) {
		if pin, err = tx.Pin(tool.Call.Backend.Name, tool.Call.Tool); err != nil {
			return err
		}
		if news = Observe(pin, tool, offered); !news {
			return nil
		}
		ev := audit.Event{Kind: audit.ToolPinned, Request: audit.RequestOf(ctx), Tool: tool.Name, Hash: pin.Offered.Digest}
		if Drifted(pin, tool) {
			ev.Kind = audit.ToolDrifted
		}
		return tx.SavePin(pin, ev)
	})
	if err == nil && news && Drifted(pin, tool) {
		g.log.Warn("a tool is suspended, as its server does not offer the pinned definition; aval check shows the difference",
			"tool", tool.Name, "backend", pin.Backend)
	}
	return pin, err
}

// AcceptDefinition pins a tool to a definition that someone has looked at.
func (g *Gate) AcceptDefinition(ctx context.Context, c *auth.Caller, tool *catalog.Tool, offered *backend.Definition) error {
	if !c.Can("", store.Administrator) {
		return ErrForbidden
	}
	ev := c.Event(ctx, audit.ToolPinned)
	ev.Tool, ev.Hash = tool.Name, offered.Digest
	version := store.Version{Digest: offered.Digest, Definition: offered.Pinned()}
	pin := &store.Pin{Backend: tool.Call.Backend.Name, Tool: tool.Call.Tool, Accepted: version, Offered: version}
	return g.store.Write(func(tx *store.Tx) error { return tx.SavePin(pin, ev) })
}

// WatchServers looks at every MCP server's tools, now and then, until ctx ends. So servers are ready for their first
// call, and a definition is pinned, or seen to drift, even if nobody calls its tool.
func (g *Gate) WatchServers(ctx context.Context) {
	for {
		ed := g.edition.Load()
		var looking sync.WaitGroup
		for name, b := range ed.connected {
			if server, ok := b.(backend.Publisher); ok {
				looking.Go(func() { g.lookAt(ctx, ed, name, server) })
			}
		}
		looking.Wait()
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Second):
		}
	}
}

func (g *Gate) lookAt(ctx context.Context, ed *edition, name string, server backend.Publisher) {
	for _, tool := range ed.Tools {
		if tool.Call == nil || tool.Call.Backend.Name != name {
			continue
		}
		if _, err := g.checkPin(ctx, ed, server, tool); err != nil && !errors.Is(err, errDrifted) {
			return // the backend has logged why
		}
	}
}
