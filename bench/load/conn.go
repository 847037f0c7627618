package load

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A conn is one keep-alive HTTP/1.1 connection. It stands in for http.Client
// because the generator competes with the gateway for CPU and must be cheap.
type conn struct {
	addr    string
	target  string // path and query
	headers []string
	timeout time.Duration

	tcp     net.Conn // nil until the first request, and after an error
	r       *bufio.Reader
	out, in bytes.Buffer
}

// A reply's body is valid until the connection's next request.
type reply struct {
	header http.Header
	body   []byte
}

func newConn(rawURL string, headers []string, timeout time.Duration) (*conn, error) {
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	if u.Scheme != "http" {
		return nil, fmt.Errorf("%s: only http URLs are supported", rawURL)
	}
	return &conn{
		addr:    net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80")),
		target:  strings.ReplaceAll(u.RequestURI(), "%7Bid%7D", "{id}"),
		headers: append([]string{"Host: " + u.Host, "Content-Type: application/json"}, headers...),
		timeout: timeout,
	}, nil
}

// do sends one request and reads the whole reply. It never retries, and any
// status but 2xx is an error.
func (c *conn) do(method, target, body string, headers ...string) (reply, error) {
	c.out.Reset()
	fmt.Fprintf(&c.out, "%s %s HTTP/1.1\r\nContent-Length: %d\r\n", method, target, len(body))
	for _, list := range [][]string{c.headers, headers} {
		for _, h := range list {
			c.out.WriteString(h)
			c.out.WriteString("\r\n")
		}
	}
	c.out.WriteString("\r\n")
	c.out.WriteString(body)

	resp, err := c.exchange() //nolint:bodyclose // exchange has closed it
	if err != nil || resp.Close {
		c.close()
	}
	if err != nil {
		return reply{}, err
	}
	if resp.StatusCode/100 != 2 {
		return reply{}, fmt.Errorf("status %d: %.300s", resp.StatusCode, c.in.Bytes())
	}
	return reply{header: resp.Header, body: c.in.Bytes()}, nil
}

// exchange writes c.out and reads the reply's body into c.in.
func (c *conn) exchange() (*http.Response, error) {
	if c.tcp == nil {
		tcp, err := net.DialTimeout("tcp", c.addr, c.timeout)
		if err != nil {
			return nil, err
		}
		c.tcp, c.r = tcp, bufio.NewReader(tcp)
	}
	if err := c.tcp.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return nil, err
	}
	if _, err := c.tcp.Write(c.out.Bytes()); err != nil {
		return nil, err
	}
	resp, err := http.ReadResponse(c.r, nil)
	if err != nil {
		return nil, err
	}
	c.in.Reset()
	if _, err := c.in.ReadFrom(resp.Body); err != nil {
		return nil, err
	}
	return resp, resp.Body.Close()
}

func (c *conn) close() {
	if c.tcp != nil {
		_ = c.tcp.Close()
		c.tcp = nil
	}
}

// An httpCaller posts JSON.
type httpCaller struct {
	*conn
	cfg  *Config
	turn int // among the tokens
}

func (h *httpCaller) call(id string) error {
	if tokens := h.cfg.Tokens; len(tokens) > 1 { // so that all are used, however few the connections
		h.turn++
		h.headers[len(h.headers)-1] = bearer(tokens[h.turn%len(tokens)])
	}
	r, err := h.do(http.MethodPost, expand(h.target, id), expand(h.cfg.Body, id))
	if err != nil {
		return err
	}
	if want := expand(h.cfg.Expect, id); !bytes.Contains(r.body, []byte(want)) {
		return fmt.Errorf("reply lacks %q: %.300s", want, r.body)
	}
	return nil
}
