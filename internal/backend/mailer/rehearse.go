package mailer

import (
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
)

// Rehearse takes the reply for the SMTP server's. Unlike HTTP's, any refusal is certain.
func (m *Mailer) Rehearse(call backend.Call, reply backend.Reply) backend.Outcome {
	message := Message(m.config.Mail, call.Request.Letter, call.Scope.Now)
	switch {
	case reply.Broken == action.NotSent:
		return backend.Outcome{Kind: backend.Failed, Code: action.NotSent}
	case reply.Broken != "":
		return backend.Outcome{Kind: backend.Unknown, Code: reply.Broken}
	case reply.Status/100 != 2:
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendRefused}
	}
	return delivered(message)
}
