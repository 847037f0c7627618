package console

import (
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/golden"
	"github.com/aval-gateway/aval/internal/report"
	"github.com/aval-gateway/aval/internal/store"
)

const teamSheetPath = root + "team-sheet"

// trials are those last run from the console. They are kept in this node's memory only.
type trials struct {
	running sync.Mutex // one run at a time, so that clicks cannot starve the gateway
	reports atomic.Pointer[[]*golden.Report]
}

type teamSheetPage struct {
	*report.Sheet
	CanTry     bool
	Unreadable bool // some saved report
}

func (c *Console) teamSheetRoutes() {
	c.page("GET "+teamSheetPath, c.showTeamSheet)
	c.page("POST "+teamSheetPath, c.runTrials)
	c.page("GET "+teamSheetPath+".html", func(v *visit) error {
		text, err := c.teamSheet(v).HTML()
		if err == nil {
			v.attach("sheet."+v.language+".html", "text/html", text)
		}
		return err
	})
	c.page("GET "+teamSheetPath+".md", func(v *visit) error {
		v.attach("sheet."+v.language+".md", "text/markdown", c.teamSheet(v).Markdown())
		return nil
	})
}

func (c *Console) showTeamSheet(v *visit) error {
	return v.show("team_sheet", heading{Title: v.say("console.menu.team_sheet"), Section: "team_sheet"}, c.teamSheet(v))
}

func (c *Console) teamSheet(v *visit) teamSheetPage {
	cat := c.Gate.Catalog()
	reports, err := golden.Saved(cat)
	if err != nil {
		c.Log.Warn("the team's sheet leaves out a report", "error", err)
	}
	if run := c.trials.reports.Load(); run != nil {
		reports = append(reports, *run...)
	}
	return teamSheetPage{
		Sheet:  report.NewSheet(cat, v.language, c.Store.Now(), reports),
		CanTry: cat.Path != "" && v.caller.Principal.Has(store.Administrator), Unreadable: err != nil,
	}
}

// runTrials tries the files on disk. If those are not what is being served, the sheet marks the results as such.
func (c *Console) runTrials(v *visit) error {
	path := c.Gate.Catalog().Path
	if path == "" || !v.caller.Principal.Has(store.Administrator) {
		return gate.ErrForbidden
	}
	c.trials.running.Lock()
	defer c.trials.running.Unlock()
	reports, err := golden.Try(v.Context(), path)
	if err == nil {
		c.trials.reports.Store(&reports)
		http.Redirect(v.w, v.Request, teamSheetPath, http.StatusSeeOther)
		return nil
	}
	v.status, v.notice = http.StatusConflict, v.say("team.cannot_run") // its text can quote the files
	if errors.Is(err, golden.ErrNoSet) {
		v.notice = v.say("team.no_set")
	}
	return c.showTeamSheet(v)
}

func (v *visit) attach(name, mediaType string, content []byte) {
	v.w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	_, _ = v.w.Write(content) // if the browser has gone there is no one to tell
}
