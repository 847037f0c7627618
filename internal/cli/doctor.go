package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/doctor"
)

type doctorCommand struct {
	configFlag
	dataFlags
	listFlags
}

func (c *doctorCommand) Run(ctx context.Context, term *terminal) error {
	loaded := doctor.Finding{Check: "catalogue", Level: doctor.Failure, Message: "it does not load"}
	cat, mistakes := catalog.Load(c.Config, term.env)
	if mistakes == nil {
		mistakes = checkSheets(cat)
	}
	if mistakes == nil {
		loaded.Level, loaded.Message = doctor.OK, fmt.Sprintf("%d tools, and every variable is set", len(cat.Tools))
	}
	findings := append([]doctor.Finding{loaded}, doctor.Examine(ctx, cat, c.options())...)
	err := printList(term, c.listFlags, findings, "CHECK\tRESULT\t", func(f doctor.Finding) []string {
		return []string{f.Check, string(f.Level), f.Message}
	})
	if mistakes == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Failure }) {
		mistakes = errors.New("some checks failed")
	}
	return errors.Join(mistakes, err)
}
