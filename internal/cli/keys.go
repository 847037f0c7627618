package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

type keysCommand struct {
	Create keysCreateCommand `cmd:"" help:"Make a key, and print it. It cannot be shown again."`
	List   keysListCommand   `cmd:"" help:"List the keys, without their secrets."`
	Revoke keysRevokeCommand `cmd:"" help:"End a key at once."`
	Rotate keysRotateCommand `cmd:"" help:"Replace Aval's own signing and encryption keys. Nothing is lost."`
}

type keysCreateCommand struct {
	dataFlags
	Role   []store.Role `required:"" enum:"app,agent,runner,approver,auditor,administrator" help:"One or more of: ${enum}."`
	Name   string       `help:"Whose key it is. Staff need one."`
	Group  []string     `help:"The groups that an approver answers for."`
	Tenant []string     `help:"The tenants that it is limited to. Default: all."`

	Backend  []string          `help:"The backends whose calls a runner takes."`
	User     string            `placeholder:"ID" help:"The user that an agent acts for."`
	Attr     map[string]string `help:"What rules see in that user's attrs, as NAME=TEXT."`
	Locale   string            `help:"That user's language. Default: the catalogue's first."`
	Timezone string            `help:"That user's time zone. Default: the catalogue's."`
}

func (c *keysCreateCommand) Run(ctx context.Context, term *terminal) error {
	if c.User != "" {
		return c.createForAgent(ctx, term)
	}
	p := &store.Principal{Name: c.Name, Roles: c.Role, Groups: c.Group, Tenants: c.Tenant, Backends: c.Backend}
	if err := auth.CheckRights(p); err != nil {
		return fmt.Errorf("%w\n  hint: see --role, --name, --group, --user and --backend", err)
	}
	return withStore(ctx, c.options(), func(s *store.Store) error {
		secret, err := auth.CreateKey(ctx, s, auth.AsOperator(), p)
		if err == nil {
			term.printf("%s", secret)
		}
		return err
	})
}

func (c *keysCreateCommand) createForAgent(ctx context.Context, term *terminal) error {
	if !slices.Equal(c.Role, []store.Role{store.Agent}) || len(c.Tenant) > 1 || len(c.Group)+len(c.Backend) > 0 {
		return errors.New("--user goes with --role agent alone, and with at most one --tenant")
	}
	user := &gate.User{ID: c.User, Attrs: exact.Object{}}
	for name, text := range c.Attr {
		user.Attrs[name] = text
	}
	opening := gate.Opening{Tenant: cmp.Or(c.Tenant...), User: user, Locale: c.Locale, Timezone: c.Timezone}
	return withStore(ctx, c.options(), func(s *store.Store) error {
		secret, err := gate.New(gate.Options{Store: s}).CreateAgentKey(ctx, auth.AsOperator(), c.Name, opening)
		if err == nil {
			term.printf("%s", secret)
		}
		return err
	})
}

type keysListCommand struct {
	dataFlags
	listFlags
}

func (c *keysListCommand) Run(ctx context.Context, term *terminal) error {
	return c.withStore(ctx, func(s *store.Store) error {
		keys, err := s.Read(ctx).Principals()
		if err != nil {
			return err
		}
		return printPrincipals(term, c.listFlags, slices.DeleteFunc(keys, func(p *store.Principal) bool { return !p.IsKey() }))
	})
}

func printPrincipals(term *terminal, flags listFlags, all []*store.Principal) error {
	const header = "ID\tNAME\tROLES\tGROUPS\tTENANTS\tCREATED\tREVOKED"
	return printList(term, flags, all, header, func(p *store.Principal) []string {
		return []string{
			p.ID, cmp.Or(p.Name, "-"), commas(p.Roles, "-"), commas(p.Groups, "-"), commas(p.Tenants, "all"),
			day(p.CreatedAt), day(p.RevokedAt),
		}
	})
}

func commas[T ~string](items []T, ifNone string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return cmp.Or(strings.Join(words, ","), ifNone)
}

func day(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format(time.DateOnly)
}

type keysRevokeCommand struct {
	dataFlags
	ID string `arg:"" help:"The key's id, from 'aval keys list'."`
}

func (c *keysRevokeCommand) Run(ctx context.Context, term *terminal) error {
	err := c.withGate(ctx, func(g *gate.Gate) error { return g.RevokeKey(ctx, auth.AsOperator(), c.ID) })
	if errors.Is(err, store.ErrNotFound) {
		return errors.New("no key has that id\n  hint: `aval keys list` shows the ids")
	}
	if err == nil {
		term.printf("Revoked %s.", c.ID)
	}
	return err
}
