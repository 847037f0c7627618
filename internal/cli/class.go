package cli

import (
	"strings"

	"github.com/aval-gateway/aval/internal/desktop"
)

type classCommand struct {
	Folder string   `arg:"" help:"The catalogue's folder, which aval mcp tells when it starts and on its page."`
	Class  string   `arg:"" enum:"read,allow,ask,block" help:"read: it only reads. allow: it acts without asking. ask: it asks each time. block: it never runs."`
	Tools  []string `arg:"" name:"tool" help:"The tools' names."`
}

func (c *classCommand) Run(term *terminal) error {
	if err := desktop.Class(c.Folder, c.Class, c.Tools); err != nil {
		return err
	}
	term.notef("Classed as %s: %s. A running aval mcp follows within seconds.", c.Class, strings.Join(c.Tools, ", "))
	return nil
}
