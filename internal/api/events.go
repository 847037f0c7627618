package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
)

func (a *API) eventRoutes() {
	follow := operation{
		pattern: "GET /v1/events", id: "followEvents", by: "app, user", summary: "Follow actions as they change",
		params: []*huma.Param{param("header", "Last-Event-ID", "Where to resume. Without it: all that is open or recent.")},
		out:    reflect.TypeFor[gate.Update](),
		events: "Server-sent events: `action`, whose data this schema describes; `ready`, once the stream has caught up; " +
			"`end`, with a problem, when the credential expires or is revoked.",
	}
	a.operations = append(a.operations, follow)
	a.mux.Handle(follow.pattern, &door.Stream{
		Gate: a.Gate, Log: a.Log,
		Action: func(_ *auth.Caller, u *gate.Update) any { return u },
		Ready:  func(*auth.Caller) any { return none{} },
	})

	route(a, operation{
		pattern: "POST /v1/actions/{id}/link", id: "link", by: "app",
		summary: "Get a one-time link to an action's page, to deliver to its user",
	}, func(r *request[none]) (*gate.Link, error) {
		return a.Gate.Link(r.Context(), r.caller, r.PathValue("id"))
	})
}
