package cli

import (
	"cmp"
	"context"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

type stopFlags struct {
	dataFlags
	Tenant string `help:"Only this tenant."`
	Tool   string `help:"Only this tool."`
}

type suspendCommand struct {
	stopFlags
	Reason string `help:"Why, for staff to read."`
}

func (c *suspendCommand) Run(ctx context.Context, term *terminal) error {
	return c.flip(ctx, term, func(g *gate.Gate) error {
		return g.Suspend(ctx, auth.AsOperator(), store.Stop{Tenant: c.Tenant, Tool: c.Tool, Reason: c.Reason})
	})
}

type resumeCommand struct{ stopFlags }

func (c *resumeCommand) Run(ctx context.Context, term *terminal) error {
	return c.flip(ctx, term, func(g *gate.Gate) error { return g.Resume(ctx, auth.AsOperator(), c.Tenant, c.Tool) })
}

// flip changes the switch, then says what is stopped now.
func (f stopFlags) flip(ctx context.Context, term *terminal, change func(*gate.Gate) error) error {
	return f.withGate(ctx, func(g *gate.Gate) error {
		if err := change(g); err != nil {
			return err
		}
		stops, err := g.Stops(ctx, auth.AsOperator())
		if err == nil && len(stops) == 0 {
			term.printf("Nothing is suspended.")
		}
		for _, stop := range stops {
			term.printf("Suspended: %s, for %s.", cmp.Or(stop.Tool, "every tool"), cmp.Or(stop.Tenant, "every tenant"))
		}
		return err
	})
}
