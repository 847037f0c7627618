package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"strconv"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

// Delivery is what is known of a message after Send.
type Delivery int

// The kinds of delivery.
const (
	Unknown   Delivery = iota // the whole message left, and no answer came: sending it again may double it
	Delivered                 // the server took it
	NotSent                   // it is certain that the server did not take it
)

// An Error says where a Send stopped. It holds none of the server's words, which can quote an address.
type Error struct {
	Step string // message, connection, certificate, sender, recipient or content
	Code int    // of the server's refusal, or 0
}

func (e *Error) Error() string {
	if e.Code == 0 {
		return "mail stopped at the " + e.Step
	}
	return fmt.Sprintf("mail stopped at the %s, with reply %d", e.Step, e.Code)
}

func stoppedAt(step string, cause error) *Error {
	e := &Error{Step: step}
	if reply, ok := errors.AsType[*textproto.Error](cause); ok {
		e.Code = reply.Code
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](cause); ok {
		e.Step = "certificate"
	}
	return e
}

const defaultTimeout = 30 * time.Second

// Send offers m to the server once, on a connection of its own. A message with no sender takes the server's From and
// ReplyTo. The error is an [*Error], and is nil only with Delivered.
func (s *Server) Send(ctx context.Context, m Message) (Delivery, error) {
	if m.From.Email == "" {
		m.From, m.ReplyTo = s.From, s.ReplyTo
	}
	data, err := m.Bytes()
	if err != nil {
		return NotSent, stoppedAt("message", err)
	}
	ctx, hangUp := context.WithTimeout(ctx, s.timeout())
	defer hangUp()
	client, err := s.connect(ctx)
	if err != nil {
		return NotSent, stoppedAt("connection", err)
	}
	if err := client.Mail("<" + m.From.Email + ">"); err != nil {
		return NotSent, stoppedAt("sender", err)
	}
	if err := client.Rcpt("<" + m.To.Email + ">"); err != nil {
		return NotSent, stoppedAt("recipient", err)
	}
	content, err := client.Data()
	if err == nil {
		_, err = content.Write(data)
	}
	if err != nil {
		return NotSent, stoppedAt("content", err) // closing content would write the final dot, so it is left open
	}
	if err := content.Close(); err != nil {
		stop := stoppedAt("content", err)
		if stop.Code >= 400 {
			return NotSent, stop
		}
		return Unknown, stop
	}
	_ = client.Quit() // the server has the message, whatever it says now
	return Delivered, nil
}

// Try connects and signs in, and sends nothing.
func (s *Server) Try(ctx context.Context) error {
	ctx, hangUp := context.WithTimeout(ctx, s.timeout())
	defer hangUp()
	client, err := s.connect(ctx)
	if err != nil {
		return stoppedAt("connection", err)
	}
	_ = client.Quit()
	return nil
}

func (s *Server) timeout() time.Duration { return cmp.Or(s.Timeout, defaultTimeout) }

// connect greets the server and signs in. The connection closes when ctx ends.
func (s *Server) connect(ctx context.Context) (*smtp.Client, error) {
	config := &tls.Config{ServerName: s.Host, RootCAs: s.Roots, MinVersion: tls.VersionTLS12}
	dial := func(dialing context.Context, network, _ string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialing, network, net.JoinHostPort(s.Host, strconv.Itoa(s.Port)))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		if s.TLS == Implicit {
			return tls.Client(conn, config), nil
		}
		return conn, nil
	}
	options := []gomail.Option{gomail.WithDialContextFunc(dial), gomail.WithTLSConfig(config), gomail.WithTimeout(s.timeout())}
	if s.TLS == Implicit || s.TLS == NoTLS && s.isLocal() {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS)) // which only means: no STARTTLS
	}
	if s.Username != "" {
		options = append(options, gomail.WithUsername(s.Username), gomail.WithPassword(s.Password),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin, gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthCramMD5))
	}
	client, err := gomail.NewClient(s.Host, options...)
	if err != nil {
		return nil, err
	}
	return client.DialToSMTPClientWithContext(ctx)
}
