package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

// MarkUntrusted says that the app has put outside content in a conversation, such as an upload. It cannot be undone.
func (g *Gate) MarkUntrusted(ctx context.Context, c *auth.Caller, id string) error {
	return g.changeConversation(ctx, c, id, audit.MarkedUntrusted, func(tx *store.Tx, _ *store.Conversation) error {
		return tx.Expose(id, action.Untrusted)
	})
}

// readExposure brings the subject's exposure up to date, if the judgement can depend on it.
func (e *evaluation) readExposure() (err error) {
	if e.tool != nil && (e.tool.Effect == action.Execute || e.edition.UsesExposure) {
		who := *e.scope.Subject
		who.Exposure, err = e.gate.store.Read(e.scope.Context).Exposure(who.Conversation)
		e.scope.Subject = &who
	}
	return err
}

// distrust lets no effect run without a person once the model has read outside content, and tells that person why.
func (e *evaluation) distrust() {
	v := &e.verdict
	if e.tool.Effect != action.Execute || !e.scope.Subject.Exposure.Includes(action.Untrusted) {
		return
	}
	warning := i18n.Say(e.scope.Subject.Locale, "limit.untrusted")
	if len(v.Needs) == 0 {
		v.Decision, v.Needs = action.Confirm, []action.Need{action.ConfirmationNeed()}
	} else if e.shown != nil && !slices.Contains(e.shown.Warnings, warning) {
		return // a person consented to it before that content came, and so it cannot have shaped it
	}
	v.Warnings = append(v.Warnings, warning)
}

// exposureOf returns what a model is exposed to by the result of a call.
func (e *evaluation) exposureOf(outcome backend.Outcome) action.Exposure {
	exposure := action.ExposureTo(e.tool.Data)
	if e.tool.Untrusted || outcome.Untrusted {
		exposure |= action.Untrusted
	}
	return exposure
}

// quotesOutside reports whether the words of a rule can carry outside content from a fact to the model.
func (e *evaluation) quotesOutside() bool {
	return e.readOutside.Load() && slices.ContainsFunc(e.tool.Rules, func(rule *catalog.Rule) bool {
		return rule.Say.QuoteFacts() && (e.verdict.Concealed || slices.Contains(e.verdict.Rules, rule.ID))
	})
}

// show returns a caller's view of an action. An agent gets it only once its conversation is marked as exposed to it:
// the action may come from another of the user's conversations.
func (g *Gate) show(ctx context.Context, c *auth.Caller, a *action.Action, v *View) (*View, error) {
	if c.Party != auth.Agent {
		return v, nil
	}
	exposure := a.Exposure
	if a.Conversation != c.Conversation.ID { // a misled model may have written its arguments and messages
		theirs, err := g.store.Read(context.WithoutCancel(ctx)).Exposure(a.Conversation)
		if errors.Is(err, store.ErrNotFound) { // retention has deleted it
			theirs, err = action.Untrusted, nil
		}
		if err != nil {
			return nil, err
		}
		exposure |= theirs & action.Untrusted
	}
	if c.Conversation.KnownExposure().Includes(exposure) {
		return v, nil
	}
	if err := g.store.Write(func(tx *store.Tx) error { return tx.Expose(c.Conversation.ID, exposure) }); err != nil {
		return nil, err
	}
	c.Conversation.NoteExposure(exposure)
	return v, nil
}
