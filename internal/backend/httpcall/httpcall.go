// Package httpcall calls backends over HTTP. It keeps the promise that one Send of an effect is at most one delivery,
// which takes care: left to itself, net/http sends some requests twice.
package httpcall

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
)

const (
	maxIdleConnections = 1024
	// An effect sent on a connection that the server is closing ends as unknown, so we close first. The least patient
	// of the common servers wait two seconds.
	maxIdleTime     = 1500 * time.Millisecond
	maxReplyHeaders = 256 << 10
	pingAfter       = 15 * time.Second
)

type client struct {
	name     string
	timeout  time.Duration
	maxReply int64

	base    *url.URL // nil if the address is not one; then nothing is ever sent
	prefix  string   // the base's escaped path, with no final slash
	headers http.Header
	secrets secrets

	transport *http.Transport
}

// New returns the backend that cfg.HTTP describes. It connects when it is first used.
func New(cfg *catalog.Backend) backend.Backend {
	c := &client{
		name:     cfg.Name,
		timeout:  cfg.Timeout,
		maxReply: cfg.HTTP.MaxReply,
		headers:  http.Header{"Accept": {"application/json"}, "User-Agent": {"aval"}},
		transport: &http.Transport{
			Proxy:                  refuseReplay,
			DialContext:            (&net.Dialer{Timeout: cfg.Timeout}).DialContext,
			TLSClientConfig:        &tls.Config{ClientSessionCache: tls.NewLRUClientSessionCache(0)},
			TLSHandshakeTimeout:    cfg.Timeout,
			ForceAttemptHTTP2:      true,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: pingAfter},
			MaxIdleConnsPerHost:    maxIdleConnections,
			IdleConnTimeout:        maxIdleTime,
			MaxResponseHeaderBytes: maxReplyHeaders,
		},
	}
	base, err := url.Parse(cfg.HTTP.URL)
	if err != nil {
		return c
	}
	c.base, c.prefix = base, strings.TrimRight(base.EscapedPath(), "/")
	if base.User != nil { // http.Client would do this, but RoundTrip does not
		password, _ := base.User.Password()
		c.headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password)))
	}
	for name, value := range cfg.HTTP.Headers {
		c.headers.Set(name, value)
	}
	c.secrets = findSecrets(c.headers)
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
