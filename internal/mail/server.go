package mail

import (
	"cmp"
	"crypto/x509"
	"net/netip"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Server is an SMTP server that takes messages from one sender.
type Server struct {
	Host               string
	Port               int
	TLS                Security
	Username, Password string
	From               Address
	ReplyTo            Address        // optional
	Roots              *x509.CertPool // nil for the system's
	Timeout            time.Duration  // of one whole Send; 30 seconds if zero
}

// Security is how the connection is protected. The server's certificate is always verified.
type Security string

// The kinds of security. The zero value is STARTTLS.
const (
	STARTTLS Security = "starttls" // required, never opportunistic
	Implicit Security = "implicit" // TLS from the first byte
	NoTLS    Security = "none"     // only to this machine
)

// ServerKeys are the keys that ReadServer reads.
var ServerKeys = []string{"host", "port", "tls", "ca", "username", "password", "from", "reply_to", "timeout"}

var usualPorts = map[Security]int{STARTTLS: 587, Implicit: 465, NoTLS: 25}

// ReadServer reads a server's settings from a catalogue. It quotes no value in a problem, since any may be a secret.
func ReadServer(f yamlfile.Fields) *Server {
	s := &Server{
		Host:     strings.TrimSpace(f.Need("host", "name the SMTP server, such as smtp.example.org").Text()),
		Port:     f.Get("port").Int(1, 65535),
		TLS:      Security(f.Get("tls").OneOf(string(STARTTLS), string(Implicit), string(NoTLS))),
		Username: f.Get("username").Text(),
		Password: f.Get("password").Text(),
		From:     ReadAddress(f.Need("from", "write the sender, such as Reception <desk@example.org>")),
		ReplyTo:  ReadAddress(f.Get("reply_to")),
		Timeout:  f.Get("timeout").Duration(),
	}
	if _, err := netip.ParseAddr(s.Host); err != nil && strings.ContainsAny(s.Host, ":/@ ") {
		f.Get("host").Errorf("`host` must be a name or an IP address alone").Hintf("the port goes in `port`")
	}
	switch {
	case s.TLS == NoTLS && s.Host != "" && !s.isLocal():
		f.Get("tls").Errorf("mail goes without TLS only to a server on this machine").Hintf("remove `tls`")
	case s.TLS != "":
	case s.Port == usualPorts[Implicit]:
		s.TLS = Implicit
	case s.isLocal():
		s.TLS = NoTLS
	default:
		s.TLS = STARTTLS
	}
	s.Port = cmp.Or(s.Port, usualPorts[s.TLS])
	if f.Get("username") != nil || f.Get("password") != nil {
		f.Need("username", "a password goes with a user name")
		f.Need("password", "write it as a variable, such as ${SMTP_PASSWORD}")
	}
	if pem := f.Get("ca").Text(); pem != "" {
		if s.Roots = x509.NewCertPool(); !s.Roots.AppendCertsFromPEM([]byte(pem)) {
			f.Get("ca").Errorf("`ca` holds no certificate").Hintf("give the text that starts with -----BEGIN CERTIFICATE-----")
		}
	}
	return s
}

// ReadAddress reads one address from a catalogue. An absent node gives the zero Address.
func ReadAddress(n *yamlfile.Node) Address {
	text := n.Text()
	a, err := ParseAddress(text)
	if err != nil && text != "" {
		n.Errorf("this is %v", err)
	}
	return a
}

func (s *Server) isLocal() bool {
	ip, err := netip.ParseAddr(s.Host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(s.Host, "localhost")
}
