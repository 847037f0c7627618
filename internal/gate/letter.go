package gate

import (
	"errors"
	"maps"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/sources"
	"github.com/aval-gateway/aval/internal/store"
)

// recallLetter gives e the letter that a stored action pinned. That outlives the draft which it came from.
func (e *evaluation) recallLetter(a *action.Action) {
	if a.Payload != nil && a.Payload.Content.Request.Letter != nil {
		e.setLetter(a.Payload.Content.Request.Letter)
	}
}

func (e *evaluation) setLetter(letter *action.Letter) {
	e.letter, e.scope.Draft = letter, sources.Value(letter)
	draft := e.scope.Draft.(map[string]any)
	draft["to"], draft["subject"] = letter.To, letter.Subject // present even if empty, for rules to compare
}

// findLetter checks the draft that a built-in tool writes or sends, and reports whether it stands.
func (e *evaluation) findLetter() bool {
	var letter *action.Letter
	var err error
	switch _, past := e.scope.World.(*recollection); {
	case past && e.letter != nil:
		return true
	case e.tool.Does(catalog.WriteDraft):
		letter, err = e.writeLetter()
	case e.tool.Does(catalog.SendDraft):
		letter, err = e.letterToSend()
	default:
		e.letter = nil
		return true
	}
	if refusal, ok := errors.AsType[*sources.Refusal](err); ok {
		return e.refuse(action.Block, refusal.Code, refusal.Say(e.scope.Subject.Locale))
	}
	if err == nil {
		e.setLetter(letter)
	}
	return e.passed(err)
}

