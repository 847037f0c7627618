package gate

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	defaultDays = 7
	maxDays     = 366
	topRules    = 10
)

// An OverviewFilter picks what the overview counts. Every field is optional.
type OverviewFilter struct {
	Days   int // up to and with today, in the catalogue's time zone: 7 by default. 1 is the last 24 hours, by the hour.
	Tenant string
}

// An Overview is the figures for the charts. Every proposal counts, reads too; repeats do not.
type Overview struct {
	Hourly     bool        `json:"hourly,omitzero" doc:"The periods are hours, not days."`
	Periods    []Period    `json:"periods" doc:"The oldest first, with no gaps."`
	Rules      []RuleCount `json:"rules" doc:"The ten that matched most."`
	Tools      []ToolCount `json:"tools" doc:"The most refused first."`
	UserWaits  []WaitCount `json:"user_waits" doc:"How long users took to confirm or decline."`
	StaffWaits []WaitCount `json:"staff_waits" doc:"How long staff took to approve or reject."`
	Behind     bool        `json:"behind,omitzero" doc:"The newest events are not counted yet."`
}

// A Period is the proposals of one day or hour.
type Period struct {
	Start     time.Time        `json:"start"`
	Decisions map[string]int64 `json:"decisions" doc:"By allow, warn, confirm, approve, handoff, suspend, block, invalid, and failed for a read that got no result to judge."`
	Total     int64            `json:"total"`
}

// A RuleCount is how often a rule matched on a tool.
type RuleCount struct {
	Tool  string `json:"tool"`
	Rule  string `json:"rule"`
	Count int64  `json:"count"`
}

// A ToolCount is how often a tool was proposed, and how often that was invalid, blocked or handed off.
type ToolCount struct {
	Tool     string `json:"tool" doc:"Empty for names that the catalogue lacks."`
	Proposed int64  `json:"proposed"`
	Refused  int64  `json:"refused"`
}

// Rate is the share that was refused, from 0 to 1.
func (t ToolCount) Rate() float64 { return float64(t.Refused) / float64(max(t.Proposed, 1)) }

// A WaitCount is how many answers took up to so long, and longer than those of the class before.
type WaitCount struct {
	Seconds int   `json:"seconds,omitzero" doc:"Absent for the last class, which has no end."`
	Count   int64 `json:"count"`
}

// Overview returns the figures of the tenants that a member of staff serves. It reads counts by the hour, not the log.
func (g *Gate) Overview(ctx context.Context, c *auth.Caller, f OverviewFilter) (*Overview, error) {
	if err := checkStaff(c, f.Tenant, store.Approver, store.Auditor, store.Administrator); err != nil {
		return nil, err
	}
	if f.Days < 0 || f.Days > maxDays {
		return nil, &InputError{"days", "be from 1 to 366"}
	}
	o := &Overview{Hourly: f.Days == 1, Periods: g.periods(cmp.Or(f.Days, defaultDays))}
	var err error
	if o.Behind, err = g.store.CountEvents(ctx); err != nil {
		return nil, err
	}
	r, tenants, since := g.store.Read(ctx), tenantsOf(c, f.Tenant), o.Periods[0].Start
	for _, part := range []struct {
		read    func(store.Measure, []string, time.Time) ([]store.Figure, error)
		measure store.Measure
		add     func([]store.Figure)
	}{
		{r.FiguresByHour, store.Decisions, o.addDecisions},
		{r.FiguresByTool, store.Decisions, o.addTools},
		{r.FiguresByTool, store.Matches, o.addRules},
		{r.FiguresByTool, store.UserWaits, func(figures []store.Figure) { o.UserWaits = waits(figures) }},
		{r.FiguresByTool, store.StaffWaits, func(figures []store.Figure) { o.StaffWaits = waits(figures) }},
	} {
		figures, err := part.read(part.measure, tenants, since)
		if err != nil {
			return nil, err
		}
		part.add(figures)
	}
	return o, nil
}

// CatalogFor returns the catalogue to a member of staff. Nobody else may read its rules.
func (g *Gate) CatalogFor(c *auth.Caller) (*catalog.Catalog, error) {
	if err := checkStaff(c, "", store.Approver, store.Auditor, store.Administrator); err != nil {
		return nil, err
	}
	return g.Catalog(), nil
}

// KeepFigures counts new events for the overview until ctx ends.
func (g *Gate) KeepFigures(ctx context.Context) {
	for tick := time.Tick(10 * time.Second); ctx.Err() == nil; {
		// A failing store is reported by the requests that it fails.
		if more, err := g.store.CountEvents(ctx); !more || err != nil {
			select {
			case <-ctx.Done():
			case <-tick:
			}
		}
	}
}

func (g *Gate) periods(days int) []Period {
	zone, _ := i18n.Zone(g.Catalog().Timezone) // checked at load
	now := g.now().In(zone)
	n, start := days, func(ago int) time.Time { return time.Date(now.Year(), now.Month(), now.Day()-ago, 0, 0, 0, 0, zone) }
	if days == 1 {
		n, start = 24, func(ago int) time.Time { return now.Truncate(time.Hour).Add(-time.Duration(ago) * time.Hour) }
	}
	periods := make([]Period, n)
	for i := range periods {
		periods[i] = Period{Start: start(n - 1 - i), Decisions: map[string]int64{}}
	}
	return periods
}

func (o *Overview) addDecisions(figures []store.Figure) {
	for _, f := range figures {
		p := &o.Periods[sort.Search(len(o.Periods), func(i int) bool { return o.Periods[i].Start.After(f.Hour) })-1]
		p.Decisions[f.Label] += f.N
		p.Total += f.N
	}
}

// addTools takes figures that are sorted by tool.
func (o *Overview) addTools(figures []store.Figure) {
	for i, f := range figures {
		if i == 0 || figures[i-1].Tool != f.Tool {
			o.Tools = append(o.Tools, ToolCount{Tool: f.Tool})
		}
		t := &o.Tools[len(o.Tools)-1]
		t.Proposed += f.N
		if f.Label == string(action.Invalid) || f.Label == string(action.Block) || f.Label == string(action.Handoff) {
			t.Refused += f.N
		}
	}
	slices.SortStableFunc(o.Tools, func(a, b ToolCount) int {
		return cmp.Or(cmp.Compare(b.Rate(), a.Rate()), cmp.Compare(b.Proposed, a.Proposed))
	})
}

func (o *Overview) addRules(figures []store.Figure) {
	for _, f := range figures {
		o.Rules = append(o.Rules, RuleCount{Tool: f.Tool, Rule: f.Label, Count: f.N})
	}
	slices.SortStableFunc(o.Rules, func(a, b RuleCount) int { return cmp.Compare(b.Count, a.Count) })
	o.Rules = o.Rules[:min(len(o.Rules), topRules)]
}

func waits(figures []store.Figure) []WaitCount {
	var classes []WaitCount
	for _, limit := range append(slices.Clip(store.WaitLimits), 0) {
		class := WaitCount{Seconds: int(limit.Seconds())}
		for _, f := range figures {
			if f.Label == limit.String() {
				class.Count += f.N
			}
		}
		classes = append(classes, class)
	}
	return classes
}
