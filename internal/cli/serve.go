package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/aval-gateway/aval/internal/app"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/oidc"
)

type serveCommand struct {
	Config string `default:"aval.yaml" env:"AVAL_CONFIG" placeholder:"PATH" help:"The catalogue, or its folder (default: ${default})."`
	dataFlags
	Listen    string `default:"127.0.0.1:8080" env:"AVAL_LISTEN" placeholder:"ADDR" help:"Where to listen (default: ${default})."`
	PublicURL string `env:"AVAL_PUBLIC_URL" placeholder:"URL" help:"Where people reach Aval, for links. Default: the listening address."`
	NoWatch   bool   `env:"AVAL_NO_WATCH" help:"Reload the catalogue only on SIGHUP, not when its files change."`

	Checkpoints string `env:"AVAL_CHECKPOINTS" placeholder:"PATH" help:"A folder or file, best on another machine, that gets each checkpoint of the log."`

	OIDC oidcFlags `embed:"" prefix:"oidc-" envprefix:"AVAL_OIDC_" group:"Login through OpenID Connect"`
}

func (c *serveCommand) Run(ctx context.Context, term *terminal) error {
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, syscall.SIGHUP)
	defer signal.Stop(hangUp)
	watch := c.Config
	if c.NoWatch {
		watch = ""
	}
	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	log := slog.New(slog.NewTextHandler(term.err, nil))
	server, err := app.New(ctx, app.Config{
		Catalog: func() (*catalog.Catalog, error) { return catalog.Load(c.Config, os.LookupEnv) },
		Env:     os.LookupEnv, Store: c.options(), Listener: listener, PublicURL: c.PublicURL, Log: log,
		Watch: watch, Reload: hangUp, Checkpoints: c.Checkpoints,
		OIDC: oidc.Config(c.OIDC),
	})
	if err != nil {
		return err
	}
	log.Info("serving", "address", "http://"+listener.Addr().String(), "tools", len(server.Gate.Catalog().Tools))
	return server.Serve(ctx)
}
