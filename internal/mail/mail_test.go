package mail_test

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	netmail "net/mail"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/mail/mailtest"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

func message() mail.Message {
	return mail.Message{
		Key: "act_1", Date: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), From: mail.Address{Name: "Accueil, mairie", Email: "desk@town.example"},
		To: mail.Address{Email: "ines@home.example"}, Subject: strings.Repeat("Pièces à fournir ", 12) + "!",
		Body: "Bonjour,\n.\nBcc: other@home.example\n\nÀ jeudi.\n",
	}
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		" Ines@Home.EXAMPLE\u00a0\n":           "Ines@home.example",
		"Inês Sá <ines@home.example>;":         "ines@home.example",
		`"a@town.example" <b@home.example>`:    "b@home.example",
		"MAILTO:o'neil+x@home.example":         "o'neil+x@home.example",
		"ines@café.example":                    "ines@xn--caf-dma.example",
		"a@home.example, b@home.example":       "",
		"a@home.example; b@home.example":       "",
		"a@home.example b@home.example":        "",
		"a@home.example\r\nBcc: b@x.example":   "",
		"all: a@home.example;":                 "",
		`"a@x.example"@home.example`:           "",
		"a%x.example@home.example":             "",
		"a@[127.0.0.1]":                        "",
		"mailto:a@home.example?cc=b@x.example": "",
		"=?utf-8?q?a=0Ab?= <a@home.example>":   "",
		"":                                     "",
	} {
		if got, err := mail.ParseAddress(text); got.Email != want || (err == nil) != (want != "") {
			t.Errorf("%q: %q, %v; want %q", text, got.Email, err, want)
		}
	}
}

func TestAMessageArrivesAsWritten(t *testing.T) {
	for _, security := range []mail.Security{mail.NoTLS, mail.STARTTLS, mail.Implicit} {
		in, m := mailtest.Start(t, security), message()
		in.Server.Username, in.Server.Password = "desk", "secret"
		if got, err := in.Server.Send(t.Context(), m); got != mail.Delivered || err != nil {
			t.Fatalf("%s: %v, %v", security, got, err)
		}
		kept := in.Messages()[0]
		parsed, err := netmail.ReadMessage(bytes.NewReader(kept.Data))
		testkit.Check(t, err)
		subject, _ := new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject"))
		body, _ := io.ReadAll(quotedprintable.NewReader(parsed.Body))
		if subject != m.Subject || strings.ReplaceAll(string(body), "\r", "") != m.Body || parsed.Header.Get("Bcc") != "" ||
			parsed.Header.Get("Message-ID") != "<act_1@town.example>" || strings.Join(kept.To, " ") != m.To.Email ||
			kept.User != "desk" || kept.TLS != (security != mail.NoTLS) {
			t.Errorf("%s: to %v as %q, TLS %v:\n%s", security, kept.To, kept.User, kept.TLS, kept.Data)
		}
	}
}

func TestTheSameMessageGivesTheSameBytes(t *testing.T) {
	m := message()
	m.Attachments = []mail.Attachment{{Name: "pièces\"\r\nBcc: x@y.example.txt", Data: []byte("list")}}
	first, err := m.Bytes()
	testkit.Check(t, err)
	if second, _ := m.Bytes(); !bytes.Equal(first, second) || bytes.Contains(first, []byte("\nBcc: x")) {
		t.Errorf("got\n%s\nthen\n%s", first, second)
	}
}

func TestNoTextAddsAHeader(t *testing.T) {
	for i, spoil := range []func(*mail.Message){
		func(m *mail.Message) { m.Subject = "Hi\r\nBcc: x@y.example" },
		func(m *mail.Message) { m.Subject = "=?utf-8?q?other_words?=" },
		func(m *mail.Message) { m.To.Name = "x\nBcc: x@y.example" },
		func(m *mail.Message) { m.To.Email = "a@b.example>,<x@y.example" },
		func(m *mail.Message) { m.Key = "a>\nBcc: x" },
	} {
		m := message()
		spoil(&m)
		if _, err := m.Bytes(); err == nil {
			t.Errorf("message %d was built", i)
		}
	}
}

func TestOnlyCertaintyIsToldAsNotSent(t *testing.T) {
	for name, c := range map[string]struct {
		security mail.Security
		spoil    func(*mailtest.Inbox)
		want     mail.Delivery
		stop     mail.Error
		kept     int
	}{
		"recipient refused": {mail.NoTLS, func(in *mailtest.Inbox) { in.Fail(mailtest.RefuseRecipient) }, mail.NotSent, mail.Error{Step: "recipient", Code: 550}, 0},
		"content refused":   {mail.NoTLS, func(in *mailtest.Inbox) { in.Fail(mailtest.RefuseContent) }, mail.NotSent, mail.Error{Step: "content", Code: 451}, 0},
		"reply lost":        {mail.NoTLS, func(in *mailtest.Inbox) { in.Fail(mailtest.LoseReply) }, mail.Unknown, mail.Error{Step: "content"}, 1},
		"no STARTTLS":       {mail.NoTLS, func(in *mailtest.Inbox) { in.Server.TLS = mail.STARTTLS }, mail.NotSent, mail.Error{Step: "connection"}, 0},
		"unknown issuer":    {mail.STARTTLS, func(in *mailtest.Inbox) { in.Server.Roots = nil }, mail.NotSent, mail.Error{Step: "certificate"}, 0},
		"the same on 465":   {mail.Implicit, func(in *mailtest.Inbox) { in.Server.Roots = nil }, mail.NotSent, mail.Error{Step: "certificate"}, 0},
		"wrong password":    {mail.STARTTLS, func(in *mailtest.Inbox) { in.Server.Username = "desk" }, mail.NotSent, mail.Error{Step: "connection", Code: 535}, 0},
	} {
		in := mailtest.Start(t, c.security)
		c.spoil(in)
		got, err := in.Server.Send(t.Context(), message())
		if stop, ok := errors.AsType[*mail.Error](err); got != c.want || !ok || *stop != c.stop || len(in.Messages()) != c.kept {
			t.Errorf("%s: delivery %v, %v, %d kept", name, got, err, len(in.Messages()))
		}
	}
}

func TestSettings(t *testing.T) {
	for settings, want := range map[string]string{
		"host: smtp.example":              "starttls",
		"host: smtp.example, port: 465":   "implicit",
		"host: localhost, port: 1025":     "none",
		"host: localhost.example":         "starttls",
		"host: smtp.example, tls: none":   "only to a server on this machine",
		`host: "smtp.example:25"`:         "the port goes in `port`",
		"host: smtp.example, username: a": "`password` is missing",
		"host: smtp.example, ca: ca.pem":  "holds no certificate",
	} {
		var report yamlfile.Report
		got := string(mail.ReadServer(report.Parse("a.yaml", []byte("{from: a@b.example, "+settings+"}")).Fields(mail.ServerKeys...)).TLS)
		if err := report.Err(); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s; want %s", settings, got, want)
		}
	}
}