// sheetReads returns the user's latest reads of sheets, oldest first, with those from before they logged in.
func (e *evaluation) sheetReads() (all []*action.Action, err error) {
	r := e.gate.store.Read(e.scope.Context)
	conv, err := r.Conversation(e.scope.Subject.Conversation)
	if err != nil {
		return nil, err
	}
	for _, name := range e.edition.ToolNames {
		if !e.edition.Tools[name].Does(catalog.ReadSheet) {
			continue
		}
		for _, user := range conv.Users() {
			found, err := r.Successes(user, name, maxHistory)
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	slices.SortFunc(all, func(a, b *action.Action) int { return int(a.Seq - b.Seq) })
	return slices.DeleteFunc(all, func(a *action.Action) bool { return a.Payload == nil }), nil
}

func (e *evaluation) writeLetter() (*action.Letter, error) {
	library, err := e.edition.library(e.tool.Call.Backend.Name)
	if err != nil {
		return nil, err
	}
	reads, err := e.sheetReads()
	if err != nil {
		return nil, err
	}
	read := map[string]string{}
	for _, a := range reads {
		if r := a.Payload.Content.Request; a.Conversation == e.scope.Subject.Conversation && r.Backend == library.Name {
			read[r.Path] = r.Body
		}
	}
	return library.Draft(e.scope.Context, e.scope.Args, read)
}

func (e *evaluation) letterToSend() (*action.Letter, error) {
	id, letter := exact.Text(e.scope.Args["draft"]), e.letter
	if letter == nil {
		// Only this conversation's: another's draft may have been shaped by outside content that this one is not marked for.
		draft, err := e.gate.store.Read(e.scope.Context).Action(id)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		if err == nil && draft.Status == action.Drafted && draft.Conversation == e.scope.Subject.Conversation && draft.Payload != nil {
			letter = draft.Payload.Content.Request.Letter
		}
	}
	if err := sources.CheckSendable(letter); err != nil {
		return nil, err
	}
	if err := e.checkNotSent(e.gate.store.Read(e.scope.Context), id); err != nil {
		return nil, err
	}
	library, err := e.edition.library(letter.Source)
	if err != nil {
		return nil, err
	}
	if letter, err = library.Recheck(e.scope.Context, *letter); err != nil {
		return nil, err
	}
	config := e.tool.Call.Backend.Mail
	letter.Draft, letter.From, letter.ReplyTo = id, config.From.String(), config.ReplyTo.String()
	letter.MessageID = mail.Message{Key: id, From: config.From}.ID()
	return letter, nil
}

// sentAlias names the action that last let a draft go.
func sentAlias(draft string) string { return "sent " + draft }

func noteSent(tx *store.Tx, actionID string, letter *action.Letter) error {
	if letter == nil {
		return nil
	}
	return tx.SetAlias(sentAlias(letter.Draft), store.Alias{Action: actionID})
}

// checkNotSent refuses a draft that another action, of any tool, has sent or may have sent.
func (e *evaluation) checkNotSent(r store.Reader, draft string) error {
	other, _, err := byAlias(r, sentAlias(draft))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil || other.ID == e.actionID || other.Status == action.Failed:
		return err
	}
	return sources.ErrAlreadySent
}

// depart uses up what an effect may use only once, in the transaction that lets it go: its share of the limits, and
// its draft if it sends one.
func (e *evaluation) depart(tx *store.Tx) (obstacle action.Code, err error) {
	if e.letter != nil {
		if err = e.checkNotSent(tx.Reader, e.letter.Draft); errors.Is(err, sources.ErrAlreadySent) {
			return staleFacts, nil // the next evaluation refuses it, and says why
		} else if err != nil {
			return "", err
		}
	}
	if within, err := e.useLimits(tx); !within {
		return action.OverLimit, err
	}
	return "", noteSent(tx, e.actionID, e.letter)
}

// pinLetter puts the letter of a permitted proposal in what is shown, hashed and sent.
func (e *evaluation) pinLetter() {
	letter, v := e.letter, &e.verdict
	if letter == nil {
		return
	}
	e.content.Request.Letter = letter
	v.Warnings = append(v.Warnings, sources.Warnings(letter, e.scope.Subject.Locale)...)
	if !e.tool.Does(catalog.SendDraft) {
		return
	}
	// Whatever shows an action shows its arguments, so no one consents to a bare id.
	shown := maps.Clone(e.content.Arguments)
	shown["to"], shown["subject"], shown["body"] = letter.To, letter.Subject, letter.Body
	var files []any
	for _, a := range letter.Attachments {
		files = append(files, a.File)
	}
	if files != nil {
		shown["attachments"] = files
	}
	e.content.Arguments, e.content.Request.Path = shown, letter.To
	if len(letter.Conflicts) > 0 {
		e.askVerification()
	}
}

// askVerification lets no draft that rests on a conflict go out without staff, whatever the rules allow.
func (e *evaluation) askVerification() {
	v := &e.verdict
	need := action.Need{Quorum: 1, AnswerWithin: action.DefaultApproveWithin, ValidFor: action.DefaultValidFor}
	if i := slices.IndexFunc(v.Needs, func(n action.Need) bool { return n.Group != "" }); i >= 0 {
		need = v.Needs[i]
	} else if library, err := e.edition.library(e.letter.Source); err == nil {
		need.Group = library.ValidatedBy
	}
	need.Asked = []action.Reason{{Rule: "aval.conflict", Why: i18n.Say(e.scope.Subject.Locale, "sources.verify")}}
	v.Decision, v.Needs = action.Approve, action.AddNeed(v.Needs, need)
}

// describeLetter tells the agent what was found in its draft, and marks an action that staff are to send.
func (e *evaluation) describeLetter(a *action.Action) {
	if a.Manual = e.tool.Manual(); e.tool.Does(catalog.WriteDraft) {
		found := e.scope.Draft.(map[string]any)
		a.Payload.Result = exact.Marshal(map[string]any{
			"draft": a.ID, "conflicts": found["conflicts"], "unsupported": found["unsupported"],
			"needs_verification": len(e.letter.Conflicts)+len(e.letter.Unsupported) > 0,
		})
	}
}
