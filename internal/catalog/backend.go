package catalog

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Backend is a system that tools call. Exactly one of its kinds is set.
type Backend struct {
	Name     string
	Audience string // of its grants; the name by default
	Timeout  time.Duration
	HTTP     *HTTPBackend
	MCP      *MCPBackend
	Sheets   *SheetsBackend
	Mail     *MailBackend
	Runner   bool // functions in the team's own process

	kind string // its key in backendKinds
}

// An HTTPBackend is where to send HTTP calls, and with which credentials.
type HTTPBackend struct {
	URL      string
	Headers  map[string]string
	MaxReply int64 // bytes
}

const (
	defaultTimeout  = 10 * time.Second
	maxTimeout      = 2 * time.Minute
	defaultMaxReply = 4 << 20
	maxMaxReply     = 256 << 20
)

// A backendKind is one way to reach a system.
type backendKind struct {
	read     func(b *Backend, n *yamlfile.Node) // reads the backend's settings
	callKeys []string                           // the keys of a call that belong to this kind
	readCall func(d *draft, f yamlfile.Fields)  // reads them into d.Call
}

var backendKinds = map[string]backendKind{
	"http":    {readHTTPBackend, httpCallKeys, (*draft).readHTTPCall},
	"mcp":     {readMCPBackend, mcpCallKeys, (*draft).readMCPCall},
	"sources": {readSheetsBackend, []string{"do", "unvalidated"}, (*draft).readSheetsCall},
	"runner":  {readRunnerBackend, []string{"tool", "arguments"}, (*draft).readNamedCall},
	"mail":    {readMailBackend, nil, (*draft).readMailCall},
}

func (l *loader) readBackends(key string) {
	kinds := sortedKeys(backendKinds)
	for name, n := range l.definitions(key, "backend") {
		b := &Backend{Name: name, Audience: name, Timeout: defaultTimeout}
		l.Backends[name] = b
		checkName(n.Key(), name)
		hint := "put its settings under one of: " + strings.Join(kinds, ", ")
		if n.At("url") != nil {
			n.Key().Errorf("its kind is missing").Hintf("%s", hint)
			continue
		}
		f := n.Fields(kinds...)
		for _, kind := range kinds {
			if b.kind != "" {
				f.Refuse("cannot be used beside `"+b.kind+"`", kind)
			} else if settings := f.Get(kind); settings != nil {
				b.kind = kind
				backendKinds[kind].read(b, settings)
			}
		}
		if b.MCP != nil {
			l.placeServer(b.MCP)
		}
		if b.Sheets != nil {
			l.placeSheets(b.Sheets, n)
		}
		if b.kind == "" && n.IsMap() {
			n.Key().Errorf("its kind is missing").Hintf("%s", hint)
		}
	}
}

// readCommon reads the settings that every kind of backend has.
func (b *Backend) readCommon(f yamlfile.Fields) {
	b.Audience = cmp.Or(f.Get("audience").Text(), b.Audience)
	b.Timeout = cmp.Or(f.Get("timeout").Duration(), b.Timeout)
	if b.Timeout > maxTimeout {
		f.Get("timeout").Errorf("`timeout` must be at most 2m")
	}
}

func readHTTPBackend(b *Backend, n *yamlfile.Node) {
	f := n.Fields("url", "timeout", "headers", "max_reply", "audience")
	b.readCommon(f)
	b.HTTP = &HTTPBackend{
		URL:      readBaseURL(f.Need("url", "write the address that the tools' paths are added to")),
		Headers:  readHeaders(f.Get("headers")),
		MaxReply: cmp.Or(f.Get("max_reply").Size(maxMaxReply), defaultMaxReply),
	}
}

// readHeaders quotes no value in a problem, since any of them may come from a variable.
func readHeaders(n *yamlfile.Node) map[string]string {
	values := map[string]string{}
	for name, n := range headers(n) {
		value := strings.TrimSpace(n.Text())
		if !httpguts.ValidHeaderFieldValue(value) {
			n.Errorf("the header %s holds a line break or a control character", name)
		}
		values[name] = value
	}
	return values
}

func readBaseURL(n *yamlfile.Node) string {
	text := strings.TrimSpace(n.Text())
	switch u, err := url.Parse(text); {
	case text == "":
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		n.Errorf("`url` must be an http or https address").Hintf("write it like https://booking.example/api")
	case strings.Contains(text, "#"):
		n.Errorf("`url` cannot hold a #").Hintf("write it as %%23")
	}
	return text
}

var ownHeaders = []string{
	"connection", "content-length", "host", "idempotency-key", "keep-alive", "te", "trailer",
	"transfer-encoding", "upgrade", "accept-encoding", "content-encoding", "expect",
}

// IsOwnHeader reports whether a header is for Aval to set, and so not for a catalogue.
func IsOwnHeader(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(ownHeaders, name) || strings.HasPrefix(name, "aval-")
}

// headers yields the entries of a map of headers that a catalogue may set.
func headers(n *yamlfile.Node) iter.Seq2[string, *yamlfile.Node] {
	return func(yield func(string, *yamlfile.Node) bool) {
		seen := map[string]bool{}
		for name, value := range n.Pairs() {
			switch lower := strings.ToLower(name); {
			case !httpguts.ValidHeaderFieldName(name):
				value.Key().Errorf("%q cannot be a header's name", name)
			case IsOwnHeader(name):
				value.Key().Errorf("the header %s is for Aval to set", name).Hintf("remove it")
			case seen[lower]:
				value.Key().Errorf("the header %s is set twice", name).Hintf("case does not matter in a header's name")
			default:
				seen[lower] = true
				if !yield(name, value) {
					return
				}
			}
		}
	}
}
