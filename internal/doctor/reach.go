package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

type reach struct {
	store   *store.Store // nil if it did not open
	catalog *catalog.Catalog
	backend *catalog.Backend
}

func (r reach) check(ctx context.Context) (string, error) {
	switch b := r.backend; {
	case b.HTTP != nil:
		return connect(ctx, b.HTTP.URL)
	case b.MCP != nil:
		return r.listTools(ctx)
	case b.Mail != nil && b.Mail.SMTP != nil:
		return "the mail server lets Aval in", b.Mail.SMTP.Try(ctx)
	case b.Runner && r.store != nil:
		present, err := r.store.Read(ctx).HasRunner(b.Name, r.store.Now())
		if err == nil && !present {
			err = warnf("no runner is connected")
		}
		return "a runner is connected", err
	}
	return "there is nothing to connect to", nil
}

// connect sends no request, since even a GET can do something. Its errors leave out the address, which can be secret.
func connect(ctx context.Context, address string) (string, error) {
	u, err := url.Parse(address)
	if err != nil {
		return "", errors.New("its address is not a URL")
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	dial, found := new(net.Dialer).DialContext, "it takes connections"
	if u.Scheme == "https" {
		dial, found = new(tls.Dialer).DialContext, "it takes connections, and its certificate is good"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	switch {
	case err == nil:
		_ = conn.Close()
		return found, nil
	case errors.As(err, new(*net.DNSError)):
		return "", errors.New("its host name is not known")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "", errors.New("its certificate is expired, for another name, or from an issuer that this machine does not trust")
	}
	return "", errors.New("it takes no connection")
}

func (r reach) listTools(ctx context.Context) (string, error) {
	var opts mcpcall.Options
	if r.store != nil {
		opts.Grant = gate.New(gate.Options{Store: r.store}).OwnGrants(r.backend.Audience)
	}
	offered, err := mcpcall.List(ctx, r.backend, opts)
	if err != nil {
		return "", err
	}
	for _, name := range r.catalog.ToolNames {
		tool := r.catalog.Tools[name]
		if tool.Call == nil || tool.Call.Backend != r.backend {
			continue
		}
		pin := new(store.Pin)
		if r.store != nil {
			if pin, err = r.store.Read(ctx).Pin(r.backend.Name, tool.Call.Tool); err != nil {
				return "", err
			}
		}
		if gate.Observe(pin, tool, offered[tool.Call.Tool]); gate.Drifted(pin, tool) {
			return "", fmt.Errorf("it does not offer %s as it was pinned: see `aval check --live`", name)
		}
	}
	return fmt.Sprintf("it lists %d tools", len(offered)), nil
}

func notificationChecks(cat *catalog.Catalog) (checks []check) {
	for i, r := range cat.Receivers {
		if i > 0 && cat.Receivers[i-1].Name == r.Name { // another mailbox on the same server
			continue
		}
		checks = append(checks, check{"notification " + r.Name, func(ctx context.Context) (string, error) {
			if r.Webhook != nil {
				return connect(ctx, r.Webhook.URL)
			}
			return "the mail server lets Aval in", r.Mail.Try(ctx)
		}})
	}
	return checks
}
