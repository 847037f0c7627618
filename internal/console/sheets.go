package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/sources"
)

const sheetsPerPage = 50

// A sheetsPage lists one folder: its conflicts, then the sheets that need someone, then the others.
type sheetsPage struct {
	*gate.Sheets
	Source    string
	Sources   []string
	Query     string
	Conflicts []action.Conflict
	Entries   []*sources.Entry
	More      string
}

func (c *Console) sheetRoutes() {
	c.sheetsPage("GET /console/sheets", c.listSheets)
	c.sheetsPage("GET /console/sheets/{source}", c.listSheets)
	c.sheetsPage("GET /console/sheets/{source}/sheet", c.showSheet)
	c.sheetsPage("POST /console/sheets/{source}/sheet", c.answerSheet)
	c.sheetsPage("GET /console/sheets/{source}/edit", c.editSheet)
	c.sheetsPage("POST /console/sheets/{source}/edit", c.saveSheet)
	c.sheetsPage("GET /console/sheets/{source}/file", func(v *visit, s *gate.Sheets) error {
		return v.download(s.Attachment(v.Context(), v.field("sheet"), v.field("digest")))
	})
}

// sheetsPage serves a route on the folder that its path names, or else on the first.
func (c *Console) sheetsPage(pattern string, handle func(*visit, *gate.Sheets) error) {
	c.page(pattern, func(v *visit) error {
		v.SetPathValue("source", cmp.Or(v.PathValue("source"), cmp.Or(c.Gate.Catalog().SourceNames()...)))
		sheets, err := c.Gate.Sheets(v.caller, v.PathValue("source"))
		if err != nil {
			return err
		}
		return handle(v, sheets)
	})
}

func sheetPath(source, sheet string) string {
	return root + "sheets/" + source + "/sheet?sheet=" + url.QueryEscape(sheet)
}

func (c *Console) listSheets(v *visit, s *gate.Sheets) error {
	st, err := s.All(v.Context())
	if err != nil {
		return err
	}
	page := sheetsPage{Sheets: s, Source: v.PathValue("source"), Sources: c.Gate.Catalog().SourceNames(), Query: v.field("q")}
	var listed []*sources.Sheet
	if page.Query != "" {
		listed = st.Search(page.Query, sheetsPerPage)
	} else {
		var validated []*sources.Sheet
		for _, sheet := range st.Sheets() {
			if st.Status(sheet) == sources.Validated {
				validated = append(validated, sheet)
			} else {
				listed = append(listed, sheet)
			}
		}
		listed, page.Conflicts = slices.Concat(listed, validated), st.Conflicts()
	}
	after, _ := strconv.Atoi(v.field("after")) // anything else is the start
	if listed = listed[min(max(after, 0), len(listed)):]; len(listed) > sheetsPerPage {
		listed, page.More = listed[:sheetsPerPage], v.here("after", strconv.Itoa(max(after, 0)+sheetsPerPage))
	}
	page.Entries = st.Entries(listed)
	return v.show("sheets", heading{Title: v.say("console.menu.sheets"), Section: "sheets"}, page)
}
