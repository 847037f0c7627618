// Package api is the HTTP door. It turns requests into calls of the gate, and decides nothing.
package api

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// An API serves /v1, and the documents that describe it.
type API struct {
	Gate  *gate.Gate
	Store *store.Store
	Log   *slog.Logger

	mux        *http.ServeMux
	operations []operation
}

// Register adds the API's routes to mux.
func (a *API) Register(mux *http.ServeMux) {
	a.mux = mux
	a.conversationRoutes()
	a.toolRoutes()
	a.actionRoutes()
	a.eventRoutes()
	a.stopRoutes()
	a.runnerRoutes()
	a.sheetRoutes()
	a.letterRoutes()
	a.auditRoutes()
	a.staffRoutes()
	a.userRoutes()

	mux.HandleFunc("/v1/", a.noRoute)
	mux.HandleFunc("GET /openapi.json", a.serveOpenAPI())
	mux.HandleFunc("GET /.well-known/jwks.json", func(w http.ResponseWriter, _ *http.Request) {
		door.WriteJSON(w, grant.KeySet(a.Store.Keys.GrantKeys()))
	})
}

// A request is one whose caller is known and whose body has been read.
type request[Body any] struct {
	*http.Request
	caller *auth.Caller
	body   Body
}

// none is the body of a request or reply that has no body.
type none struct{}

// route serves an operation, and describes it by the types of its handler.
func route[In, Out any](a *API, op operation, handle func(r *request[In]) (Out, error)) {
	op.in, op.out = bodyType[In](), bodyType[Out]()
	a.operations = append(a.operations, op)
	serve := func(w http.ResponseWriter, r *request[In]) (err error) {
		if r.caller, err = door.Caller(r.Request, a.Store); err != nil {
			return err
		}
		if op.in != nil {
			if err := readBody(w, r.Request, &r.body); err != nil {
				return err
			}
		}
		out, err := handle(r)
		if err != nil {
			return err
		}
		if op.out == nil {
			w.WriteHeader(http.StatusNoContent)
			return nil
		}
		reply, err := json.Marshal(out, lenientText)
		if err != nil {
			return errUnwritable
		}
		door.WriteJSON(w, reply)
		return nil
	}
	a.mux.HandleFunc(op.pattern, func(w http.ResponseWriter, r *http.Request) {
		if err := serve(w, &request[In]{Request: r}); err != nil {
			door.Explain(r, a.Log, err).Write(w)
		}
	})
}

var (
	lenientText   = jsontext.AllowInvalidUTF8(true)
	errUnwritable = errors.New("the reply cannot be written as JSON")
)

// noRoute answers as the mux would, but with a problem document.
func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	p := door.Problem{Status: http.StatusNotFound, Code: "no_route", Detail: "there is no such route: see /openapi.json"}
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != r.Pattern {
			w.Header().Add("Allow", method)
			p.Status, p.Detail = http.StatusMethodNotAllowed, "this route takes another method"
		}
	}
	p.Write(w)
}
