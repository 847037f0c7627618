package app

import (
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/backend/mailer"
	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
)

// connect returns the backend of the kind that the catalogue names.
func (s *Server) connect(config *catalog.Backend) backend.Backend {
	if config.Mail != nil {
		return mailer.New(config)
	}
	if config.MCP != nil {
		return mcpcall.New(config, mcpcall.Options{Log: s.config.Log, Grant: s.Gate.OwnGrants(config.Audience)})
	}
	return httpcall.New(config)
}
