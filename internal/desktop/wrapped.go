package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/app"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/keyring"
)

// lookEvery is how often the server's tools are compared with the catalogue's.
const lookEvery = 2 * time.Second

// Wrapped is an MCP server that came with no catalogue. Aval writes one, which is then the person's. The command line
// and the environment can hold credentials, and so are never written: they are put in as the catalogue is loaded.
type Wrapped struct {
	Folder string // of the catalogue

	name    string // of the backend
	command []string
	dir     string
	env     map[string]string

	variables catalog.Env
	log       *slog.Logger
	described map[string]*backend.Definition // the listing that was last written down
	files     int                            // how many files of tools there were then

	mu       sync.Mutex
	config   *catalog.Backend
	server   backend.Publisher
	borrowed bool // the gate has the server, and closes it
}

// Wrap describes the server that command starts, as if the client had started it. With no name, each command line has
// a catalogue of its own.
func Wrap(name string, command []string) (w *Wrapped, err error) {
	w = &Wrapped{name: nameOf(cmp.Or(name, labelOf(command))), command: command, env: map[string]string{}}
	for _, pair := range os.Environ() {
		if key, value, _ := strings.Cut(pair, "="); key != "" && !strings.HasPrefix(key, "AVAL_") {
			w.env[key] = value
		}
	}
	if w.dir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if name == "" {
		w.Folder, err = Folder(w.name, command...)
	} else if name != w.name {
		err = errors.New("--name must be up to 40 letters, digits, _ and single hyphens, and start with a letter")
	} else {
		w.Folder, err = Folder(name)
	}
	return w, err
}

var launchers = []string{"npx", "bunx", "pnpx", "uvx", "node", "python", "python3"}

// labelOf names a server by its program, or by what a launcher launches. Any other argument could be a secret.
func labelOf(command []string) string {
	label := command[0]
	if rest := slices.DeleteFunc(slices.Clone(command[1:]), func(word string) bool {
		return word == "-y" || word == "--yes" || word == "-m"
	}); slices.Contains(launchers, filepath.Base(label)) && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") && !strings.Contains(rest[0], "://") {
		label = rest[0]
	}
	label, _, _ = strings.Cut(filepath.Base(label), "@")
	return strings.TrimSuffix(label, filepath.Ext(label))
}

// tenant tells this server from one of the same name in another folder or on another account, so that a call to one
// is never taken for a repeat of a call to the other.
func (w *Wrapped) tenant(keys *keyring.Ring) string {
	return "local-" + keys.Digest("wrapped", fmt.Sprintf("%q %q %q", w.command, w.dir, w.env))[:16]
}

// start starts the server, writes down its tools, and makes config serve them.
func (w *Wrapped) start(ctx context.Context, config *app.Config) error {
	w.variables, w.log = config.Env, config.Log
	config.Catalog, config.Watch, config.Connected, config.PageNote = w.load, w.Folder, w.connect, w.note
	settings := catalog.NewMCPBackend(w.name, catalog.MCPBackend{MaxReply: maxReplyMiB << 20})
	settings.Timeout = timeoutMinutes * time.Minute
	w.complete(settings)
	if cat, err := w.load(); err == nil && cat.Backends[w.name] != nil {
		settings = cat.Backends[w.name]
	}
	w.config, w.server = settings, mcpcall.New(settings, mcpcall.Options{Log: w.log})
	if err := w.describe(ctx); err != nil {
		return err
	}
	w.log.Info("a tool asks for confirmation until you class it", "like", w.classCommand())
	return nil
}

func (w *Wrapped) load() (*catalog.Catalog, error) {
	cat, err := catalog.Load(w.Folder, func(name string) (string, bool) {
		if name == commandVariable {
			return w.command[0], true
		}
		return w.variables(name)
	})
	if err == nil && cat.Backends[w.name] != nil && cat.Backends[w.name].MCP != nil {
		w.complete(cat.Backends[w.name])
	}
	return cat, err
}

func (w *Wrapped) complete(b *catalog.Backend) {
	env := maps.Clone(w.env)
	maps.Copy(env, b.MCP.Env)
	b.MCP.Command, b.MCP.Dir, b.MCP.Env = w.command, w.dir, env
}

// connect gives the gate the server that was started for its list of tools, so that it is started once.
func (w *Wrapped) connect(config *catalog.Backend) backend.Backend {
	if config.Name != w.name || config.MCP == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.borrowed || !reflect.DeepEqual(config, w.config) {
		if !w.borrowed {
			w.server.Close()
		}
		w.config, w.server = config, mcpcall.New(config, mcpcall.Options{Log: w.log})
	}
	w.borrowed = true
	return w.server
}

func (w *Wrapped) current() backend.Publisher {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.server
}

func (w *Wrapped) close() {
	if server := w.current(); server != nil {
		server.Close()
	}
}

// follow writes down the tools that the server gains, until ctx ends.
func (w *Wrapped) follow(ctx context.Context) {
	for told := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		if err := w.describe(ctx); err != nil && ctx.Err() == nil && err.Error() != told {
			w.log.Warn("new tools cannot be added to the catalogue", "error", err)
			told = err.Error()
		}
	}
}

func (w *Wrapped) classCommand() string { return `aval class "` + w.Folder + `" read TOOL` }

func (w *Wrapped) note(locale string) string {
	return i18n.Say(locale, "desktop.page_note", "Folder", w.Folder, "Command", w.classCommand())
}
