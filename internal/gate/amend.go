package gate

import (
	"context"
	"maps"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
)

// An Amendment is what staff change in a letter. What is nil stays as it is.
type Amendment struct {
	To      *string `json:"to,omitempty"`
	Subject *string `json:"subject,omitempty"`
	Body    *string `json:"body,omitempty"`
}

// Amend corrects the letter of an action that waits for staff. It writes a new draft, which is checked like the agent's,
// and puts the sending of that draft in the action's place. If either is refused it returns the refusal, and the
// original goes on waiting.
func (g *Gate) Amend(ctx context.Context, c *auth.Caller, ans Answer, change Amendment) (*View, error) {
	r := g.store.Read(ctx)
	old, correctable, err := g.findToCorrect(r, c, ans)
	if err != nil {
		return nil, err
	}
	if !correctable {
		return g.Get(ctx, c, old.ID)
	}
	var draft *action.Action
	if letter := old.Payload.Content.Request.Letter; letter != nil {
		draft, _ = r.Action(letter.Draft)
	}
	if draft == nil || draft.Payload == nil {
		return nil, &InputError{"action", "send a draft that is still kept"}
	}
	arguments := maps.Clone(draft.Payload.Given)
	for name, value := range map[string]*string{"to": change.To, "subject": change.Subject, "body": change.Body} {
		if value != nil {
			arguments[name] = *value
		}
	}
	s, err := g.submissionByStaff(ctx, c, old, Proposal{Tool: draft.Tool, Arguments: arguments})
	if err != nil {
		return nil, err
	}
	s.action.Dismissed = true // staff wrote it, so it need not wait for them
	written, err := g.submit(ctx, s)
	if err != nil || written.Status != action.Drafted {
		return written, err
	}
	return g.Correct(ctx, c, ans, map[string]any{"draft": written.ID})
}

// Attachment returns the very file that an action's letter pins, to those who are shown the letter. If the file has
// changed since, the error is sources.ErrChanged.
func (g *Gate) Attachment(ctx context.Context, c *auth.Caller, id, digest string) (file string, data []byte, err error) {
	v, err := g.Get(ctx, c, id)
	if err != nil {
		return "", nil, err
	}
	if v.Letter == nil {
		return "", nil, ErrNotFound
	}
	library, err := g.edition.Load().library(v.Letter.Source)
	if err != nil {
		return "", nil, ErrNotFound
	}
	return openAttachment(library, v.Letter.Attachments, digest)
}
