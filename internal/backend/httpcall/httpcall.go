// Package httpcall calls backends over HTTP.
package httpcall

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/httponce"
	"github.com/aval-gateway/aval/internal/catalog"
)

type client struct {
	name     string
	timeout  time.Duration
	maxReply int64

	base    *url.URL // nil if the address is not one; then nothing is ever sent
	prefix  string   // the base's escaped path, with no final slash
	headers http.Header
	secrets backend.Secrets

	transport httponce.Transport
}

// New returns the backend that cfg.HTTP describes. It connects when it is first used.
func New(cfg *catalog.Backend) backend.Backend {
	c := &client{
		name:      cfg.Name,
		timeout:   cfg.Timeout,
		maxReply:  cfg.HTTP.MaxReply,
		transport: httponce.New(cfg.Timeout),
	}
	base, err := url.Parse(cfg.HTTP.URL)
	if err != nil {
		return c
	}
	c.base, c.prefix = base, strings.TrimRight(base.EscapedPath(), "/")
	c.headers = httponce.Headers(base, cfg.HTTP.Headers)
	c.secrets = backend.FindSecrets(base, c.headers)
	return c
}

func (c *client) Close() { c.transport.CloseIdleConnections() }

var errAddress = errors.New("the request's address cannot be sent as it is")

// address puts an escaped path and query behind the backend's base.
func (c *client) address(pathAndQuery string) (*url.URL, error) {
	if c.base == nil || !strings.HasPrefix(pathAndQuery, "/") {
		return nil, errAddress
	}
	uri := c.prefix + pathAndQuery
	u, err := url.ParseRequestURI(uri)
	// If it dislikes one character, net/url escapes the whole path afresh, and an argument's %2F becomes a slash.
	if err != nil || u.RequestURI() != uri {
		return nil, errAddress
	}
	u.Scheme, u.Host = c.base.Scheme, c.base.Host
	return u, nil
}
