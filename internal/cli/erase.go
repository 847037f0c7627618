package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

type eraseCommand struct {
	dataFlags
	User   string `required:"" placeholder:"ID" help:"The app's id for the user."`
	Tenant string `default:"default" help:"The user's tenant (default: ${default})."`
	listFlags
	nameFlag
}

func (c *eraseCommand) Run(ctx context.Context, term *terminal) error {
	return c.withGate(ctx, func(g *gate.Gate) error {
		done, err := g.Erase(ctx, c.operator(), c.Tenant, c.User)
		switch {
		case errors.Is(err, store.ErrNotScrubbed):
			return fmt.Errorf("%w\n  hint: run this again", err)
		case err != nil:
			return err
		case c.JSON:
			err = printList(term, c.listFlags, []*gate.Erasure{done}, "", nil)
		case done.Payloads+done.Conversations+len(done.Kept) == 0:
			term.printf("Nothing is kept about that user in the tenant %q. Ids are compared exactly; see also --tenant.", c.Tenant)
		default:
			term.printf("Payloads deleted: %d. Conversations deleted: %d. Waiting actions cancelled: %d.",
				done.Payloads, done.Conversations, done.Cancelled)
			for _, kept := range done.Kept {
				term.printf("Kept, with its conversation: %s (%s).", kept.ID, kept.Status)
			}
		}
		if len(done.Kept) > 0 {
			return errors.New("unfinished actions had to be kept\n  hint: run this again once they have ended; `aval resolve` ends an unknown one")
		}
		return err
	})
}
