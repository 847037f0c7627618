package api

import (
	"cmp"

	"github.com/aval-gateway/aval/internal/backend/runner"
	"github.com/aval-gateway/aval/internal/store"
)

type callRequest struct {
	Limit int    `json:"limit,omitzero" doc:"The most calls to hand over, up to 64. Default: 1."`
	Wait  string `json:"wait,omitempty" doc:"How long to wait for one, at most 60s. Default: 25s."`
}

type callList struct {
	Calls []*store.RunnerCall `json:"calls"`
}

func (a *API) runnerRoutes() {
	route(a, operation{
		pattern: "POST /v1/runners/{backend}/take", id: "takeCalls", by: "runner",
		summary: "Wait for calls, and take them: each is handed over once",
	}, func(r *request[callRequest]) (callList, error) {
		wait, err := duration("wait", cmp.Or(r.body.Wait, "25s"))
		if err != nil {
			return callList{}, err
		}
		calls, err := a.Gate.TakeCalls(r.Context(), r.caller, r.PathValue("backend"), cmp.Or(r.body.Limit, 1), min(wait, maxWait))
		return callList{calls}, err
	})

	route(a, operation{
		pattern: "POST /v1/runners/{backend}/calls/{id}", id: "reportCall", by: "runner", summary: "Report what became of a call",
	}, func(r *request[runner.Report]) (none, error) {
		return none{}, a.Gate.Report(r.Context(), r.caller, r.PathValue("backend"), r.PathValue("id"), &r.body)
	})
}
