// Package demo runs the whole product on a fictitious example, with nothing to set up and nothing left behind.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/aval-gateway/aval/internal/app"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/llm"
	"github.com/aval-gateway/aval/internal/store"
)

// Options say what to show, and where.
type Options struct {
	Example  string
	Listener net.Listener
	Model    *llm.Model // drives the chat on the page; nil for none
	Out      io.Writer
	Log      *slog.Logger
}

// An example is a catalogue, the systems behind it, and a story.
type example struct {
	files  fs.FS
	groups []string // of whoever opens the console
	// prepare starts the systems behind the catalogue, sets its variables, and returns the story to play.
	prepare func(ctx context.Context, d *demo) (story func(), err error)
}

var examples = map[string]example{
	"clinic":   clinicExample,
	"townhall": townhallExample,
}

// A demo is one run.
type demo struct {
	Options
	url         string
	dir         string
	variables   map[string]string
	server      *app.Server
	appKey      string
	consoleLink string // a path
	staffKey    string
	addPages    func(*http.ServeMux) // nil if the example has none
	failure     error                // the first step of the story that did not go as told
}

var errNotLoopback = errors.New("the demo signs in whoever opens it, so it listens only on loopback\n" +
	"  hint: use --listen 127.0.0.1:8080, and from another machine a tunnel: ssh -L 8080:127.0.0.1:8080 HOST")

// Run plays an example's story, then serves until ctx ends.
func Run(ctx context.Context, opts Options) error {
	if address, ok := opts.Listener.Addr().(*net.TCPAddr); !ok || !address.IP.IsLoopback() {
		return errNotLoopback
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	dir, err := os.MkdirTemp("", "aval-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	d := &demo{Options: opts, url: "http://" + opts.Listener.Addr().String(), dir: dir, variables: map[string]string{}}
	ex := examples[opts.Example]
	story, err := ex.prepare(ctx, d)
	if err != nil {
		return err
	}
	if err := d.open(ctx, ex.files); err != nil {
		return err
	}
	if d.addPages != nil {
		d.addPages(d.server.Mux)
	}
	d.openConsole(ctx, ex.groups...)
	served := make(chan error, 1)
	go func() { served <- d.server.Serve(ctx) }()

	d.appKey = d.newKey(ctx, store.Principal{Roles: []store.Role{store.App}})
	d.staffKey = d.newKey(ctx, store.Principal{
		Name: "Demo reception", Roles: []store.Role{store.Approver, store.Auditor}, Groups: []string{"reception"},
	})
	story()
	if d.failure != nil && ctx.Err() == nil {
		stop()
		return errors.Join(d.failure, <-served)
	}
	d.printf("\nThe staff's console, signed in: %s%s", d.url, d.consoleLink)
	d.printf("\nServing on %s until Ctrl-C, which deletes the demo's data.", d.url)
	return <-served
}

func (d *demo) open(ctx context.Context, files fs.FS) (err error) {
	config := filepath.Join(d.dir, "catalogue")
	if err := os.CopyFS(config, files); err != nil {
		return err
	}
	env := func(name string) (string, bool) {
		value, ok := d.variables[name]
		return value, ok
	}
	d.server, err = app.New(ctx, app.Config{
		Catalog: func() (*catalog.Catalog, error) { return catalog.Load(config, env) },
		Env:     env, Store: store.Options{Dir: d.dataDir()}, Listener: d.Listener, Log: d.Log,
	})
	return err
}

func (d *demo) dataDir() string { return filepath.Join(d.dir, "data") }

func (d *demo) newKey(ctx context.Context, p store.Principal) string {
	key, err := auth.CreateKey(ctx, d.server.Store, auth.AsOperator(), &p)
	d.check(err)
	return key
}

// check keeps the first error. Once there is one, the story prints and requests nothing more.
func (d *demo) check(err error) {
	if d.failure == nil {
		d.failure = err
	}
}

func (d *demo) printf(format string, args ...any) {
	if d.failure == nil {
		_, _ = fmt.Fprintf(d.Out, format+"\n", args...)
	}
}
