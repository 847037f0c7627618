package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
)

type resolveCommand struct {
	dataFlags
	ID      string        `arg:"" help:"The action's id."`
	Outcome action.Status `required:"" enum:"succeeded,failed" help:"What the backend shows: ${enum}."`
	Note    string        `required:"" help:"How that was found out."`
	Name    string        `env:"USER" help:"Who found it out, for the log."`
}

func (c *resolveCommand) Run(ctx context.Context, term *terminal) error {
	operator := auth.AsOperator()
	operator.Principal.Name = c.Name
	return c.withGate(ctx, func(g *gate.Gate) error {
		view, err := g.Resolve(ctx, operator, c.ID, c.Outcome, c.Note)
		switch {
		case errors.Is(err, gate.ErrNotFound):
			return errors.New("no action has that id")
		case err != nil:
			return err
		case view.Status != c.Outcome:
			return fmt.Errorf("%s is %s, not unknown, and was left as it is", view.ID, view.Status)
		}
		term.printf("%s is %s.", view.ID, view.Status)
		return nil
	})
}
