package gate

import (
	"cmp"
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

// reachStaff takes a proposal that names no tool of the catalogue. It may name a built-in one, or something forbidden.
// Neither has an effect, so the stop switch and a pause hold neither back: that is when a person is needed most.
func (g *Gate) reachStaff(ctx context.Context, s *submission) (*View, error) {
	if forbidden := s.edition.Forbids(s.Tool); forbidden != nil {
		var request []rune
		if s.Arguments != nil {
			request = []rune(exact.Text(s.Arguments))
		}
		return g.passOn(ctx, s, forbidden, string(request[:min(len(request), MaxComment)]))
	}
	if s.tool = s.edition.StaffTool(s.Tool); s.tool == nil || !s.admit(s.Arguments) {
		return g.submit(ctx, s) // which refuses it
	}
	text := func(name string) string { value, _ := s.given[name].(string); return value }
	if s.Tool == catalog.AskForPerson {
		return g.passOn(ctx, s, s.edition.Forbids(text("topic")), text("request"))
	}
	view, err := g.Reply(ctx, s.by, text("action"), text("answer"))
	if _, bad := errors.AsType[*InputError](err); !bad && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrMovedOn) {
		return view, err
	}
	s.refuse(action.Block, action.InvalidArguments, i18n.Say(s.scope.Subject.Locale, "case.answer_not_taken"))
	s.describe(s.action)
	if err := g.store.Append(event(ctx, s.by, audit.Proposed, s.action)); err != nil {
		return nil, err
	}
	return g.view(s.by, s.action), nil
}

// passOn opens a case with the agent's words, or adds them to the one that its conversation has open on that topic.
func (g *Gate) passOn(ctx context.Context, s *submission, forbidden *catalog.Forbidden, request string) (*View, error) {
	a, topic := s.action, ""
	s.refuse(action.Handoff, action.AskedForPerson, "")
	if forbidden != nil {
		s.refuse(action.Handoff, action.Forbidden, forbidden.Say.In(s.scope.Subject.Locale))
		topic, s.verdict.To, s.verdict.Rules = forbidden.Name, forbidden.To, []string{forbidden.Name}
	}
	s.given, s.content = nil, action.Content{} // the message holds them
	s.describe(a)
	a.Tool, a.RefusedBy, a.Payload.AskedTool = s.Tool, topic, ""
	err := g.store.Write(func(tx *store.Tx) error {
		_, open, err := strike(tx, a, "topic "+topic, once)
		if err != nil {
			return err
		}
		a = cmp.Or(open, a)
		added, _ := addMessage(a, s.by, "request", request, tx.Now) // the case stands, even without words
		switch {
		case open == nil:
			return tx.Save(a, event(ctx, s.by, audit.Proposed, a))
		case added:
			return annotate(ctx, tx, s.by, audit.Replied, a)
		}
		ev := event(ctx, s.by, audit.Repeated, a)
		ev.Status, ev.Code = "", ""
		return tx.Append(ev)
	})
	if err != nil {
		return nil, err
	}
	return g.view(s.by, a), nil
}
