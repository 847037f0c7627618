package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

// actionFlags name one action on a running server.
type actionFlags struct {
	remoteFlags
	ID string `arg:"" help:"The action's id."`
}

func (f *actionFlags) path() string { return "/v1/actions/" + url.PathEscape(f.ID) }

func (f *actionFlags) fetch(ctx context.Context) (*gate.View, error) {
	v := new(gate.View)
	if err := f.call(ctx, f.path(), nil, v); err != nil {
		return nil, err
	}
	if v.Review == nil {
		return nil, errors.New("AVAL_KEY is not a staff key")
	}
	return v, nil
}

type showCommand struct {
	actionFlags
	listFlags
}

func (c *showCommand) Run(ctx context.Context, term *terminal) error {
	v, err := c.fetch(ctx)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printList(term, c.listFlags, []*gate.View{v}, "", nil)
	}
	printAction(term, v)
	return nil
}

// printAction prints all that an approval is bound to, a fact a line.
func printAction(term *terminal, v *gate.View) {
	line := func(label, text string) {
		if text != "" {
			term.printf("%-14s%s", label, oneLine(text))
		}
	}
	line("Action", v.ID)
	line("Tool", v.Tool)
	line("Status", strings.TrimSpace(string(v.Status)+" "+string(v.Code)))
	line("Tenant", v.Review.Tenant)
	line("User", v.Review.User)
	if s := v.Summary; s != nil {
		line("What", s.What)
		line("Object", s.Object)
		line("Consequences", s.Consequences)
		line("Undo", s.Undo)
	}
	for _, name := range slices.Sorted(maps.Keys(v.Arguments)) {
		line("Argument", name+" = "+string(exact.Marshal(v.Arguments[name])))
	}
	for _, warning := range v.Warnings {
		line("Warning", warning)
	}
	for _, d := range v.Differences {
		line("Changed", fmt.Sprintf("%s: %q → %q", d.Field, d.Before, d.After))
	}
	for _, reason := range v.Review.Asked {
		line("Rule", strings.TrimSuffix(reason.Rule+": "+reason.Why, ": "))
	}
	for _, q := range v.Review.Quorums {
		line("Approvals", fmt.Sprintf("%d of %d from %s", q.Given, q.Needed, q.Group))
	}
	if k := v.Case; k != nil {
		line("Case", strings.Join(strings.Fields(fmt.Sprintln(k.ID, k.State, k.ClaimedBy)), " "))
	}
	for _, m := range v.Messages {
		line("From "+m.From, m.Text)
	}
	line("Time left", timeLeft(v))
	line("Hash", v.Hash)
}
