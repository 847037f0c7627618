package app

import (
	"net/http"

	"github.com/aval-gateway/aval/internal/api"
	"github.com/aval-gateway/aval/internal/door"
)

func (s *Server) addDoors() {
	s.Mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		door.WriteJSON(w, []byte(`{"status":"ok"}`))
	})
	s.Mux.HandleFunc("GET /readyz", s.serveReady)
	(&api.API{Gate: s.Gate, Store: s.Store, Log: s.config.Log}).Register(s.Mux)
}
