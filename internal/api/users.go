package api

import (
	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/store"
)

type newUser struct {
	Name string `json:"name" doc:"What they log in with."`
	account.Rights
}

type invitation struct {
	ID   string `json:"id"`
	Link string `json:"link,omitempty" doc:"Where they choose a password. It works once, for 48 hours."`
}

type userList struct {
	Users []*store.Principal `json:"users"`
}

func (a *API) userRoutes() {
	const by = "administrator"
	invite := func(id, link string, err error) (invitation, error) {
		if link != "" {
			link = account.LinkURL(a.Gate.PublicURL(), link)
		}
		return invitation{id, link}, err
	}

	route(a, operation{pattern: "GET /v1/users", id: "listUsers", by: by, summary: "List the people who log in to the console"},
		func(r *request[none]) (userList, error) {
			people, err := account.List(r.Context(), a.Store, r.caller)
			return userList{people}, err
		})

	route(a, operation{pattern: "POST /v1/users", id: "addUser", by: by, summary: "Add a person"},
		func(r *request[newUser]) (invitation, error) {
			p, link, err := account.Add(r.Context(), a.Store, r.caller, r.body.Name, r.body.Rights)
			if err != nil {
				return invitation{}, err
			}
			return invite(p.ID, link, nil)
		})

	route(a, operation{pattern: "PUT /v1/users/{id}/rights", id: "setUserRights", by: by, summary: "Replace a person's rights"},
		func(r *request[account.Rights]) (*store.Principal, error) {
			return account.SetRights(r.Context(), a.Store, r.caller, r.PathValue("id"), r.body)
		})

	route(a, operation{pattern: "POST /v1/users/{id}/reset", id: "resetUser", by: by, summary: "End a person's password and sessions"},
		func(r *request[none]) (invitation, error) {
			link, err := account.Reset(r.Context(), a.Store, r.caller, r.PathValue("id"))
			return invite(r.PathValue("id"), link, err)
		})

	route(a, operation{pattern: "DELETE /v1/users/{id}", id: "removeUser", by: by, summary: "Remove a person at once"},
		func(r *request[none]) (none, error) {
			return none{}, account.Remove(r.Context(), a.Store, r.caller, r.PathValue("id"))
		})
}
