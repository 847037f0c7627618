package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
)

// Suspend pulls the stop switch for stop's tenant and tool. New proposals are suspended, and what has consent stays
// approved until the switch is lifted or the consent expires. Calls that were dispatched finish.
func (g *Gate) Suspend(ctx context.Context, c *auth.Caller, stop store.Stop) error {
	ev, err := stopEvent(ctx, c, audit.Stopped, stop.Tenant, stop.Tool)
	if err != nil {
		return err
	}
	if err := checkComment("reason", stop.Reason); err != nil {
		return err
	}
	if stop.Tool != "" && g.lacksTool(ctx, stop.Tool) {
		return &InputError{"tool", "be a tool of the catalogue"} // or nothing would be stopped
	}
	return g.store.Write(func(tx *store.Tx) error {
		stop.By, stop.At = c.Principal.Name, tx.Now
		return tx.SetStop(&stop, ev)
	})
}

// lacksTool reports whether there is surely no such tool. A command has no catalogue, and asks those that servers kept.
func (g *Gate) lacksTool(ctx context.Context, name string) bool {
	if cat := g.Catalog(); cat.Tools != nil {
		return cat.Tools[name] == nil
	}
	r := g.store.Read(ctx)
	digests, err := r.CatalogDigests()
	if err != nil || len(digests) == 0 {
		return false
	}
	return !slices.ContainsFunc(digests, func(digest string) bool {
		var sources catalog.Sources
		if r.Catalog(digest, &sources) != nil {
			return true
		}
		cat, err := catalog.FromSources(sources, nil)
		return err != nil || cat.Tools[name] != nil
	})
}

// Resume lifts the stop of exactly this tenant and tool, if there is one. Other stops stay.
func (g *Gate) Resume(ctx context.Context, c *auth.Caller, tenant, tool string) error {
	ev, err := stopEvent(ctx, c, audit.Resumed, tenant, tool)
	if err != nil {
		return err
	}
	err = g.store.Write(func(tx *store.Tx) error {
		if err := tx.LiftStop(tenant, tool, ev); err != nil {
			return err
		}
		return tx.WakeApproved()
	})
	if errors.Is(err, store.ErrChanged) {
		return nil
	}
	return err
}

// Stops returns the stops in force that concern a member of staff.
func (g *Gate) Stops(ctx context.Context, c *auth.Caller) (store.Stops, error) {
	if c.Party != auth.Staff && c.Party != auth.Operator {
		return nil, ErrForbidden
	}
	stops, err := g.store.Read(ctx).Stops()
	return slices.DeleteFunc(stops, func(s *store.Stop) bool { return s.Tenant != "" && !c.Principal.Serves(s.Tenant) }), err
}

func stopEvent(ctx context.Context, c *auth.Caller, kind audit.Kind, tenant, tool string) (audit.Event, error) {
	ev := c.Event(ctx, kind)
	ev.Tenant, ev.Tool = tenant, tool
	if !c.Can(tenant, store.Approver, store.Administrator) {
		return ev, ErrForbidden
	}
	return ev, errors.Join(checkName("tenant", tenant), checkName("tool", tool))
}
