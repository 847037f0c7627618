package cli

import (
	"context"
	"errors"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/store"
)

type replayCommand struct {
	Path   string `arg:"" name:"new-catalogue" help:"The new catalogue, or its folder."`
	FailOn string `enum:"never,looser,change" default:"never" help:"When to exit with 1: never, looser or change."`
	dataFlags
	listFlags
}

func (c *replayCommand) Run(ctx context.Context, term *terminal) error {
	cat, err := catalog.Load(c.Path, nil)
	if err != nil {
		return err
	}
	var changes []golden.Change
	var unchanged int
	err = c.withStore(ctx, func(s *store.Store) (err error) {
		changes, unchanged, err = golden.Replay(ctx, cat, s)
		return err
	})
	count := map[string]int{}
	if err == nil && len(changes) > 0 {
		err = printList(term, c.listFlags, changes, "CHANGE\tACTION\tTIME\tTOOL\tBEFORE\tAFTER\tWHY", func(c golden.Change) []string {
			return []string{c.Change, c.Action, c.Time.Format(time.RFC3339), c.Tool, c.Before, c.After, c.Why}
		})
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		count[change.Change]++
	}
	looser, tighter := count[golden.Looser], count[golden.Tighter]
	term.notef("%d looser, %d tighter, %d unchanged, %d that cannot be judged.", looser, tighter, unchanged, count[golden.Unjudged])
	if c.FailOn != "never" && looser > 0 || c.FailOn == "change" && tighter > 0 {
		return errors.New("the new catalogue decides otherwise")
	}
	return nil
}
