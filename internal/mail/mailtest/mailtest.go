// Package mailtest runs an SMTP server that fails as a test tells it to.
package mailtest

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/testkit"
)

// A Fault is a way to fail.
type Fault int

// The faults.
const (
	None            Fault = iota
	RefuseRecipient       // 550
	RefuseContent         // 451, after the final dot
	LoseReply             // keep the message, then hang up without a word
)

// Received is a message that the server kept.
type Received struct {
	To   []string
	User string
	TLS  bool
	Data []byte
}

// An Inbox is a running server.
type Inbox struct {
	Server mail.Server // settings that reach it, and trust its certificate

	mu    sync.Mutex
	fault Fault
	kept  []Received
}

// Start serves on loopback until the test ends. It accepts any user whose password is "secret".
func Start(t testing.TB, security mail.Security) *Inbox {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	in := &Inbox{Server: mail.Server{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: security, From: mail.Address{Email: "desk@town.example"},
	}}
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &session{inbox: in, conn: c}, nil }))
	server.AllowInsecureAuth = true
	if security != mail.NoTLS {
		web := httptest.NewTLSServer(nil) // for its certificate
		web.Close()
		server.TLSConfig = &tls.Config{Certificates: web.TLS.Certificates, MinVersion: tls.VersionTLS12}
		in.Server.Roots = x509.NewCertPool()
		in.Server.Roots.AddCert(web.Certificate())
	}
	if security == mail.Implicit {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return in
}

// Fail sets how the next messages fail.
func (in *Inbox) Fail(fault Fault) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.fault = fault
}

// Messages returns what the server has kept.
func (in *Inbox) Messages() []Received {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.kept)
}

type session struct {
	inbox   *Inbox
	conn    *smtp.Conn
	message Received
}

func (s *session) fails(fault Fault) bool {
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	return s.inbox.fault == fault
}

func (s *session) Reset()                               { s.message.To = nil }
func (s *session) Logout() error                        { return nil }
func (s *session) Mail(string, *smtp.MailOptions) error { return nil }
func (s *session) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if password != "secret" {
			return smtp.ErrAuthFailed
		}
		s.message.User = user
		return nil
	}), nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.fails(RefuseRecipient) {
		return &smtp.SMTPError{Code: 550, Message: to + " is unknown"}
	}
	s.message.To = append(s.message.To, to)
	return nil
}

func (s *session) Data(r io.Reader) (err error) {
	if s.message.Data, err = io.ReadAll(r); err != nil {
		return err
	}
	if s.fails(RefuseContent) {
		return &smtp.SMTPError{Code: 451, Message: "try later"}
	}
	_, s.message.TLS = s.conn.TLSConnectionState()
	s.inbox.mu.Lock()
	s.inbox.kept = append(s.inbox.kept, s.message)
	s.inbox.mu.Unlock()
	if s.fails(LoseReply) {
		return s.conn.Conn().Close()
	}
	return nil
}
