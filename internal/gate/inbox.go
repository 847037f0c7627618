package gate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	// MaxCount is where the inbox stops counting, so that a long queue is as quick as a short one. Show it as "1000+".
	MaxCount    = 1000
	defaultPage = 25
	maxPage     = 200
)

// An InboxFilter picks a page of the inbox. Every field is optional.
type InboxFilter struct {
	Queue  action.Queue // action.Approvals by default
	Tool   string
	Tenant string
	After  string // the Next of the page before
	Limit  int    // 25 by default, and at most 200
}

// An InboxPage is part of one queue, the most urgent first.
type InboxPage struct {
	Queue  action.Queue         `json:"queue"`
	Items  []*View              `json:"items"`
	Next   string               `json:"next,omitempty" doc:"Pass it as after, for the next page. Absent on the last."`
	Counts map[action.Queue]int `json:"counts" doc:"Of every queue, under the same filter. 1000 means that many or more."`
}

// Inbox lists what waits for a member of staff: what is for their groups and tenants, less the approvals that they
// asked for or have given. Administrators see what is for any group, but if they approve too, only their own approvals.
// It changes when store.Watch(store.Anything) signals.
func (g *Gate) Inbox(ctx context.Context, c *auth.Caller, f InboxFilter) (*InboxPage, error) {
	counts, err := g.InboxCounts(ctx, c, f)
	if err != nil {
		return nil, err
	}
	page := &InboxPage{Queue: cmp.Or(f.Queue, action.Approvals), Counts: counts}
	after, ok := parsePlace(f.After)
	limit := cmp.Or(f.Limit, defaultPage)
	switch {
	case !slices.Contains(action.Queues, page.Queue):
		return nil, &InputError{"queue", "be approvals, outbox, cases, drafts, unknown or held"}
	case !ok:
		return nil, &InputError{"after", "be the next of an earlier page"}
	case limit < 1 || limit > maxPage:
		return nil, &InputError{"limit", "be from 1 to 200"}
	}
	r := g.store.Read(ctx)
	places, err := r.Inbox(g.inboxQuery(c, f, page.Queue), after, limit+1)
	if err != nil {
		return nil, err
	}
	if len(places) > limit {
		places = places[:limit]
		page.Next = strconv.FormatInt(places[limit-1].Rank, 10) + "." + places[limit-1].Action
	}
	for _, place := range places {
		switch a, err := find(r, c, place.Action); {
		case err == nil:
			page.Items = append(page.Items, g.view(c, a))
		case !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrForbidden): // those have moved on meanwhile
			return nil, err
		}
	}
	return page, nil
}

// InboxCounts returns only the Counts of the inbox.
func (g *Gate) InboxCounts(ctx context.Context, c *auth.Caller, f InboxFilter) (map[action.Queue]int, error) {
	if err := cmp.Or(checkStaff(c, f.Tenant, store.Approver, store.Administrator), checkName("tool", f.Tool)); err != nil {
		return nil, err
	}
	counts := map[action.Queue]int{}
	for _, queue := range action.Queues {
		n, err := g.store.Read(ctx).CountInbox(g.inboxQuery(c, f, queue), MaxCount)
		if err != nil {
			return nil, err
		}
		counts[queue] = n
	}
	return counts, nil
}

// checkStaff says why c may not look at one tenant or, if that is "", at all of their own.
func checkStaff(c *auth.Caller, tenant string, roles ...store.Role) error {
	if c.Principal == nil || !c.Principal.Has(roles...) || tenant != "" && !c.Principal.Serves(tenant) {
		return ErrForbidden
	}
	return checkName("tenant", tenant)
}

// tenantsOf returns the one that was asked for, or else those that c is limited to.
func tenantsOf(c *auth.Caller, asked string) []string {
	if asked != "" {
		return []string{asked}
	}
	return c.Principal.Tenants
}

func (g *Gate) inboxQuery(c *auth.Caller, f InboxFilter, queue action.Queue) *store.InboxQuery {
	p := c.Principal
	q := &store.InboxQuery{
		Queue: queue, Groups: p.Groups, AllGroups: p.Has(store.Administrator),
		Tenants: tenantsOf(c, f.Tenant), Tool: f.Tool, From: math.MinInt64,
	}
	if queue == action.Approvals {
		q.From = g.now().UnixMicro() + 1 // what has lapsed is gone, whenever Step last ran
		if p.Has(store.Approver) {
			q.AllGroups, q.Names = false, []string{p.Name, cmp.Or(p.Subject, p.Name), cmp.Or(p.UserID, p.Name)}
		}
	}
	return q
}

func parsePlace(text string) (place store.Place, ok bool) {
	rank, id, _ := strings.Cut(text, ".")
	n, err := strconv.ParseInt(rank, 10, 64)
	return store.Place{Rank: n, Action: id}, text == "" || err == nil && action.IsID(id)
}

// Dismiss takes a draft out of the inbox, once staff have seen to it. The draft itself stays as it is.
func (g *Gate) Dismiss(ctx context.Context, c *auth.Caller, id string) (*View, error) {
	return g.handle(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if a.Status != action.Drafted || a.Dismissed {
			return nil
		}
		a.Dismissed = true
		return annotate(ctx, tx, c, audit.Dismissed, a)
	})
}
