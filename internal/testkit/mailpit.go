package testkit

import (
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Mailpit is a real mail server on loopback, which keeps all that it is sent.
type Mailpit struct {
	Port int    // for SMTP, on 127.0.0.1, with no TLS and no login
	URL  string // of its pages and API

	t testing.TB
}

// A Mail is a message as Mailpit read it.
type Mail struct {
	MessageID, Subject, Text string
	From                     Mailbox
	To, Cc, Bcc              []Mailbox
	Attachments              []struct{ FileName string }
}

// A Mailbox is one sender or recipient.
type Mailbox struct{ Name, Address string }

// StartMailpit starts a Mailpit that ends with the test.
func StartMailpit(t testing.TB) *Mailpit {
	t.Helper()
	program := Program(t, "mailpit")
	smtp, web := unusedAddress(t), unusedAddress(t) // it does not tell which ports it got for 0
	cmd := exec.CommandContext(t.Context(), program, "--smtp", smtp.String(), "--listen", web.String(),
		"--database", filepath.Join(t.TempDir(), "mail.db"), "--disable-version-check", "--smtp-disable-rdns", "--quiet")
	Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	deadline := time.Now().Add(30 * time.Second)
	for _, address := range []*net.TCPAddr{smtp, web} {
		conn, err := net.Dial("tcp", address.String())
		for ; err != nil && time.Now().Before(deadline); conn, err = net.Dial("tcp", address.String()) {
			time.Sleep(20 * time.Millisecond)
		}
		Check(t, err)
		Check(t, conn.Close())
	}
	return &Mailpit{Port: smtp.Port, URL: "http://" + web.String(), t: t}
}

func unusedAddress(t testing.TB) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// Messages returns all that have arrived, the oldest first.
func (m *Mailpit) Messages() []Mail {
	m.t.Helper()
	var list struct{ Messages []struct{ ID string } }
	m.get("messages?limit=500", &list)
	mails := make([]Mail, len(list.Messages))
	for i, listed := range list.Messages {
		m.get("message/"+listed.ID, &mails[i])
	}
	slices.Reverse(mails)
	return mails
}

func (m *Mailpit) get(path string, into any) {
	m.t.Helper()
	reply, err := http.Get(m.URL + "/api/v1/" + path)
	Check(m.t, err)
	defer reply.Body.Close()
	Check(m.t, json.NewDecoder(reply.Body).Decode(into))
}
