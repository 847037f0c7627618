package api

import (
	"cmp"
	"io"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
)

const auditors = "auditor, administrator"

func filterParams(more ...*huma.Param) []*huma.Param {
	return append([]*huma.Param{
		param("query", "since", "A date (UTC), an RFC 3339 time, or how long ago, such as 24h."),
		param("query", "until", "The same. A date includes its whole day."),
		param("query", "user", "The app's id for a user, or their pseudonym."),
		param("query", "tenant", ""), param("query", "tool", ""), param("query", "decision", ""),
		param("query", "status", ""), param("query", "kind", ""), param("query", "action", ""),
	}, more...)
}

type userToErase struct {
	Tenant string `json:"tenant,omitempty" doc:"Default: default."`
	User   string `json:"user" doc:"The app's id for the user."`
}

func (a *API) auditRoutes() {
	log := evidence.New(a.Store)
	route(a, operation{
		pattern: "GET /v1/audit/events", id: "searchLog", by: auditors, summary: "Search the audit log",
		params: filterParams(param("query", "order", "newest (the default) or oldest."),
			param("query", "limit", "100 by default, at most 1000."), param("query", "cursor", "The next of the page before.")),
	}, func(r *request[none]) (*evidence.Page, error) {
		q, err := a.logQuery(r.Request)
		if err != nil {
			return nil, err
		}
		return log.Search(r.Context(), r.caller, q)
	})

	route(a, operation{
		pattern: "GET /v1/audit/actions/{id}", id: "explain", by: auditors, summary: "Say in plain words what became of an action",
		params: []*huma.Param{param("query", "locale", "en (the default), fr or pt.")},
	}, func(r *request[none]) (*evidence.Story, error) {
		return log.Explain(r.Context(), r.caller, r.PathValue("id"), r.URL.Query().Get("locale"))
	})

	route(a, operation{pattern: "GET /v1/audit/chain", id: "getChain", by: auditors, summary: "See how much of the log is signed"},
		func(r *request[none]) (audit.Report, error) { return log.State(r.Context(), r.caller) })

	route(a, operation{pattern: "POST /v1/audit/verify", id: "verifyLog", by: auditors, summary: "Recompute the chain"},
		func(r *request[none]) (*evidence.Verdict, error) { return log.Verify(r.Context(), r.caller) })

	route(a, operation{pattern: "POST /v1/erase", id: "erase", by: "administrator", summary: "Delete what is kept about one user"},
		func(r *request[userToErase]) (*gate.Erasure, error) {
			return a.Gate.Erase(r.Context(), r.caller, r.body.Tenant, r.body.User)
		})

	export := operation{
		pattern: "GET /v1/audit/export", id: "exportLog", by: auditors, summary: "Export the audit log",
		params: filterParams(param("query", "format", "jsonl (the default) or csv.")),
		out:    reflect.TypeFor[string](), files: []string{"application/jsonl", "text/csv"},
	}
	a.operations = append(a.operations, export)
	a.mux.HandleFunc(export.pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := a.export(w, r, log); err != nil {
			door.Explain(r, a.Log, err).Write(w)
		}
	})
}

func (a *API) logQuery(r *http.Request) (q evidence.Query, err error) {
	query := r.URL.Query()
	if q.Filter, err = evidence.ParseFilter(query.Get, a.Store.Now().UTC()); err != nil {
		return q, err
	}
	order := cmp.Or(query.Get("order"), "newest")
	if q.OldestFirst = order == "oldest"; !q.OldestFirst && order != "newest" {
		return q, &gate.InputError{Field: "order", Must: "be newest or oldest"}
	}
	if q.Limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), "0")); err != nil {
		return q, &gate.InputError{Field: "limit", Must: "be a whole number"}
	}
	if q.Cursor, err = strconv.ParseInt(cmp.Or(query.Get("cursor"), "0"), 10, 64); err != nil {
		return q, &gate.InputError{Field: "cursor", Must: "be the next of an earlier page"}
	}
	return q, nil
}

func (a *API) export(w http.ResponseWriter, r *http.Request, log *evidence.Log) error {
	caller, err := door.Caller(r, a.Store)
	if err != nil {
		return err
	}
	filter, err := evidence.ParseFilter(r.URL.Query().Get, a.Store.Now().UTC())
	if err != nil {
		return err
	}
	format := evidence.Format(cmp.Or(r.URL.Query().Get("format"), string(evidence.JSONLines)))
	return door.Download(w, "aval-audit."+string(format), format.ContentType(), func(out io.Writer) error {
		return log.Export(r.Context(), caller, filter, format, out)
	})
}
