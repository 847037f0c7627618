package cli

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/app"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/oidc"
)

type configFlag struct {
	Config string `default:"aval.yaml" env:"AVAL_CONFIG" placeholder:"PATH" help:"The catalogue, or its folder (default: ${default})."`
}

type serveCommand struct {
	configFlag
	dataFlags
	Listen    string `default:"127.0.0.1:8080" env:"AVAL_LISTEN" placeholder:"ADDR" help:"Where to listen (default: ${default})."`
	PublicURL string `env:"AVAL_PUBLIC_URL" placeholder:"URL" help:"Where people reach Aval, for links. Default: the listening address."`
	NoWatch   bool   `env:"AVAL_NO_WATCH" help:"Reload the catalogue only on SIGHUP, not when its files change."`
	logFlags

	TLSCert        string         `env:"AVAL_TLS_CERT" and:"tls" placeholder:"FILE" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey         string         `env:"AVAL_TLS_KEY" and:"tls" placeholder:"FILE" help:"Its private key."`
	TrustedProxy   []netip.Prefix `env:"AVAL_TRUSTED_PROXY" placeholder:"CIDR" help:"Believe X-Forwarded-For from these networks."`
	MetricsListen  string         `env:"AVAL_METRICS_LISTEN" placeholder:"ADDR" help:"Serve Prometheus metrics at /metrics there."`
	TraceCollector string         `env:"AVAL_TRACE_COLLECTOR" placeholder:"URL" help:"Send traces to this OTLP/HTTP collector."`

	Checkpoints string `env:"AVAL_CHECKPOINTS" placeholder:"PATH" help:"A folder or file, best on another machine, that gets each checkpoint of the log."`

	OIDC oidcFlags `embed:"" prefix:"oidc-" envprefix:"AVAL_OIDC_" group:"Login through OpenID Connect"`
}

func (c *serveCommand) Run(ctx context.Context, term *terminal) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(160) // with a heap this small, the default collects dozens of times a second
	}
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
	var metrics net.Listener
	if c.MetricsListen != "" {
		if metrics, err = net.Listen("tcp", c.MetricsListen); err != nil {
			return err
		}
		defer metrics.Close()
	}
	log := c.logger(term.err)
	server, err := app.New(ctx, app.Config{
		Catalog: func() (*catalog.Catalog, error) { return catalog.Load(c.Config, term.env) },
		Env:     term.env, Store: c.options(), Listener: listener, PublicURL: c.PublicURL, Log: log,
		TLSCert: c.TLSCert, TLSKey: c.TLSKey, TrustedProxies: c.TrustedProxy, MetricsListener: metrics, TraceCollector: c.TraceCollector,
		Watch: watch, Reload: hangUp, Checkpoints: c.Checkpoints,
		OIDC: oidc.Config(c.OIDC),
	})
	if err != nil {
		return err
	}
	if metrics != nil {
		log.Info("metrics", "at", "http://"+metrics.Addr().String()+"/metrics")
	}
	log.Info("serving", "address", server.Address, "tools", len(server.Gate.Catalog().Tools))
	announceConsole(server, log)
	return server.Serve(ctx)
}

// announceConsole says where staff log in or, while nobody can administer Aval, how to become the first who does.
func announceConsole(server *app.Server, log *slog.Logger) {
	log.Info("console", "at", server.Gate.PublicURL()+"/console/")
	if server.OIDC != nil && len(server.OIDC.Administrators) > 0 {
		return
	}
	if link, err := account.FirstLink(server.Store); err != nil {
		log.Warn("could not make a link for the first administrator", "error", err)
	} else if link != "" {
		log.Info("to become the first administrator, open this link within an hour", "link", account.LinkURL(server.URL, link))
	}
}
