// Package mailer is the backend that sends a draft by mail. It never sends again by itself.
package mailer

import (
	"context"
	"errors"
	"path"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/mail"
)

// A Mailer is a [backend.Backend].
type Mailer struct{ config *catalog.Backend }

// New returns the backend of a catalogue's `mail`.
func New(config *catalog.Backend) *Mailer { return &Mailer{config} }

// Resolve says how the letter goes, so that consent to send by hand is none to send by SMTP. The gate adds the letter.
func (m *Mailer) Resolve(tool *catalog.Tool, _ *expr.Scope) (action.Request, error) {
	if tool.Manual() {
		return action.Request{Backend: m.config.Name, Method: "manual"}, nil
	}
	return action.Request{Backend: m.config.Name, Method: "smtp"}, nil
}

// Send offers the letter to the SMTP server.
func (m *Mailer) Send(ctx context.Context, call backend.Call) backend.Outcome {
	server, message := m.config.Mail.SMTP, Message(m.config.Mail, call.Request.Letter, call.Scope.Now)
	if server == nil {
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	}
	delivery, err := server.Send(ctx, message)
	stop, _ := errors.AsType[*mail.Error](err)
	switch {
	case delivery == mail.Delivered:
		return delivered(message)
	case delivery == mail.Unknown:
		return backend.Outcome{Kind: backend.Unknown, Code: action.ConnectionLost}
	case stop.Code != 0:
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendRefused}
	}
	return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
}

func delivered(m mail.Message) backend.Outcome {
	return backend.Outcome{Kind: backend.Succeeded, Result: map[string]any{"message_id": m.ID()}}
}

// Close does nothing: each Send has its own connection.
func (*Mailer) Close() {}

// Message returns a letter as mail. Its attachments must hold their data, as they do after a check.
func Message(config *catalog.MailBackend, l *action.Letter, date time.Time) mail.Message {
	m := mail.Message{
		Key: l.Draft, Date: date, From: config.From, ReplyTo: config.ReplyTo, To: mail.Address{Email: l.To},
		Subject: l.Subject, Body: l.Body,
	}
	for _, a := range l.Attachments {
		m.Attachments = append(m.Attachments, mail.Attachment{Name: path.Base(a.File), Data: a.Data})
	}
	return m
}
