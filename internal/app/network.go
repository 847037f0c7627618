package app

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// newHTTPServer returns a server that no client can hold for good by being slow.
func newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		// It outlasts four checks and the slowest backend's call. Streams and downloads set deadlines of their own.
		WriteTimeout:   5 * time.Minute,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
}

// certificateLife is how long a certificate is served before its files are read again, so that renewal needs no restart.
const certificateLife = time.Minute

// A certificate is a pair of PEM files.
type certificate struct {
	certFile, keyFile string

	mu     sync.Mutex
	pair   *tls.Certificate
	readAt time.Time
}

// get keeps the old pair while the files are unusable, as they are halfway through a renewal.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) < certificateLife {
		return c.pair, nil
	}
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err == nil {
		c.pair = &pair
	} else if c.pair == nil {
		return nil, fmt.Errorf("reading the TLS certificate and key: %w", err)
	}
	c.readAt = time.Now()
	return c.pair, nil
}

// tlsConfig returns nil if Aval does not speak TLS itself.
func (c *Config) tlsConfig() (*tls.Config, error) {
	if c.TLSCert == "" && c.TLSKey == "" {
		return nil, nil
	}
	cert := &certificate{certFile: c.TLSCert, keyFile: c.TLSKey}
	_, err := cert.get(nil)
	return &tls.Config{GetCertificate: cert.get, MinVersion: tls.VersionTLS12}, err
}

func (s *Server) findAddresses() (err error) {
	s.Address = "http://" + s.config.Listener.Addr().String()
	if s.tls, err = s.config.tlsConfig(); s.tls != nil {
		s.Address = "https://" + s.config.Listener.Addr().String()
	}
	s.URL = strings.TrimSuffix(cmp.Or(s.config.PublicURL, s.Address), "/")
	if u, bad := url.Parse(s.URL); bad != nil || u.Host == "" || s.URL != u.Scheme+"://"+u.Host || !strings.HasPrefix(u.Scheme, "http") {
		return errors.New("the public URL must be like https://aval.example, with no path")
	}
	return err
}

// behindProxies takes the client's address from X-Forwarded-For, as far back as trusted proxies vouch for it.
func behindProxies(proxies []netip.Prefix, next http.Handler) http.Handler {
	if len(proxies) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer, _ := netip.ParseAddrPort(r.RemoteAddr)
		client := peer.Addr().Unmap()
		for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
			earlier, err := netip.ParseAddr(strings.TrimSpace(hop))
			if err != nil || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(client) }) {
				break
			}
			client = earlier.Unmap()
		}
		r.RemoteAddr = net.JoinHostPort(client.String(), "0")
		next.ServeHTTP(w, r)
	})
}
