package api

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/sources"
)

type sourceList struct {
	Sources []string `json:"sources"`
}

type sheetList struct {
	Sheets    []*sources.Entry  `json:"sheets"`
	Conflicts []action.Conflict `json:"conflicts"`
}

type sheetName struct {
	Sheet string `json:"sheet"`
}

type sheetText struct {
	sheetName
	Digest string `json:"digest,omitempty" doc:"Of the version that it replaces. Absent for a new sheet."`
	Text   string `json:"text"`
}

type validation struct {
	Sheets []gate.SheetVersion `json:"sheets"`
	Review string              `json:"review,omitempty" doc:"The last day on which they count, as 2027-06-30."`
}

// sheetRoute is a route for staff on one folder of sheets.
func sheetRoute[In, Out any](a *API, op operation, handle func(*request[In], *gate.Sheets) (Out, error)) {
	op.by = "staff"
	route(a, op, func(r *request[In]) (out Out, err error) {
		sheets, err := a.Gate.Sheets(r.caller, r.PathValue("source"))
		if err != nil {
			return out, err
		}
		return handle(r, sheets)
	})
}

func (a *API) sheetRoutes() {
	route(a, operation{pattern: "GET /v1/sources", id: "listSources", by: "staff", summary: "List the folders of sheets"},
		func(r *request[none]) (sourceList, error) {
			names, err := a.Gate.Sources(r.caller)
			return sourceList{names}, err
		})

	sheetRoute(a, operation{pattern: "GET /v1/sources/{source}", id: "listSheets", summary: "List the sheets and their conflicts"},
		func(r *request[none], s *gate.Sheets) (sheetList, error) {
			st, err := s.All(r.Context())
			if err != nil {
				return sheetList{}, err
			}
			return sheetList{st.Entries(st.Sheets()), st.Conflicts()}, nil
		})

	sheetRoute(a, operation{
		pattern: "GET /v1/sources/{source}/sheet", id: "getSheet", summary: "Read a sheet",
		params: []*huma.Param{param("query", "sheet", "Its path in the folder.")},
	}, func(r *request[none], s *gate.Sheets) (*sources.Entry, error) {
		return s.Get(r.Context(), r.URL.Query().Get("sheet"))
	})

	sheetRoute(a, operation{pattern: "PUT /v1/sources/{source}/sheet", id: "saveSheet", summary: "Add or edit a sheet, which withdraws its validation"},
		func(r *request[sheetText], s *gate.Sheets) (*sources.Entry, error) {
			if err := s.Save(r.Context(), gate.SheetVersion{Sheet: r.body.Sheet, Digest: r.body.Digest}, r.body.Text); err != nil {
				return nil, err
			}
			return s.Get(r.Context(), r.body.Sheet)
		})

	sheetRoute(a, operation{pattern: "POST /v1/sources/{source}/validate", id: "validateSheets", summary: "Validate versions of sheets, all or none"},
		func(r *request[validation], s *gate.Sheets) (none, error) {
			return none{}, s.Validate(r.Context(), r.body.Review, r.body.Sheets...)
		})

	sheetRoute(a, operation{pattern: "POST /v1/sources/{source}/withdraw", id: "withdrawSheet", summary: "Withdraw a sheet's validation"},
		func(r *request[sheetName], s *gate.Sheets) (none, error) {
			return none{}, s.Withdraw(r.Context(), r.body.Sheet)
		})
}
