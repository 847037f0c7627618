package api

import (
	"cmp"
	"context"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/report"
)

type words struct {
	Text string `json:"text,omitempty" doc:"At most 4,000 characters. The user, the agent, the app and staff see them."`
}

func (a *API) staffRoutes() {
	tenant := param("query", "tenant", "Default: all that the caller serves.")
	route(a, operation{
		pattern: "GET /v1/inbox", id: "getInbox", by: "staff", summary: "List what waits for the caller",
		params: []*huma.Param{
			param("query", "queue", "approvals (the default), outbox, cases, drafts, unknown or held."), tenant,
			param("query", "tool", "Default: all."), param("query", "after", "The next of the page before."),
			param("query", "limit", "From 1 to 200; 25 by default."),
		},
	}, func(r *request[none]) (*gate.InboxPage, error) {
		q := r.URL.Query()
		limit, err := wholeNumber("limit", q.Get("limit"))
		if err != nil {
			return nil, err
		}
		return a.Gate.Inbox(r.Context(), r.caller, gate.InboxFilter{
			Queue: action.Queue(q.Get("queue")), Tool: q.Get("tool"), Tenant: q.Get("tenant"), After: q.Get("after"), Limit: limit,
		})
	})

	route(a, operation{
		pattern: "GET /v1/overview", id: "getOverview", by: "staff", summary: "Get figures on decisions and waiting times",
		params: []*huma.Param{param("query", "days", "From 1, for 24 hours by the hour, to 366; 7 by default."), tenant},
	}, func(r *request[none]) (*gate.Overview, error) {
		days, err := wholeNumber("days", r.URL.Query().Get("days"))
		if err != nil {
			return nil, err
		}
		return a.Gate.Overview(r.Context(), r.caller, gate.OverviewFilter{Days: days, Tenant: r.URL.Query().Get("tenant")})
	})

	route(a, operation{
		pattern: "GET /v1/catalogue", id: "getCatalogue", by: "staff", summary: "Get the catalogue in plain words",
		params: []*huma.Param{param("query", "locale", "en (the default), fr or pt.")},
	}, func(r *request[none]) (*report.Plain, error) {
		cat, err := a.Gate.CatalogFor(r.caller)
		if err != nil {
			return nil, err
		}
		return report.InPlainWords(cat, cmp.Or(r.URL.Query().Get("locale"), "en")), nil
	})

	a.answerRoute("ask", "staff", "Put the question in comment to the user and the agent", a.Gate.Ask)
	a.wordsRoute(gate.VerbReply, "user or agent", "Answer staff; this is never consent", a.Gate.Reply)
	a.wordsRoute(gate.VerbDispute, "user", "Object to an action, and so open a case", a.Gate.Dispute)
	a.plainRoute(gate.VerbClaim, "Claim a case", a.Gate.Claim)
	a.plainRoute(gate.VerbRelease, "Put a claimed case back in its queue", a.Gate.Release)
	a.wordsRoute(gate.VerbAnswer, "staff", "Write to the user in a case", a.Gate.AnswerCase)
	a.wordsRoute(gate.VerbClose, "staff", "Close a case, with or without a last answer", a.Gate.CloseCase)
	a.plainRoute(gate.VerbTakeOver, "Take an action or a case over, and pause the agent's writes", a.Gate.TakeOver)
	a.plainRoute(gate.VerbHandBack, "Let the agent write again", a.Gate.HandBack)
	a.answerRoute(string(gate.VerbMarkDone), "staff", "Record that a held action was done by hand", a.Gate.MarkDone)
	a.plainRoute(gate.VerbDismiss, "Take a draft out of the inbox", a.Gate.Dismiss)
}

func onAction(verb gate.Verb, by, summary string) operation {
	return operation{pattern: "POST /v1/actions/{id}/" + string(verb), id: string(verb), by: by, summary: summary}
}

func (a *API) plainRoute(verb gate.Verb, summary string, do func(context.Context, *auth.Caller, string) (*gate.View, error)) {
	route(a, onAction(verb, "staff", summary), func(r *request[none]) (*gate.View, error) {
		return do(r.Context(), r.caller, r.PathValue("id"))
	})
}

func (a *API) wordsRoute(
	verb gate.Verb, by, summary string, write func(ctx context.Context, c *auth.Caller, id, text string) (*gate.View, error),
) {
	route(a, onAction(verb, by, summary), func(r *request[words]) (*gate.View, error) {
		return write(r.Context(), r.caller, r.PathValue("id"), r.body.Text)
	})
}

// wholeNumber reads the value of a parameter. An absent one is zero.
func wholeNumber(field, text string) (int, error) {
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < 1) {
		return 0, &gate.InputError{Field: field, Must: "be a whole number, from 1"}
	}
	return n, nil
}
