package console

import (
	"net/http"
	"strconv"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/i18n"
)

type logPage struct {
	Typed    func(name string) string
	Tools    []string
	Statuses []action.Status
	Days     []logDay
	Chain    audit.Report

	First, More, CSV, JSONLines string // addresses
}

type logDay struct {
	Date    string
	Entries []logEntry
}

type logEntry struct {
	audit.Event
	Clock, Text string
	Account     string // the name on the key or account that it is about, if that is not who caused it
}

type storyPage struct {
	*evidence.Story
	Stages  []stage
	Content bool // she may see the action itself too
}

type stage struct {
	evidence.Stage
	Reached bool
}

func (c *Console) logRoutes() {
	c.page("GET /console/log", c.showLog)
	c.page("GET /console/log/export", c.exportLog)
	c.page("GET /console/log/{id}", c.showStory)
	c.page("GET /console/log/verify", func(v *visit) error { return v.redirect(root + "log") })
	c.page("POST /console/log/verify", func(v *visit) error {
		verdict, err := c.Evidence.Verify(v.Context(), v.caller)
		if err != nil {
			return err
		}
		return v.show("chain", heading{Title: v.say("logbook.chain"), Section: "log"}, verdict)
	})
}

func (c *Console) logFilter(v *visit) (evidence.Filter, error) {
	return evidence.ParseFilter(v.field, c.Store.Now().In(c.speaker(v.language).zone()))
}

func (c *Console) showLog(v *visit) (err error) {
	page := logPage{Typed: v.field, Tools: c.Gate.Catalog().ToolNames, Statuses: action.Statuses}
	if page.Chain, err = c.Evidence.State(v.Context(), v.caller); err != nil {
		return err
	}
	if filter, err := c.logFilter(v); err != nil {
		v.object(http.StatusUnprocessableEntity, v.say("logbook.bad_filter"))
	} else if err := c.search(v, filter, &page); err != nil {
		return err
	}
	return v.show("log", heading{Title: v.say("console.menu.log"), Section: "log"}, page)
}

func (c *Console) search(v *visit, filter evidence.Filter, page *logPage) error {
	cursor, _ := strconv.ParseInt(v.field("after"), 10, 64) // what is not a number starts at the newest
	found, err := c.Evidence.Search(v.Context(), v.caller, evidence.Query{Filter: filter, Cursor: cursor, Limit: 50})
	if err != nil {
		return err
	}
	for _, ev := range found.Events {
		at := ev.Time.In(c.speaker(v.language).zone())
		if date := i18n.Date(v.language, at); len(page.Days) == 0 || page.Days[len(page.Days)-1].Date != date {
			page.Days = append(page.Days, logDay{Date: date})
		}
		day := &page.Days[len(page.Days)-1]
		entry := logEntry{Event: ev, Clock: at.Format(time.TimeOnly), Text: evidence.Describe(&ev, v.language)}
		if about, err := c.Store.Read(v.Context()).Principal(ev.Key); err == nil && ev.Key != ev.By.ID {
			entry.Account = about.Name
		}
		day.Entries = append(day.Entries, entry)
	}
	if found.Next != 0 {
		page.More = v.here("after", strconv.FormatInt(found.Next, 10))
	}
	if cursor != 0 {
		page.First = v.here()
	}
	export := root + "log/export?" + v.URL.Query().Encode() + "&format="
	page.CSV, page.JSONLines = export+string(evidence.CSV), export+string(evidence.JSONLines)
	return nil
}

func (c *Console) showStory(v *visit) error {
	story, err := c.Evidence.ExplainIn(v.Context(), v.caller, v.PathValue("id"), v.language, c.speaker(v.language).zone())
	if err != nil {
		return err
	}
	_, hidden := c.Gate.Get(v.Context(), v.caller, story.Action)
	page := storyPage{Story: story, Content: hidden == nil, Stages: []stage{
		{evidence.Proposed, true}, {evidence.Authorised, story.Stage != evidence.Proposed}, {evidence.Executed, story.Stage == evidence.Executed},
	}}
	if story.Stage == evidence.Uncertain {
		page.Stages[2] = stage{evidence.Uncertain, true}
	}
	return v.show("story", heading{Title: v.say("logbook.story"), Section: "log"}, page)
}

// A download is a reply that becomes a file with its first byte, so that a refusal can still be a page.
type download struct {
	w       http.ResponseWriter
	format  evidence.Format
	started bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.started {
		d.started = true
		d.w.Header().Set("Content-Type", d.format.ContentType())
		d.w.Header().Set("Content-Disposition", `attachment; filename="aval-log.`+string(d.format)+`"`)
	}
	return d.w.Write(p)
}

func (c *Console) exportLog(v *visit) error {
	filter, err := c.logFilter(v)
	if err != nil {
		return err
	}
	file := &download{w: v.w, format: evidence.Format(v.field("format"))}
	switch err = c.Evidence.Export(v.Context(), v.caller, filter, file.format, file); {
	case err == nil:
		_, _ = file.Write(nil) // no event matched, perhaps
	case file.started:
		c.Log.Warn("an export of the log broke off", "error", err)
		panic(http.ErrAbortHandler) // so that half a file is not taken for the whole
	}
	return err
}
