// Package desktop runs a whole gateway for one person and the one MCP client that started it. That client is trusted
// to show questions to the person. Nothing that it reads lets the model consent; but a model with a shell has all the
// powers of the person's account, and is not stopped here.
package desktop

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/app"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mcpserver"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	// A conversation lasts as long as its process may, and then as long as what waits in it can be taken up by the next.
	conversationLife = 365 * 24 * time.Hour
	afterlife        = 24 * time.Hour
)

// A Session is one run of `aval mcp`.
type Session struct {
	App     app.Config
	Wrapped *Wrapped // if not nil, it gives App its catalogue
	Opening gate.Opening

	PageOnly   bool // ask on the page, even if the client has forms
	PlainLinks bool // put a page's link on the browser's command line
}

// asApp is Aval in the part of a site's server, which opens the conversation and delivers links.
func asApp() *auth.Caller {
	return &auth.Caller{Party: auth.App, Principal: &store.Principal{Name: "aval mcp", Roles: []store.Role{store.App}}}
}

// Serve speaks MCP on in and out until in or ctx ends, and returns once dispatched calls have finished.
func (s Session) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	pages, err := newOpener(s.PlainLinks)
	if err != nil {
		return err
	}
	defer pages.close()
	if s.Wrapped != nil {
		defer s.Wrapped.close()
		if err := s.Wrapped.start(ctx, &s.App); err != nil {
			return err
		}
	}
	var server *app.Server
	var ticket *gate.Ticket
	// Another process on this data can have another server, or another account, behind the same tool's name.
	s.App.Attends = func(a *action.Action) bool {
		return a.Conversation == ticket.ID || a.Tenant == s.Opening.Tenant && a.Catalog == server.Gate.Catalog().Digest
	}
	if server, err = app.New(ctx, s.App); err != nil {
		return err
	}
	if s.Wrapped != nil {
		s.Opening.Tenant = s.Wrapped.tenant(server.Store.Keys)
	}
	s.Opening.TTL, s.Opening.TrustedClient = conversationLife, true
	if ticket, err = server.Gate.Open(ctx, asApp(), s.Opening); err != nil {
		server.Gate.Close()
		return errors.Join(err, server.Store.Close())
	}
	s.announce(server)

	// The gateway outlasts the session, whose last requests still need it.
	gateway, stopGateway := context.WithCancel(context.WithoutCancel(ctx))
	ctx, endSession := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { err = server.Serve(gateway); endSession() })
	if s.Wrapped != nil {
		running.Go(func() { s.Wrapped.follow(ctx) })
	}
	local := &mcpserver.Local{Token: ticket.AgentToken, PageOnly: s.PageOnly, OpenPage: pageOpener(server.Gate, pages, s.App.Log)}
	(&mcpserver.Server{Gate: server.Gate, Store: server.Store, PublicURL: server.URL, Log: s.App.Log}).ServeStdio(ctx, local, in, out)
	endSession()
	_, _ = server.Gate.Renew(gateway, asApp(), ticket.ID, afterlife) // or it is only kept for longer
	stopGateway()
	running.Wait()
	return err
}

func (s Session) announce(server *app.Server) {
	cat := server.Gate.Catalog()
	s.App.Log.Info("serving on standard input and output", "catalogue", s.App.Watch, "data", s.App.Store.Dir, "tools", len(cat.Tools))
	for _, tool := range cat.Tools {
		if slices.ContainsFunc(tool.Rules, func(r *catalog.Rule) bool { return r.Then == action.Approve || r.Then == action.Handoff }) {
			s.App.Log.Info("some rules need staff, who answer here with a key or a login; --listen fixes the address", "address", server.URL)
			return
		}
	}
}

func pageOpener(g *gate.Gate, pages opener, log *slog.Logger) func(context.Context, string) error {
	return func(ctx context.Context, id string) error {
		link, err := g.Link(ctx, asApp(), id)
		if err == nil {
			err = pages.open(link.URL)
		}
		if err != nil {
			log.Error("no browser could be opened to ask the person; set BROWSER", "action", id, "error", err)
		}
		return err
	}
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Folder returns the folder, among the person's settings, of the thing with this label and identity.
func Folder(label string, identity ...string) (string, error) {
	root, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding where to keep Aval's files: %w", err)
	}
	name := nameOf(label)
	if len(identity) > 0 {
		name += fmt.Sprintf("-%.5x", sha256.Sum256([]byte(strings.Join(identity, "\x00"))))
	}
	return filepath.Join(root, "aval", "mcp", name), nil
}

// nameOf makes a label fit to name a folder and a backend.
func nameOf(label string) string {
	name := strings.TrimLeft(notInName.ReplaceAllString(label, "-"), "-")
	if name == "" || name[0] <= '9' {
		name = "server-" + name
	}
	return strings.TrimRight(name[:min(len(name), 40)], "-")
}
