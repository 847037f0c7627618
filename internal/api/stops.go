package api

import "github.com/aval-gateway/aval/internal/store"

// A Scope is what a stop holds back.
type Scope struct {
	Tenant string `json:"tenant,omitempty" doc:"Default: all."`
	Tool   string `json:"tool,omitempty" doc:"Default: all."`
}

type suspension struct {
	Scope
	Reason string `json:"reason,omitempty" doc:"Shown to staff."`
}

type stopList struct {
	Stops []*store.Stop `json:"stops"`
}

func (a *API) stopRoutes() {
	route(a, operation{pattern: "POST /v1/suspend", id: "suspend", by: "staff", summary: "Pull the stop switch"},
		func(r *request[suspension]) (none, error) {
			stop := store.Stop{Tenant: r.body.Tenant, Tool: r.body.Tool, Reason: r.body.Reason}
			return none{}, a.Gate.Suspend(r.Context(), r.caller, stop)
		})

	route(a, operation{pattern: "POST /v1/resume", id: "resume", by: "staff", summary: "Lift one stop"},
		func(r *request[Scope]) (none, error) {
			return none{}, a.Gate.Resume(r.Context(), r.caller, r.body.Tenant, r.body.Tool)
		})

	route(a, operation{pattern: "GET /v1/stops", id: "listStops", by: "staff", summary: "List the stops in force"},
		func(r *request[none]) (stopList, error) {
			stops, err := a.Gate.Stops(r.Context(), r.caller)
			return stopList{stops}, err
		})
}
