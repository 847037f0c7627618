package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/store"
)

type explainCommand struct {
	Path      string `arg:"" help:"The catalogue, or its folder."`
	Tool      string `arg:"" optional:"" help:"The tool to propose."`
	Arguments string `arg:"" optional:"" help:"Its arguments, as JSON."`

	Case      string `placeholder:"TEXT" help:"Take the user, time and replies from the golden case whose name holds this. Default: from the top of the first golden file."`
	User      string `xor:"who" placeholder:"ID" help:"Propose as this user."`
	Anonymous bool   `xor:"who" help:"Propose as a visitor who has not logged in."`
	Tenant    string `help:"Propose in this tenant."`
	Action    string `placeholder:"ID" help:"Explain a stored action instead, on the facts that were recorded with it."`
	dataFlags
	listFlags
}

func (c *explainCommand) Validate() error {
	switch {
	case c.Action != "" && (c.Tool+c.Case+c.User+c.Tenant != "" || c.Anonymous):
		return errors.New("--action has its own tool, user and facts")
	case c.Tool+c.Case+c.Action == "":
		return errors.New("name a tool and its arguments, or pass --case or --action")
	}
	return nil
}

func (c *explainCommand) Run(ctx context.Context, term *terminal) error {
	explain := c.explainProposal
	if c.Action != "" {
		explain = c.explainStored
	}
	e, err := explain(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return printList(term, c.listFlags, []*golden.Explanation{e}, "", nil)
	}
	term.printf("%s", e)
	return nil
}

func (c *explainCommand) explainProposal(ctx context.Context) (*golden.Explanation, error) {
	set, err := golden.Load(c.Path)
	if err != nil && !errors.Is(err, golden.ErrNoSet) {
		return nil, err
	}
	return set.Explain(ctx, golden.Question{Case: c.Case, Tool: c.Tool, Arguments: c.Arguments, Visitor: func(v *gate.Opening) {
		if v.Tenant = cmp.Or(c.Tenant, v.Tenant); c.Anonymous {
			v.User = nil
		} else if c.User != "" && (v.User == nil || v.User.ID != c.User) {
			v.User = &gate.User{ID: c.User}
		}
	}})
}

func (c *explainCommand) explainStored(ctx context.Context) (e *golden.Explanation, err error) {
	cat, err := catalog.Load(c.Path, nil)
	if err != nil {
		return nil, err
	}
	err = c.withStore(ctx, func(s *store.Store) error {
		e, err = golden.ExplainStored(ctx, cat, s, c.Action)
		return err
	})
	return e, err
}
