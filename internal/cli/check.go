package cli

import (
	"errors"

	"github.com/aval-gateway/aval/internal/catalog"
)

type checkCommand struct {
	Path string `arg:"" default:"." help:"The catalogue, or its folder."`
	listFlags
}

func (c *checkCommand) Run(term *terminal) error {
	cat, err := catalog.Load(c.Path, nil)
	if problems, ok := errors.AsType[catalog.Problems](err); ok && c.JSON {
		return errors.Join(err, printList(term, c.listFlags, problems, "", nil))
	}
	if err == nil && !c.JSON {
		term.printf("No mistakes found. Tools: %d. Backends: %d.", len(cat.Tools), len(cat.Backends))
	}
	return err
}
