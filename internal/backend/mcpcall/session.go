package mcpcall

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

type object = mcpwire.Object

// A session is one conversation with a server, which all of Aval's users share.
type session struct {
	link
	config   *catalog.Backend
	revision string // "" until it is settled
	lastID   atomic.Int64

	listing atomic.Pointer[listing]
	changes atomic.Int64 // how often the server has said that its tools changed
	lost    atomic.Bool

	inUse   sync.RWMutex // each call holds it, to read
	retired chan struct{}
	retire  func()
}

// A link carries a session's messages.
type link interface {
	// exchange sends a request and returns its response, or sends a notification.
	exchange(ctx context.Context, r *request) (mcpwire.Message, error)
	// respond answers a request of the server's.
	respond(ctx context.Context, response []byte)
	// listen hears, from now on, what the server says of its own accord.
	listen()
	// secrets are those that the server was given.
	secrets() backend.Secrets
	close()
}

// A request is a message on its way to the server.
type request struct {
	id      any // nil for a notification
	method  string
	params  object
	call    *backend.Call // of tools/call, in place of params
	mirrors []mcpwire.Mirror
	grant   string // the last that was minted for it
}

// What can become of a request, apart from a response. Any other error leaves open whether the server took it.
var (
	errNotSent    = errors.New("the request could not be sent")
	errForgotten  = errors.New("the server no longer knows this session")
	errBroken     = errors.New("the connection broke before the server answered")
	errTooLarge   = errors.New("the reply is larger than max_reply")
	errUnreadable = errors.New("the reply is not MCP")
)

func connect(ctx context.Context, config *catalog.Backend, opts Options) (*session, error) {
	s := &session{config: config, retired: make(chan struct{})}
	s.retire = sync.OnceFunc(func() { s.lost.Store(true); close(s.retired) })
	// A stateless server needs no session that could be lost. But a process has only one client anyway, and some
	// exit if their first message is not initialize.
	first, second, open := s.discover, s.initialize, openHTTP
	if config.MCP.Command != nil {
		first, second, open = s.initialize, s.discover, startProcess
	}
	if err := open(s, opts); err != nil {
		return nil, err
	}
	capabilities, err := first(ctx)
	if err != nil && ctx.Err() == nil && !errors.Is(err, errNotSent) && !s.lost.Load() {
		capabilities, err = second(ctx)
	}
	if err == nil {
		if mcpwire.At[bool](capabilities, "tools", "listChanged") {
			s.listen()
		}
		err = s.relist(ctx)
	}
	p, isProcess := s.link.(*process)
	if err != nil {
		if s.close(); isProcess {
			err = p.explain(err)
		}
		return nil, err
	}
	if isProcess {
		p.stderr.stop()
	}
	return s, nil
}

func (s *session) discover(ctx context.Context) (capabilities object, err error) {
	s.revision = mcpwire.Stateless
	result, err := s.ask(ctx, "server/discover", nil)
	if err == nil && !slices.Contains(mcpwire.At[[]any](result, "supportedVersions"), any(mcpwire.Stateless)) {
		err = errRevision
	}
	return mcpwire.At[object](result, "capabilities"), err
}

var errRevision = errors.New("the server speaks no revision of MCP that Aval knows")

// initialize declares no capability: what a server asked of the model or the user would pass no rule.
func (s *session) initialize(ctx context.Context) (capabilities object, err error) {
	s.revision = ""
	result, err := s.ask(ctx, "initialize", object{
		"protocolVersion": mcpwire.LastHandshake, "capabilities": object{}, "clientInfo": mcpwire.Identity,
	})
	if err != nil {
		return nil, err
	}
	revision := mcpwire.At[string](result, "protocolVersion")
	if !slices.Contains(mcpwire.WithHandshake, revision) {
		return nil, errRevision
	}
	s.revision = revision
	_, err = s.exchange(ctx, &request{method: "notifications/initialized"})
	return mcpwire.At[object](result, "capabilities"), err
}

// ask makes a request of Aval's own. Its error quotes nothing of the server's.
func (s *session) ask(ctx context.Context, method string, params object) (object, error) {
	response, err := s.exchange(ctx, &request{id: s.newID(), method: method, params: params})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", method, err)
	case response.Error != nil:
		return nil, fmt.Errorf("%s: the server answered with error %d", method, response.Error.Code)
	}
	return response.Result, nil
}

func (s *session) newID() any { return mcpwire.Int(s.lastID.Add(1)) }

var (
	statelessMeta = object{
		mcpwire.MetaRevision: mcpwire.Stateless, mcpwire.MetaCapabilities: object{}, mcpwire.MetaClient: mcpwire.Identity,
	}
	statelessMetaJSON = exact.Marshal(statelessMeta)
)

// encode writes r, with meta added to its _meta. It may change meta.
func (s *session) encode(r *request, meta object) []byte {
	if r.call != nil && r.call.Progress != nil {
		if meta == nil {
			meta = object{}
		}
		meta["progressToken"] = r.id
	}
	var metaJSON []byte
	if s.revision == mcpwire.Stateless {
		if metaJSON = statelessMetaJSON; meta != nil {
			maps.Copy(meta, statelessMeta)
		}
	}
	if meta != nil {
		metaJSON = exact.Marshal(meta)
	}
	var params []byte
	if r.call == nil {
		params = exact.Marshal(r.params)
	} else { // the arguments go as the very bytes that were hashed
		params = append(make([]byte, 0, len(r.call.Request.Body)+len(metaJSON)+128), `{"name":`...)
		params = append(exact.Append(params, r.call.Request.Path), `,"arguments":`...)
		params = append(append(params, r.call.Request.Body...), '}')
	}
	if metaJSON != nil {
		if params = params[:len(params)-1]; len(params) > 1 {
			params = append(params, ',')
		}
		params = append(append(append(params, `"_meta":`...), metaJSON...), '}')
	}
	return mcpwire.Request(r.id, r.method, params)
}

// hear deals with a request or a notification of the server's. r is the request that it may be about, or nil.
func (s *session) hear(ctx context.Context, m mcpwire.Message, r *request) {
	switch {
	case m.ID != nil && m.Method == "ping":
		s.respond(ctx, mcpwire.Response(m.ID, []byte("{}")))
	case m.ID != nil:
		s.respond(ctx, (&mcpwire.Error{Code: mcpwire.MethodNotFound, Message: "Aval only calls tools"}).Response(m.ID))
	case m.Method == "notifications/tools/list_changed":
		s.changes.Add(1)
	case m.Method == "notifications/progress" && r != nil && r.call != nil && r.call.Progress != nil:
		if done := mcpwire.At[exact.Number](m.Params, "progress"); done != "" && m.Params["progressToken"] == r.id {
			r.call.Progress(backend.Progress{Done: done, Total: mcpwire.At[exact.Number](m.Params, "total")})
		}
	}
}

// subscription asks a stateless server to say when its tools change.
func (s *session) subscription() *request {
	return &request{id: s.newID(), method: "subscriptions/listen", params: object{"notifications": object{"toolsListChanged": true}}}
}

// cancel tells the server that nobody waits for a read any more.
func (s *session) cancel(r *request) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = s.exchange(ctx, &request{method: "notifications/cancelled", params: object{"requestId": r.id}}) // a courtesy
}
