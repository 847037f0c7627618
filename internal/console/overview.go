package console

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/report"
)

type overviewPage struct {
	Days    int
	Ranges  []int
	Tenant  string
	Behind  bool
	Total   int64
	Peak    int64
	Series  []series
	Columns []column
	Charts  []barChart
}

// A series is one colour of the chart over time. Its decisions are those that a reader would not tell apart.
type series struct {
	Name      string
	Total     int64
	decisions []string
}

// A column is one period. Lengths are percentages, for SVG attributes: the content policy allows no inline style.
type column struct {
	Label    string
	X, Width string
	Slices   []slice
}

type slice struct {
	Series    string
	N         int64
	Y, Height string
}

type barChart struct {
	Name string
	Bars []bar
}

type bar struct{ Label, Note, Figure, Width string }

func (c *Console) overviewRoutes() { c.page("GET /console/overview", c.showOverview) }

func (c *Console) showOverview(v *visit) error {
	days, _ := strconv.Atoi(v.field("days")) // what is not a number gets the default
	page := overviewPage{Days: cmp.Or(days, 7), Ranges: []int{1, 7, 30, 90}, Tenant: v.field("tenant")}
	o, err := c.Gate.Overview(v.Context(), v.caller, gate.OverviewFilter{Days: page.Days, Tenant: page.Tenant})
	if err != nil {
		return err
	}
	page.Behind = o.Behind
	page.stack(v.language, o)
	page.Charts = []barChart{
		{"rules", ruleBars(o.Rules)}, {"refusals", refusalBars(v, o.Tools)},
		{"staff_waits", waitBars(v, o.StaffWaits)}, {"user_waits", waitBars(v, o.UserWaits)},
	}
	return v.show("overview", heading{Title: v.say("console.menu.overview"), Section: "overview"}, page)
}

func share(n, of float64) string { return fmt.Sprintf("%.2f%%", 100*n/max(of, 1)) }

func (p *overviewPage) stack(language string, o *gate.Overview) {
	p.Series = []series{
		{Name: "allowed", decisions: []string{"allow", "warn"}},
		{Name: "confirm", decisions: []string{"confirm"}},
		{Name: "staff", decisions: []string{"approve", "handoff"}},
		{Name: "refused", decisions: []string{"block", "invalid"}},
		{Name: "undecided", decisions: []string{"suspend", "failed"}},
	}
	for _, period := range o.Periods {
		p.Total, p.Peak = p.Total+period.Total, max(p.Peak, period.Total)
	}
	for i, period := range o.Periods {
		n := float64(len(o.Periods))
		col := column{Label: i18n.Date(language, period.Start), X: share(float64(i)+0.15, n), Width: share(0.7, n)}
		if o.Hourly {
			col.Label = period.Start.Format("15:04")
		}
		top := p.Peak
		for j := range p.Series {
			s := slice{Series: p.Series[j].Name}
			for _, decision := range p.Series[j].decisions {
				s.N += period.Decisions[decision]
			}
			top, p.Series[j].Total = top-s.N, p.Series[j].Total+s.N
			s.Y, s.Height = share(float64(top), float64(p.Peak)), share(float64(s.N), float64(p.Peak))
			col.Slices = append(col.Slices, s)
		}
		p.Columns = append(p.Columns, col)
	}
}

// Last is the newest period.
func (p overviewPage) Last() column { return p.Columns[len(p.Columns)-1] }

func ruleBars(rules []gate.RuleCount) (bars []bar) {
	for _, r := range rules {
		bars = append(bars, bar{report.Label(r.Rule), report.Label(r.Tool), fmt.Sprint(r.Count), share(float64(r.Count), float64(rules[0].Count))})
	}
	return bars
}

func refusalBars(v *visit, tools []gate.ToolCount) (bars []bar) {
	for _, t := range tools[:min(len(tools), 10)] {
		bars = append(bars, bar{
			Label: cmp.Or(v.console.speaker(v.language).label(t.Tool), v.say("charts.outside")), Note: v.say("charts.out_of", "Part", t.Refused, "Whole", t.Proposed),
			Figure: v.say("charts.percent", "Number", fmt.Sprintf("%.0f", 100*t.Rate())), Width: share(t.Rate(), 1),
		})
	}
	return bars
}

func waitBars(v *visit, classes []gate.WaitCount) (bars []bar) {
	var most int64
	for _, class := range classes {
		most = max(most, class.Count)
	}
	if most == 0 {
		return nil
	}
	for _, class := range classes {
		label := v.say("charts.longer")
		if class.Seconds > 0 {
			label = v.say("charts.up_to", "Time", report.Span(v.language, time.Duration(class.Seconds)*time.Second))
		}
		bars = append(bars, bar{Label: label, Figure: fmt.Sprint(class.Count), Width: share(float64(class.Count), float64(most))})
	}
	return bars
}
