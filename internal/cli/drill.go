package cli

import (
	"context"

	"github.com/aval-gateway/aval/internal/golden"
)

type drillCommand struct{ trialFlags }

func (c *drillCommand) Run(ctx context.Context, term *terminal) error {
	set, err := golden.Load(c.Path)
	if err != nil {
		return err
	}
	report, err := set.Drill(ctx)
	if err != nil {
		return err
	}
	if len(report.Trials) == 0 {
		term.notef("The catalogue has no execute tool, so there is nothing to drill.")
	}
	return c.deliver(term, report)
}
