package gate

import (
	"context"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/telemetry"
)

// A Proposal is a tool call that a model wants to make.
type Proposal struct {
	Tool           string
	Arguments      any    // a value of package exact
	RepeatOf       string // the earlier action that this one repeats on purpose
	IdempotencyKey string

	// For a door that speaks while the call is under way. Both are optional.
	Named    func(id string) // is told the id that the action will have, if it is a new one
	Progress func(backend.Progress)
}

// Propose judges a proposal and takes it as far as it can go without a person: to a refusal, a result, or a wait.
func (g *Gate) Propose(ctx context.Context, c *auth.Caller, p Proposal) (*View, error) {
	if c.Party != auth.Agent {
		return nil, ErrForbidden
	}
	if err := g.store.Writable(); err != nil { // a read that cannot be recorded is not made
		return nil, err
	}
	conv := c.Conversation
	a := g.newAction(conv.Subject.Tenant, conv.User, conv.ID, conv.Ref)
	ed := g.edition.Load()
	e := g.evaluate(ctx, ed, a, ed.localize(&conv.Subject), p.Tool)
	if err := e.readExposure(); err != nil {
		return nil, err
	}
	if e.progress = p.Progress; p.Named != nil {
		p.Named(a.ID)
	}
	if e.tool != nil && e.tool.Effect == action.Read && !e.tool.Internal {
		return g.read(ctx, c, a, e, p.Arguments)
	}
	if e.tool != nil && e.tool.Effect == action.Execute {
		p.takeRepeatArgument()
	}
	s := &submission{Proposal: p, by: c, users: conv.Users(), action: a, evaluation: e}
	if e.tool == nil {
		return g.reachStaff(ctx, s)
	}
	return g.submit(ctx, s)
}

func (g *Gate) newAction(tenant, user, conversation, conversationRef string) *action.Action {
	now := g.now()
	return &action.Action{
		ID: action.NewID("act", now), CreatedAt: now,
		Tenant: tenant, User: user, Conversation: conversation, ConversationRef: conversationRef,
	}
}

// A submission is a proposal, other than a read, on its way into the store.
type submission struct {
	Proposal
	*evaluation
	by       *auth.Caller
	users    []string       // the pseudonyms whose earlier actions it could repeat
	action   *action.Action // what it becomes, unless it is a repeat
	corrects *action.Action // the action that staff mean it to replace, if any

	repeatKeys []string // one for each of users, once it is admitted
	repeated   *action.Action
}

func (g *Gate) submit(ctx context.Context, s *submission) (*View, error) {
	admitted := s.admit(s.Arguments)
	if admitted {
		s.findRepeatKeys()
	}
	// Repeats are settled before rules: after a cancellation, the rules would refuse to cancel.
	earlier, err := s.findRepeated(g.store.Read(ctx))
	if err != nil {
		return nil, err
	}
	if earlier == nil && admitted && s.verdict.Code == "" && s.notStopped(s.by.Stops) {
		s.judge()
	}

	working := g.startWork()
	if working {
		defer g.working.Done()
	}
	err = g.store.Write(func(tx *store.Tx) (err error) {
		if s.repeated = earlier; earlier == nil { // its twin may have come in meanwhile
			if s.repeated, err = s.findRepeated(tx.Reader); err != nil {
				return err
			}
		}
		if s.repeated != nil {
			if handedOff, err := s.countRepeat(ctx, tx); handedOff || err != nil {
				return err
			}
			return s.recordRepeat(ctx, tx)
		}
		return s.record(ctx, tx, working)
	})
	a := s.action
	switch {
	case err != nil:
		return nil, err
	case s.repeated != nil:
		return g.show(ctx, s.by, s.repeated, g.viewRepeated(s.by, s.repeated))
	case a.Status == action.Running:
		a = g.dispatch(ctx, a, s.evaluation)
	case a.Status == action.Approved && a.Code == "": // its facts went stale
		a = g.runNow(ctx, a)
	}
	return g.show(ctx, s.by, a, g.view(s.by, a))
}

