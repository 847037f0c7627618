package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

type usersCommand struct {
	Add    usersAddCommand    `cmd:"" help:"Add a person, and print the link at which they choose a password."`
	List   usersListCommand   `cmd:"" help:"List the people who log in to the console."`
	Set    usersSetCommand    `cmd:"" help:"Replace a person's rights."`
	Reset  usersResetCommand  `cmd:"" help:"End a person's password and sessions, and print a new link."`
	Remove usersRemoveCommand `cmd:"" help:"Remove a person at once."`
}

// rightsFlags are account.Rights, as flags.
type rightsFlags struct {
	Roles   []store.Role `name:"role" required:"" enum:"approver,auditor,administrator" help:"One or more of: ${enum}."`
	Groups  []string     `name:"group" help:"The groups that an approver answers for."`
	Tenants []string     `name:"tenant" help:"The tenants that they are limited to. Default: all."`
}

type linkFlags struct {
	PublicURL string `default:"http://127.0.0.1:8080" env:"AVAL_PUBLIC_URL" placeholder:"URL" help:"Where people reach Aval (default: ${default})."`
}

func (f linkFlags) print(term *terminal, name, link string) {
	term.notef("Give %s this link, to choose a password. It works once, for 48 hours.", name)
	term.printf("%s", account.LinkURL(f.PublicURL, link))
}

type personFlags struct {
	dataFlags
	Name string `arg:"" help:"The person's name or id, from 'aval users list'."`
}

func (f personFlags) withPerson(ctx context.Context, use func(*store.Store, *store.Principal) error) error {
	return f.withStore(ctx, func(s *store.Store) error {
		people, err := account.List(ctx, s, auth.AsOperator())
		people = slices.DeleteFunc(people, func(p *store.Principal) bool { return p.ID != f.Name && !strings.EqualFold(p.Name, f.Name) })
		switch {
		case err != nil:
			return err
		case len(people) == 0:
			return errors.New("nobody has that name or id\n  hint: see `aval users list`")
		case len(people) > 1:
			return errors.New("several people have that name\n  hint: give the id, from `aval users list`")
		}
		return use(s, people[0])
	})
}

type usersAddCommand struct {
	dataFlags
	Name string `arg:"" help:"What they log in with."`
	rightsFlags
	linkFlags
}

func (c *usersAddCommand) Run(ctx context.Context, term *terminal) error {
	return withStore(ctx, c.options(), func(s *store.Store) error {
		p, link, err := account.Add(ctx, s, auth.AsOperator(), c.Name, account.Rights(c.rightsFlags))
		if err == nil {
			c.print(term, p.Name, link)
		}
		return err
	})
}

type usersListCommand struct {
	dataFlags
	listFlags
}

func (c *usersListCommand) Run(ctx context.Context, term *terminal) error {
	return c.withStore(ctx, func(s *store.Store) error {
		people, err := account.List(ctx, s, auth.AsOperator())
		if err != nil {
			return err
		}
		return printPrincipals(term, c.listFlags, people)
	})
}

type usersSetCommand struct {
	personFlags
	rightsFlags
}

func (c *usersSetCommand) Run(ctx context.Context, term *terminal) error {
	return c.withPerson(ctx, func(s *store.Store, p *store.Principal) error {
		p, err := account.SetRights(ctx, s, auth.AsOperator(), p.ID, account.Rights(c.rightsFlags))
		if err != nil {
			return err
		}
		return printPrincipals(term, listFlags{}, []*store.Principal{p})
	})
}

type usersResetCommand struct {
	personFlags
	linkFlags
}

func (c *usersResetCommand) Run(ctx context.Context, term *terminal) error {
	return c.withPerson(ctx, func(s *store.Store, p *store.Principal) error {
		link, err := account.Reset(ctx, s, auth.AsOperator(), p.ID)
		switch {
		case err != nil:
		case link == "":
			term.notef("%s can log in again through the identity provider.", p.Name)
		default:
			c.print(term, p.Name, link)
		}
		return err
	})
}

type usersRemoveCommand struct{ personFlags }

func (c *usersRemoveCommand) Run(ctx context.Context, term *terminal) error {
	return c.withPerson(ctx, func(s *store.Store, p *store.Principal) error {
		err := account.Remove(ctx, s, auth.AsOperator(), p.ID)
		if err == nil {
			term.printf("Removed %s.", p.Name)
		}
		return err
	})
}
