package cli

import (
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/catalog"
)

type checkCommand struct {
	Path string `arg:"" default:"." help:"The catalogue, or its folder."`
	listFlags
	pinFlags
}

func (c *checkCommand) Run(ctx context.Context, term *terminal) error {
	var env catalog.Env
	if c.Live {
		env = term.env
	}
	cat, err := catalog.Load(c.Path, env)
	if err == nil {
		err = checkSheets(cat)
	}
	if problems, ok := errors.AsType[catalog.Problems](err); ok && c.JSON {
		return errors.Join(err, printList(term, c.listFlags, problems, "", nil))
	}
	if err == nil {
		err = c.checkPins(ctx, term, cat)
	}
	if err == nil && !c.JSON {
		term.printf("No mistakes found. Tools: %d. Backends: %d.", len(cat.Tools), len(cat.Backends))
	}
	return err
}
