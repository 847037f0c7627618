package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

// maxMessages is how many messages each party can write on one action.
const maxMessages = 50

// Ask puts the question in ans.Comment to the user and the agent. The action is needs_info until one of them replies.
// Its time to answer goes on running, and staff can still decide without the reply.
func (g *Gate) Ask(ctx context.Context, c *auth.Caller, ans Answer) (*View, error) {
	return g.answer(ctx, c, auth.Staff, ans, func(tx *store.Tx, a *action.Action) error {
		if err := checkReviewer(tx.Reader, c, a); err != nil || !a.Status.WithStaff() {
			return err
		}
		if added, err := addMessage(a, c, "comment", ans.Comment, tx.Now); !added {
			return err
		}
		a.Status = action.NeedsInfo
		return tx.Save(a, event(ctx, c, audit.Asked, a))
	})
}

// Reply passes the words of the user, or of the agent, to staff who asked a question or have a case open. Staff see
// which of the two wrote them. A reply is never consent. It fails with ErrMovedOn if nobody would read it.
func (g *Gate) Reply(ctx context.Context, c *auth.Caller, id, text string) (*View, error) {
	if c.Conversation == nil {
		return nil, ErrForbidden
	}
	return g.changeAndView(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if !takesReply(a) {
			return ErrMovedOn
		}
		if added, err := addMessage(a, c, "text", text, tx.Now); !added {
			return err
		}
		if a.Status != action.NeedsInfo {
			return annotate(ctx, tx, c, audit.Replied, a)
		}
		a.Status = action.AwaitingApproval
		return tx.Save(a, event(ctx, c, audit.Replied, a))
	})
}

// takesReply holds also after a first reply, so that the user can put right what the agent said for them.
func takesReply(a *action.Action) bool {
	return a.Payload != nil && (a.Case.Open() || a.Status.WithStaff() && len(a.Payload.Messages) > 0)
}

// addMessage reports whether it added one. The same words twice in a row are a double click, and are kept once.
func addMessage(a *action.Action, by *auth.Caller, field, text string, now time.Time) (bool, error) {
	m := action.Message{From: string(by.Party), Name: by.Actor().Name, Text: strings.TrimSpace(text), At: now}
	if m.Text == "" {
		return false, &InputError{field, "not be empty"}
	}
	if err := checkComment(field, m.Text); err != nil {
		return false, err
	}
	written, earlier := 0, a.Payload.Messages
	for i, other := range earlier {
		if other.From != m.From {
			continue
		}
		if written++; i == len(earlier)-1 && other.Text == m.Text {
			return false, nil
		}
	}
	if written >= maxMessages {
		return false, &InputError{field, "be one of at most 50 messages on one action"}
	}
	a.Edit().Messages = append(slices.Clip(earlier), m)
	return true, nil
}

// lastFromStaff returns the latest words of staff, if no reply has followed them.
func lastFromStaff(p *action.Payload) string {
	if n := len(p.Messages); n > 0 && p.Messages[n-1].From == string(auth.Staff) {
		return p.Messages[n-1].Text
	}
	return ""
}
