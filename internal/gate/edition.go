package gate

import (
	"context"
	"reflect"
	"sync"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
)

// An edition is a catalogue with its backends connected. One evaluation uses one edition throughout.
type edition struct {
	*catalog.Catalog
	connected map[string]backend.Backend
	earlier   sync.Map // digest → *edition, for actions that were dispatched under another catalogue
	agreed    sync.Map // *catalog.Tool → the *backend.Definition that was last found to be its pinned one
}

// Load puts a catalogue in force. What waits is judged by it at its re-check.
func (g *Gate) Load(ctx context.Context, cat *catalog.Catalog) error {
	g.loading.Lock()
	defer g.loading.Unlock()
	ev := audit.Event{Kind: audit.CatalogLoaded, Request: audit.RequestOf(ctx), Catalog: cat.Digest}
	if err := g.store.Write(func(tx *store.Tx) error { return tx.KeepCatalog(cat.Digest, cat.Sources, ev) }); err != nil {
		return err
	}
	old, next := g.edition.Load(), &edition{Catalog: cat, connected: map[string]backend.Backend{}}
	for name, config := range cat.Backends {
		if reflect.DeepEqual(config, old.Backends[name]) {
			next.connected[name] = old.connected[name]
		} else {
			next.connected[name] = g.open(config)
		}
	}
	g.edition.Store(next)
	old.closeBackends(next)
	return nil
}

// closeBackends closes those that kept, which may be nil, does not use.
func (ed *edition) closeBackends(kept *edition) {
	for name, b := range ed.connected {
		if kept == nil || kept.connected[name] != b {
			b.Close()
		}
	}
	for _, earlier := range ed.earlier.Range {
		earlier.(*edition).closeBackends(ed)
	}
}

// earlierEdition returns the catalogue with this digest, on today's backends where their names are still there.
func (g *Gate) earlierEdition(ctx context.Context, digest string) (*edition, error) {
	g.loading.Lock()
	defer g.loading.Unlock()
	current := g.edition.Load()
	if known, ok := current.earlier.Load(digest); ok {
		return known.(*edition), nil
	}
	var sources catalog.Sources
	if err := g.store.Read(ctx).Catalog(digest, &sources); err != nil {
		return nil, err
	}
	cat, err := catalog.FromSources(sources, g.env)
	reachable := err == nil
	if !reachable { // a variable has gone with its backend
		if cat, err = catalog.FromSources(sources, nil); err != nil {
			return nil, err
		}
	}
	ed := &edition{Catalog: cat, connected: map[string]backend.Backend{}}
	for name, config := range cat.Backends {
		if b, ok := current.connected[name]; ok {
			ed.connected[name] = b
		} else if reachable {
			ed.connected[name] = g.open(config)
		}
	}
	current.earlier.Store(digest, ed)
	return ed, nil
}

// Catalog returns the catalogue in force.
func (g *Gate) Catalog() *catalog.Catalog { return g.edition.Load().Catalog }

// Tools returns the tools that an agent may propose, in the catalogue's order, and then the built-in ones.
func (g *Gate) Tools(c *auth.Caller) ([]*catalog.Tool, error) {
	if c.Party != auth.Agent {
		return nil, ErrForbidden
	}
	cat := g.Catalog()
	tools := make([]*catalog.Tool, 0, len(cat.ToolNames))
	for _, name := range cat.ToolNames {
		if tool := cat.Tools[name]; !tool.Internal && (tool.Public || c.Conversation.Subject.Verified) {
			tools = append(tools, tool)
		}
	}
	return append(tools, cat.StaffTools...), nil
}
