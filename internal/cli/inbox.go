package cli

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
)

type inboxCommand struct {
	remoteFlags
	listFlags
	Queue  action.Queue `arg:"" default:"approvals" enum:"${queues}" help:"One of: ${enum}."`
	Tool   string       `help:"Only this tool."`
	Tenant string       `help:"Only this tenant."`
	Limit  int          `default:"50" help:"How many to list, at most 200."`
	After  string       `help:"Where an earlier listing stopped."`
}

func (c *inboxCommand) Run(ctx context.Context, term *terminal) error {
	query := url.Values{
		"queue": {string(c.Queue)}, "tool": {c.Tool}, "tenant": {c.Tenant}, "limit": {strconv.Itoa(c.Limit)}, "after": {c.After},
	}
	var page gate.InboxPage
	if err := c.call(ctx, "/v1/inbox?"+query.Encode(), nil, &page); err != nil {
		return err
	}
	if len(page.Items) == 0 {
		term.notef("Nothing waits for you in %s.", c.Queue)
		return nil
	}
	if page.Next != "" {
		defer term.notef("There are more: add --after=%s", page.Next)
	}
	return printList(term, c.listFlags, page.Items, "ID\tTOOL\tSTATUS\tTIME LEFT\tABOUT", func(v *gate.View) []string {
		about := string(v.Code)
		if v.Summary != nil {
			about = v.Summary.What + ": " + v.Summary.Object
		}
		return []string{v.ID, cmp.Or(v.Tool, "-"), string(v.Status), cmp.Or(timeLeft(v), "-"), oneLine(about)}
	})
}

func timeLeft(v *gate.View) string {
	if v.ExpiresAt.IsZero() {
		return ""
	}
	return max(time.Until(v.ExpiresAt), 0).Truncate(time.Second).String()
}
