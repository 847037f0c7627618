package golden

import (
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/backend/mailer"
	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
)

// unconnected returns a backend of the kind that the catalogue names, which has reached out to nothing.
func unconnected(config *catalog.Backend) backend.Backend {
	if config.Mail != nil {
		return mailer.New(config)
	}
	if config.MCP != nil {
		return mcpcall.New(config, mcpcall.Options{})
	}
	return httpcall.New(config)
}
