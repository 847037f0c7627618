package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
)

const maxWait = time.Minute

type proposal struct {
	Tool      string     `json:"tool"`
	Arguments exactValue `json:"arguments,omitempty" doc:"An object, or a string that holds one."`
	RepeatOf  string     `json:"repeat_of,omitempty" doc:"The earlier action that this one repeats on purpose."`
}

// An Answer is what a person says to an action that they were shown.
type Answer struct {
	Hash    string `json:"hash" doc:"That of the action that was shown."`
	Comment string `json:"comment,omitempty" doc:"That of a rejection is told to the user and the agent."`
}

type correction struct {
	Answer
	Arguments exactValue `json:"arguments" doc:"All the arguments, as the agent should have given them."`
}

type finding struct {
	Outcome action.Status `json:"outcome" doc:"succeeded or failed"`
	Note    string        `json:"note" doc:"How it was found out."`
}

func (a *API) actionRoutes() {
	route(a, operation{
		pattern: "POST /v1/actions", id: "propose", by: "agent", summary: "Propose a tool call",
		params: []*huma.Param{param("header", "Idempotency-Key", "A known key returns its action.")},
	}, func(r *request[proposal]) (*gate.View, error) {
		return a.Gate.Propose(r.Context(), r.caller, gate.Proposal{
			Tool: r.body.Tool, Arguments: r.body.Arguments.value, RepeatOf: r.body.RepeatOf,
			IdempotencyKey: r.Header.Get("Idempotency-Key"),
		})
	})

	route(a, operation{
		pattern: "GET /v1/actions/{id}", id: "getAction", by: "the action's parties", summary: "Get an action, or wait for it",
		params: []*huma.Param{param("query", "wait", "How long to wait for it to be final or unknown; at most 60s.")},
	}, func(r *request[none]) (*gate.View, error) {
		wait, err := duration("wait", r.URL.Query().Get("wait"))
		if err != nil {
			return nil, err
		}
		return a.Gate.Wait(r.Context(), r.caller, r.PathValue("id"), min(wait, maxWait))
	})

	a.answerRoute("confirm", "user", "Consent to an action", a.Gate.Confirm)
	a.answerRoute("decline", "user", "Refuse an action", a.Gate.Decline)
	a.answerRoute("approve", "staff", "Approve an action", a.Gate.Approve)
	a.answerRoute("reject", "staff", "Reject an action", a.Gate.Reject)

	route(a, operation{
		pattern: "POST /v1/actions/{id}/cancel", id: "cancel", by: "user", summary: "Take back an action that has not run",
	}, func(r *request[none]) (*gate.View, error) {
		return a.Gate.Cancel(r.Context(), r.caller, r.PathValue("id"))
	})

	route(a, operation{
		pattern: "POST /v1/actions/{id}/correct", id: "correct", by: "staff", summary: "Replace an action by a corrected one",
	}, func(r *request[correction]) (*gate.View, error) {
		return a.Gate.Correct(r.Context(), r.caller, r.body.on(r.PathValue("id")), r.body.Arguments.value)
	})

	route(a, operation{
		pattern: "POST /v1/actions/{id}/resolve", id: "resolve", by: "staff", summary: "End an action whose outcome is unknown",
	}, func(r *request[finding]) (*gate.View, error) {
		return a.Gate.Resolve(r.Context(), r.caller, r.PathValue("id"), r.body.Outcome, r.body.Note)
	})
}

func (ans Answer) on(id string) gate.Answer {
	return gate.Answer{Action: id, Hash: ans.Hash, Comment: ans.Comment}
}

func (a *API) answerRoute(verb, by, summary string, give func(context.Context, *auth.Caller, gate.Answer) (*gate.View, error)) {
	route(a, operation{pattern: "POST /v1/actions/{id}/" + verb, id: verb, by: by, summary: summary},
		func(r *request[Answer]) (*gate.View, error) {
			return give(r.Context(), r.caller, r.body.on(r.PathValue("id")))
		})
}
