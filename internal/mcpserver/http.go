package mcpserver

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// Register serves streamable HTTP at /mcp.
func (s *Server) Register(mux *http.ServeMux) {
	mux.HandleFunc("/mcp", s.serveHTTP)
	if s.OIDC != nil {
		mux.HandleFunc("GET "+metadataPath+"/mcp", s.serveMetadata)
	}
}

// authenticate is the one place where a request gets its caller.
func (s *Server) authenticate(r *http.Request) (*auth.Caller, error) {
	caller, err := s.callerOf(r)
	if err == nil && caller.Party != auth.Agent {
		return nil, gate.ErrForbidden
	}
	return caller, err
}

var (
	errOrigin = &door.Problem{Status: http.StatusForbidden, Code: "origin", Detail: "pages of other sites may not call /mcp"}
	errMethod = &door.Problem{
		Status: http.StatusMethodNotAllowed, Code: "no_route",
		Detail: "/mcp takes POST; it has no stream of its own, and no session to end",
	}
)

// admit returns the caller and the body of a request that may be read.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) (*auth.Caller, []byte, error) {
	if origin := r.Header.Get("Origin"); origin != "" && !s.isOwn(origin) {
		return nil, nil, errOrigin
	}
	caller, err := s.authenticate(r)
	if s.OIDC != nil && errors.Is(err, auth.ErrCredential) {
		s.challenge(w, r)
	}
	if err != nil {
		return nil, nil, err
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return nil, nil, errMethod
	}
	body, err := door.Body(w, r)
	return caller, body, err
}

// isOwn does not go by the Host header, which a site that rebinds its name to this machine would make agree.
func (s *Server) isOwn(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return strings.HasPrefix(s.PublicURL+"/", origin+"/") && u.Host != "" || u.Hostname() == "localhost" || address.IsLoopback()
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	caller, body, err := s.admit(w, r)
	if err != nil {
		door.Explain(r, s.Log, err).Write(w)
		return
	}
	out := &reply{w: w}
	c := &Client{Caller: caller, Revision: r.Header.Get(mcpwire.HeaderRevision), Session: r.Header.Get(mcpwire.HeaderSession)}
	c.Asks = asksOfSession(c.Session)
	if strings.Contains(strings.Join(r.Header["Accept"], ","), "text/event-stream") {
		c.Send = out.send
	}
	m, failure := Read(body)
	if failure == nil {
		failure = s.checkHeaders(r.Header, c, m)
	}
	if failure != nil {
		out.end(http.StatusBadRequest, failure.Response(m.ID))
		return
	}
	result, failure := s.Handle(r.Context(), c, m)
	switch isRequest := m.ID != nil && m.Method != ""; {
	case failure != nil && !isRequest:
		out.end(http.StatusBadRequest, failure.Response(nil))
	case failure != nil:
		out.end(statusOf(c, failure), failure.Response(m.ID))
	case result != nil:
		if m.Method == "initialize" {
			w.Header().Set(mcpwire.HeaderSession, newSession(c.Asks))
		}
		out.end(http.StatusOK, mcpwire.Response(m.ID, result))
	case isRequest: // it was cancelled, so its stream ends with no response
		out.send(nil)
		out.end(http.StatusOK, nil)
	default:
		out.end(http.StatusAccepted, nil)
	}
}

// A session's id is all that there is of it: what the client can ask, and a random part. It grants nothing.
func newSession(asks Elicitation) string {
	letters := map[Elicitation]string{{}: "n", {Form: true}: "f", {URL: true}: "u", {true, true}: "b"}
	return letters[asks] + "-" + rand.Text()
}

func asksOfSession(id string) Elicitation {
	letter, _, _ := strings.Cut(id, "-")
	return Elicitation{Form: letter == "f" || letter == "b", URL: letter == "u" || letter == "b"}
}

// checkHeaders refuses a request whose headers, which a proxy may have gone by, say something other than its body.
func (s *Server) checkHeaders(h http.Header, c *Client, m mcpwire.Message) *mcpwire.Error {
	mismatch := func(header string) *mcpwire.Error {
		return &mcpwire.Error{Code: mcpwire.HeaderMismatch, Message: "the header " + header + " does not agree with the body"}
	}
	inBody := mcpwire.At[string](m.Params, "_meta", mcpwire.MetaRevision)
	switch {
	case inBody != "" && inBody != c.Revision:
		return mismatch(mcpwire.HeaderRevision)
	case c.Revision == "" || slices.Contains(mcpwire.WithHandshake, c.Revision):
		return nil
	case !c.stateless():
		return unsupported(c.Revision)
	case m.ID == nil || m.Method == "":
		return nil
	case len(h[mcpwire.HeaderMethod]) != 1 || h[mcpwire.HeaderMethod][0] != m.Method:
		return mismatch(mcpwire.HeaderMethod)
	case m.Method != "tools/call":
		return nil
	}
	name := mcpwire.At[string](m.Params, "name")
	if said, ok := mcpwire.DecodeHeader(h[mcpwire.HeaderName]); !ok || said != name {
		return mismatch(mcpwire.HeaderName)
	}
	for _, mirror := range s.currentShelf().mirrors[name] {
		want, wanted := mirror.Text(asObject(m.Params["arguments"]))
		if said, ok := mcpwire.DecodeHeader(h[mirror.Header]); said != want || ok != wanted {
			return mismatch(mirror.Header)
		}
	}
	return nil
}

// statusOf gives an error its HTTP status. Before the stateless revision, a 404 meant that the session was lost.
func statusOf(c *Client, failure *mcpwire.Error) int {
	switch {
	case !c.stateless(), failure.Code == mcpwire.InternalError:
		return http.StatusOK
	case failure.Code == mcpwire.MethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}
