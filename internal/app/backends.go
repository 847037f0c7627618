package app

import (
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/backend/mailer"
	"github.com/aval-gateway/aval/internal/catalog"
)

// connect returns the backend of the kind that the catalogue names.
func (s *Server) connect(config *catalog.Backend) backend.Backend {
	if config.Mail != nil {
		return mailer.New(config)
	}
	return httpcall.New(config)
}
