package api

import (
	"time"

	"github.com/aval-gateway/aval/internal/gate"
)

type opening struct {
	Tenant        string     `json:"tenant,omitempty" doc:"Default: default."`
	User          *gate.User `json:"user,omitempty" doc:"Leave it out for an anonymous visitor."`
	Locale        string     `json:"locale,omitempty" doc:"Default: the catalogue's first." example:"fr"`
	Timezone      string     `json:"timezone,omitempty" doc:"Default: the catalogue's." example:"Europe/Paris"`
	Untrusted     bool       `json:"untrusted,omitzero" doc:"The conversation starts with outside content."`
	TrustedClient bool       `json:"trusted_client,omitzero" doc:"The MCP client shows forms to the user, never to the model, so their answers count as consent."`
	Term
}

// A Term is how long a conversation's tokens work.
type Term struct {
	TTL string `json:"ttl,omitempty" doc:"How long the tokens work. Default: 24h." example:"2h"`
}

func (t Term) duration() (time.Duration, error) {
	ttl, err := duration("ttl", t.TTL)
	if err == nil && ttl == 0 && t.TTL != "" {
		err = &gate.InputError{Field: "ttl", Must: "be positive"}
	}
	return ttl, err
}

func (a *API) conversationRoutes() {
	route(a, operation{
		pattern: "POST /v1/conversations", id: "openConversation", by: "app", summary: "Open a conversation",
	}, func(r *request[opening]) (*gate.Ticket, error) {
		ttl, err := r.body.duration()
		if err != nil {
			return nil, err
		}
		return a.Gate.Open(r.Context(), r.caller, gate.Opening{
			Tenant: r.body.Tenant, User: r.body.User, Locale: r.body.Locale, Timezone: r.body.Timezone, TTL: ttl,
			Untrusted: r.body.Untrusted, TrustedClient: r.body.TrustedClient,
		})
	})

	route(a, operation{
		pattern: "POST /v1/conversations/{id}/renew", id: "renewConversation", by: "app",
		summary: "Replace a conversation's tokens, for a new term",
	}, func(r *request[Term]) (*gate.Ticket, error) {
		ttl, err := r.body.duration()
		if err != nil {
			return nil, err
		}
		return a.Gate.Renew(r.Context(), r.caller, r.PathValue("id"), ttl)
	})

	route(a, operation{
		pattern: "POST /v1/conversations/{id}/user", id: "nameUser", by: "app",
		summary: "Name the user of an anonymous conversation, or replace the same user's attributes",
	}, func(r *request[gate.User]) (none, error) {
		return none{}, a.Gate.NameUser(r.Context(), r.caller, r.PathValue("id"), r.body)
	})

	route(a, operation{
		pattern: "POST /v1/conversations/{id}/untrusted", id: "markUntrusted", by: "app",
		summary: "Say that the model has been given outside content: from now on every effect needs a person",
	}, func(r *request[none]) (none, error) {
		return none{}, a.Gate.MarkUntrusted(r.Context(), r.caller, r.PathValue("id"))
	})

	route(a, operation{
		pattern: "DELETE /v1/conversations/{id}", id: "revokeConversation", by: "app",
		summary: "Revoke a conversation, and cancel all that it has waiting",
	}, func(r *request[none]) (none, error) {
		return none{}, a.Gate.Revoke(r.Context(), r.caller, r.PathValue("id"))
	})
}
