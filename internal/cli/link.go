package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
)

// linkCommand takes an id, not the address that the model tells: the link's secret would go to whatever host that names.
type linkCommand struct {
	dataFlags
	ID        string `arg:"" help:"The action's id."`
	PublicURL string `default:"http://127.0.0.1:8080" env:"AVAL_PUBLIC_URL" placeholder:"URL" help:"Where people reach Aval (default: ${default})."`
}

func (c *linkCommand) Run(ctx context.Context, term *terminal) error {
	return c.withGate(ctx, func(g *gate.Gate) error {
		link, err := g.Link(ctx, auth.AsOperator(), c.ID)
		if errors.Is(err, gate.ErrNotFound) {
			return errors.New("no action has that id\n  hint: the id starts with act_, and ends the address that the agent gave")
		} else if err != nil {
			return err
		}
		term.printf("%s%s", strings.TrimSuffix(c.PublicURL, "/"), link.URL) // this gate serves nothing, so it has no address
		return nil
	})
}
