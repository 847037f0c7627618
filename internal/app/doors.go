package app

import (
	"net/http"

	"github.com/aval-gateway/aval/internal/api"
	"github.com/aval-gateway/aval/internal/console"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/mcpserver"
	"github.com/aval-gateway/aval/internal/notify"
	"github.com/aval-gateway/aval/internal/widget"
)

func (s *Server) addDoors() {
	s.Mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		door.WriteJSON(w, []byte(`{"status":"ok"}`))
	})
	s.Mux.HandleFunc("GET /readyz", s.serveReady)
	(&mcpserver.Server{Gate: s.Gate, Store: s.Store, OIDC: s.OIDC, PublicURL: s.URL, Log: s.config.Log}).Register(s.Mux)
	(&widget.Widget{Gate: s.Gate, Store: s.Store, OIDC: s.OIDC, PublicURL: s.URL, Log: s.config.Log, Note: s.config.PageNote}).Register(s.Mux)
	s.Console = &console.Console{Gate: s.Gate, Store: s.Store, Evidence: s.Audit, OIDC: s.OIDC, Log: s.config.Log}
	s.Console.Register(s.Mux)
	s.chores = append(s.chores, (&notify.Notifier{Store: s.Store, Catalog: s.Gate.Catalog, PublicURL: s.URL, Log: s.config.Log}).Run)
	(&api.API{Gate: s.Gate, Store: s.Store, Log: s.config.Log}).Register(s.Mux)
}

func (s *Server) origins() []string { return s.Gate.Catalog().Origins }