// record stores the new action and, if it needs nobody's consent and mayStart is set, sets it running.
func (s *submission) record(ctx context.Context, tx *store.Tx, mayStart bool) error {
	a := s.action
	if err := s.checkStanding(tx); err != nil {
		return err
	}
	if err := s.checkLimits(tx); err != nil {
		return err
	}
	s.describe(a)
	switch {
	case !s.verdict.Decision.Permits() && s.corrects != nil: // what staff try is no strike against the conversation
	case !s.verdict.Decision.Permits():
		if err := s.countRefusal(tx, a); err != nil {
			return err
		}
	case a.Effect == action.Prepare:
		a.End(action.Drafted, "")
	default:
		if err := s.open(ctx, tx); err != nil {
			return err
		}
	}
	if err := tx.Save(a, event(ctx, s.by, audit.Proposed, a)); err != nil {
		return err
	}
	if a.Status != action.Invalid { // a corrected proposal may come under the same key
		if err := s.keepIdempotencyKey(tx, a); err != nil {
			return err
		}
	}
	if a.Status != action.Approved || !mayStart {
		return nil
	}
	_, err := s.gate.start(ctx, tx, a, s.evaluation)
	return err
}

// checkStanding looks for what has happened while the facts were read.
func (s *submission) checkStanding(tx *store.Tx) error {
	conv, err := tx.Conversation(s.action.Conversation)
	switch {
	case err != nil:
		return err
	case conv.Revoked && s.corrects == nil:
		return auth.ErrCredential
	case !s.verdict.Decision.Permits() || s.targetKey == "":
		return nil
	case s.corrects == nil && paused(conv, s.action):
		s.refuse(action.Suspend, action.Paused, "")
		return nil
	}
	s.action.TargetKey = s.targetKey
	busy, _, err := tx.OthersOnTarget(s.action)
	if busy {
		s.refuse(action.Suspend, action.TargetBusy, "")
	}
	return err
}

// open makes a permitted effect wait for its consents, in place of whatever the user had waiting for the same thing.
func (s *submission) open(ctx context.Context, tx *store.Tx) error {
	a := s.action
	if a.RepeatOf = s.RepeatOf; a.RepeatOf != "" && len(a.Needs) == 0 {
		a.Needs = []action.Need{action.ConfirmationNeed()}
	}
	if s.corrects != nil {
		if err := supersede(ctx, tx, s.by, s.corrects, a, action.Corrected); err != nil {
			return err
		}
	}
	if err := s.supersedeWaiting(ctx, tx); err != nil {
		return err
	}
	if handedOff, err := s.countPermitted(tx); handedOff || err != nil {
		return err
	}
	advance(a, tx.Now)
	a.Payload.Trace = telemetry.Traceparent(ctx)
	a.RepeatKey = s.repeatKeys[0]
	return tx.SetAlias(a.RepeatKey, store.Alias{Action: a.ID, RepeatKey: a.RepeatKey})
}

// replaceable returns what the user has waiting for the same tool and target.
func (s *submission) replaceable(tx *store.Tx) (waiting []*action.Action, err error) {
	for _, user := range s.users {
		open, err := tx.OpenOnTarget(user, s.targetKey)
		if err != nil {
			return nil, err
		}
		for _, old := range open {
			if old.Tool == s.tool.Name && old.Status.Waiting() {
				waiting = append(waiting, old)
			}
		}
	}
	return waiting, nil
}

func (s *submission) supersedeWaiting(ctx context.Context, tx *store.Tx) error {
	waiting, err := s.replaceable(tx)
	if err != nil {
		return err
	}
	for _, old := range waiting {
		if old.Lapsed(tx.Now) {
			err = expire(ctx, tx, old)
		} else {
			err = supersede(ctx, tx, s.by, old, s.action, action.NewerProposal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// supersede ends old in favour of next, which the caller is about to save.
func supersede(ctx context.Context, tx *store.Tx, by *auth.Caller, old, next *action.Action, why action.Code) error {
	if next.Replaces == "" {
		next.Replaces = old.ID
		next.Payload.Differences = next.Payload.Content.DifferencesFrom(&old.Payload.Content)
	}
	old.ReplacedBy = next.ID
	return end(ctx, tx, by, old, action.Superseded, why)
}
