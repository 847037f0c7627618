// Package kinds connects a backend of whichever kind the catalogue names.
package kinds

import (
	"log/slog"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httpcall"
	"github.com/aval-gateway/aval/internal/backend/mailer"
	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/backend/runner"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
)

// Options are what backends take from their surroundings. One that is only rehearsed needs none.
type Options struct {
	Store *store.Store
	Log   *slog.Logger
	Grant func(digest string) (string, error) // for the requests that Aval makes for itself
}

// Connect returns the backend. It makes no connection yet.
func Connect(config *catalog.Backend, opts Options) backend.Backend {
	switch {
	case config.Mail != nil:
		return mailer.New(config)
	case config.MCP != nil:
		return mcpcall.New(config, mcpcall.Options{Log: opts.Log, Grant: opts.Grant})
	case config.Runner:
		return runner.New(config, opts.Store)
	}
	return httpcall.New(config)
}
