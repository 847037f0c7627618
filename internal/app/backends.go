package app

import (
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/kinds"
	"github.com/aval-gateway/aval/internal/catalog"
)

// connect returns the backend of the kind that the catalogue names.
func (s *Server) connect(config *catalog.Backend) backend.Backend {
	if s.config.Connected != nil {
		if b := s.config.Connected(config); b != nil {
			return b
		}
	}
	return kinds.Connect(config, kinds.Options{Store: s.Store, Log: s.config.Log, Grant: s.Gate.OwnGrants(config.Audience)})
}
