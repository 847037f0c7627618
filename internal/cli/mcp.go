package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"os/user"
	"path/filepath"
	"syscall"

	"github.com/aval-gateway/aval/internal/app"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/desktop"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

type mcpCommand struct {
	Config  string   `placeholder:"PATH" help:"The catalogue, or its folder."`
	Command []string `arg:"" optional:"" help:"Or, after --, the command of an MCP server. Its tools ask for confirmation until you class them."`
	Name    string   `help:"Names that server's catalogue, which then outlasts a change of the command line."`

	Data     string `env:"AVAL_DATA" placeholder:"DIR" help:"The data directory. Default: one for this catalogue, among your settings."`
	Database string `env:"AVAL_DATABASE" placeholder:"URL" help:"A PostgreSQL URL. Default: SQLite, in the data directory."`
	Listen   string `default:"127.0.0.1:0" placeholder:"ADDR" help:"Where the page is served (default: a free port on loopback)."`

	User     string            `placeholder:"ID" help:"What rules see as user.id. Default: your login name."`
	Attr     map[string]string `help:"What rules see in user.attrs, as NAME=TEXT."`
	Tenant   string            `help:"What the rules of --config see as tenant."`
	Locale   string            `help:"Your language. Default: the catalogue's first."`
	Timezone string            `help:"Your time zone. Default: the catalogue's."`

	Page       bool `help:"Ask on a page in the browser, even if the client can show forms."`
	PlainLinks bool `help:"Give the browser the page's secret link on its command line, if it cannot read temporary files."`
	logFlags
}

// Validate is called by kong.
func (c *mcpCommand) Validate() error {
	switch {
	case (c.Config == "") == (len(c.Command) == 0):
		return errors.New("give either --config PATH, or -- and the command of an MCP server")
	case c.Config != "" && c.Name != "":
		return errors.New("--name goes with a command, not with --config")
	case c.Config == "" && c.Tenant != "":
		return errors.New("--tenant goes with --config")
	}
	return nil
}

func (c *mcpCommand) Run(ctx context.Context, term *terminal) error {
	// A client that has gone must not take a dispatched call with it.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // not Ignore, which servers would inherit

	listener, err := listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	session := desktop.Session{
		App: app.Config{
			Catalog: func() (*catalog.Catalog, error) { return catalog.Load(c.Config, term.env) },
			Env:     term.env, Listener: listener, Log: c.logger(term.err), Watch: c.Config,
		},
		PageOnly: c.Page, PlainLinks: c.PlainLinks,
	}
	if session.Opening, err = c.opening(); err != nil {
		return err
	}
	switch {
	case c.Config == "":
		if session.Wrapped, err = desktop.Wrap(c.Name, c.Command); err == nil {
			c.Data = cmp.Or(c.Data, filepath.Join(session.Wrapped.Folder, "data"))
		}
	case c.Data == "":
		c.Data, err = dataOf(c.Config)
	}
	if err != nil {
		return err
	}
	session.App.Store = store.Options{Dir: c.Data, Database: c.Database}
	return session.Serve(ctx, os.Stdin, term.out)
}

// dataOf does not go by the working directory, which a desktop client chooses as it likes.
func dataOf(config string) (string, error) {
	if info, err := os.Stat(config); err == nil && info.IsDir() {
		config = filepath.Join(config, "aval.yaml")
	}
	config, err := filepath.Abs(config)
	if err != nil {
		return "", err
	}
	folder, err := desktop.Folder(filepath.Base(filepath.Dir(config)), config)
	return filepath.Join(folder, "data"), err
}

func (c *mcpCommand) opening() (gate.Opening, error) {
	person := &gate.User{ID: c.User, Attrs: exact.Object{}}
	if person.ID == "" {
		account, err := user.Current()
		if err != nil {
			return gate.Opening{}, errors.New("your login name is not known\n  hint: give one with --user")
		}
		person.ID = account.Username
	}
	for name, text := range c.Attr {
		person.Attrs[name] = text
	}
	return gate.Opening{Tenant: cmp.Or(c.Tenant, gate.DefaultTenant), User: person, Locale: c.Locale, Timezone: c.Timezone}, nil
}
