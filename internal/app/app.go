// Package app wires a server together: the store, the gate and its backends, and the doors.
package app

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/console"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/evidence"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/oidc"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/telemetry"
)

// Config is all that a server needs.
type Config struct {
	Catalog   func() (*catalog.Catalog, error)
	Env       catalog.Env
	Store     store.Options
	Listener  net.Listener
	PublicURL string // the listener's address by default
	Log       *slog.Logger

	TLSCert, TLSKey string // PEM files
	TrustedProxies  []netip.Prefix
	MetricsListener net.Listener // nil for no metrics
	TraceCollector  string

	Watch  string           // the catalogue's path, if a change to its files is to reload it
	Reload <-chan os.Signal // each value reloads the catalogue
	OIDC   oidc.Config

	Checkpoints string // a file or folder that gets a copy of each checkpoint

	// These are for a server that shares its data with others that are not its like.
	Attends   func(*action.Action) bool              // see [gate.Options]
	Connected func(*catalog.Backend) backend.Backend // returns one that is connected already, or nil
	PageNote  func(locale string) string             // stands under the card on an action's page
}

// A Server is a whole gateway.
type Server struct {
	Address string // the listener's URL
	URL     string // where people reach it
	Store   *store.Store
	Gate    *gate.Gate
	Audit   *evidence.Log
	Console *console.Console
	OIDC    *oidc.Provider // nil if there is none
	Mux     *http.ServeMux // more routes can be added before Serve

	config    Config
	tls       *tls.Config
	telemetry telemetry.Telemetry
	copied    int64                   // the event whose checkpoint was last copied outside
	chores    []func(context.Context) // each runs until its context ends

	reloadRefused, catalogsDiffer atomic.Bool
}

// New loads the catalogue and opens the store. Call Serve, which closes it again.
func New(ctx context.Context, config Config) (*Server, error) {
	if err := config.OIDC.Check(); err != nil {
		return nil, err
	}
	cat, err := config.Catalog()
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, Mux: http.NewServeMux()}
	if err := s.findAddresses(); err != nil {
		return nil, err
	}
	if err := s.observe(ctx); err != nil {
		return nil, err
	}
	s.config.Store.Log, s.config.Store.Serving = config.Log, true
	if s.Store, err = store.Open(ctx, s.config.Store); err != nil {
		return nil, err
	}
	s.OIDC = oidc.New(config.OIDC, s.Store.Keys, s.Store.Now)
	s.Gate = gate.New(gate.Options{
		Store: s.Store, Connect: s.connect, Env: config.Env, PublicURL: s.URL, Log: config.Log, Telemetry: &s.telemetry,
		Attends: config.Attends,
	})
	if err := s.Gate.Load(ctx, cat); err != nil {
		return nil, errors.Join(err, s.Store.Close())
	}
	s.chores = append(s.chores, s.Gate.Run, s.Gate.KeepFigures, s.Gate.WatchServers, s.followCatalog, s.announce)
	s.addEvidence()
	s.addDoors()
	return s, nil
}

const (
	// requestGrace is how long shutdown lets reads and checks go on, before it ends them with the waits and streams.
	requestGrace = 2 * time.Second
	// drainPatience is how long shutdown waits for replies to be read, once every dispatched call has finished.
	drainPatience = 5 * time.Second
)

// Serve answers requests until ctx ends. It then takes no more, lets dispatched calls finish, and closes the store.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	context.AfterFunc(ctx, func() { time.AfterFunc(requestGrace, endRequests) })
	server := newHTTPServer(behindProxies(s.config.TrustedProxies, door.Referenced(door.AllowOrigins(s.origins, s.telemetry.Requests(s.Mux)))))
	server.BaseContext = func(net.Listener) context.Context { return requests }
	server.ErrorLog = slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn)
	var running sync.WaitGroup
	for _, chore := range s.chores {
		running.Go(func() { chore(ctx) })
	}
	running.Go(func() {
		<-ctx.Done()
		drained, giveUp := context.WithCancel(context.Background())
		running.Go(func() { _ = server.Shutdown(drained); _ = server.Close() })
		s.Gate.Close()
		time.AfterFunc(drainPatience, giveUp)
	})
	defer s.telemetry.Close()
	var err error
	if server.TLSConfig = s.tls; s.tls != nil {
		err = server.ServeTLS(s.config.Listener, "", "")
	} else {
		err = server.Serve(s.config.Listener)
	}
	if errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	running.Wait()
	s.checkpointAtShutdown()
	return errors.Join(err, s.Store.Close())
}
