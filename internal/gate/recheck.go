package gate

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/telemetry"
)

const (
	// maxChanges is the re-check at which an action that keeps changing is handed off.
	maxChanges = 3
	// factsLife is how old facts may be at dispatch. Only a node that was paused comes near it.
	factsLife = 2 * checkPatience
	// staleFacts is the obstacle of an evaluation that something overtook. It is never stored.
	staleFacts action.Code = "stale_facts"
)

// runNow runs an approved action for the request that let it run, and returns it as it then stands.
func (g *Gate) runNow(ctx context.Context, a *action.Action) *action.Action {
	done, ok := g.attend(a.ID)
	if ok {
		defer done()
		// A person's consent stands even if they close the page.
		next, err := g.run(context.WithoutCancel(ctx), a)
		if !errors.Is(err, store.ErrChanged) {
			g.warn("could not run an approved action; it will be tried again", a.ID, err)
			return next
		}
	}
	// Step, here or on another node, came first.
	next, err := g.await(ctx, a.ID, checkPatience, func(a *action.Action) bool { return a.Status != action.Running })
	if err != nil {
		return a
	}
	return next
}

// run checks an approved action again, or an unknown one that may be sent again, and dispatches it if all is well. It
// returns the last state that is known to be stored.
func (g *Gate) run(ctx context.Context, a *action.Action) (*action.Action, error) {
	ctx = telemetry.Resume(ctx, a.Payload.Trace)
	for range 3 {
		e, err := g.recheck(ctx, a)
		if err != nil {
			return a, err
		}
		next := *a
		var obstacle action.Code
		err = g.store.Write(func(tx *store.Tx) (err error) {
			obstacle, err = g.start(ctx, tx, &next, e)
			return err
		})
		switch {
		case err != nil:
			return a, err
		case obstacle == "":
			return g.dispatch(ctx, &next, e), nil
		case obstacle != staleFacts:
			return &next, nil
		}
	}
	return a, nil // its target is in demand: it is due again when its lease ends
}

// recheck judges a again: on fresh facts, today's catalogue and the user's present attributes.
func (g *Gate) recheck(ctx context.Context, a *action.Action) (*evaluation, error) {
	who, err := currentSubject(g.store.Read(ctx), a)
	if err != nil {
		return nil, err
	}
	epoch, err := g.store.Epoch(ctx)
	if err != nil {
		return nil, err
	}
	e := g.evaluate(ctx, g.edition.Load(), a, who, a.Tool)
	e.shown = &a.Payload.Content
	if e.tool != nil && e.tool.Effect != action.Execute {
		e.tool = nil
	}
	if e.admit(map[string]any(a.Payload.Given)) && e.notStopped(epoch.Stops) {
		e.judge()
	}
	e.showWitness()
	return e, ctx.Err()
}

func currentSubject(r store.Reader, a *action.Action) (*action.Subject, error) {
	conv, err := r.Conversation(a.Conversation)
	if err != nil {
		return nil, err
	}
	return subjectIn(conv, a), nil
}

// subjectIn returns a's subject with the attributes that the app last gave, and all that its model has read.
func subjectIn(conv *store.Conversation, a *action.Action) *action.Subject {
	who := a.Payload.Subject
	if who.Exposure = conv.Subject.Exposure; conv.User == a.User {
		who.Attrs = conv.Subject.Attrs
	}
	return &who
}

// start sets a running, or deals with the obstacle that it returns. No effect is dispatched but through here.
func (g *Gate) start(ctx context.Context, tx *store.Tx, a *action.Action, e *evaluation) (action.Code, error) {
	checked := *a
	obstacle, err := g.findObstacle(tx, &checked, e)
	switch {
	case err != nil || obstacle == staleFacts:
		return obstacle, err
	case obstacle == "":
		*a = checked
		e.noteVerdict(a)
		if a.Attempts == 0 {
			a.Idempotent = e.tool.Idempotent
		}
		a.Status, a.Code, a.Attempts = action.Running, "", a.Attempts+1
		a.Deadline = tx.Now.Add(e.tool.Call.Backend.Timeout + deadlineGrace)
		a.DueAt = a.Deadline
		return "", tx.Save(a, event(ctx, nil, audit.Dispatched, a))
	case a.Status == action.Unknown: // whatever stops a second attempt, the first may have happened
		return obstacle, tx.Postpone(a, nextInquiry(a, tx.Now))
	}
	*a = checked
	return obstacle, g.turnBack(ctx, tx, a, e, obstacle)
}

// findObstacle makes the checks that must hold in the very transaction that sets an action running. It brings a's
// needs and consents up to date.
func (g *Gate) findObstacle(tx *store.Tx, a *action.Action, e *evaluation) (action.Code, error) {
	conv, halt, err := findHalt(tx, a)
	if err != nil || halt != "" {
		return halt, err
	}
	busy, lastRun, err := tx.OthersOnTarget(a)
	if err != nil || busy {
		return action.TargetBusy, err
	}
	who := subjectIn(conv, a)
	sameSubject := who.Exposure == e.scope.Subject.Exposure && reflect.DeepEqual(who.Attrs, e.scope.Subject.Attrs)
	switch {
	case lastRun > e.since, !sameSubject, e.edition != g.edition.Load(), e.verdict.Code == action.Stopped:
		return staleFacts, nil
	case tx.Now.Sub(e.scope.Now) > factsLife:
		return staleFacts, nil
	case !e.verdict.Decision.Permits():
		return cmp.Or(e.verdict.Code, action.CheckFailed), nil // no code would read as no obstacle
	case e.hash != a.Payload.Hash, e.targetKey != a.TargetKey:
		return action.Changed, nil
	}
	if obstacle, err := checkConsents(tx, a, e.verdict.Needs); obstacle != "" || err != nil || a.Attempts > 0 {
		return obstacle, err
	}
	if a.Manual {
		return action.ToSend, nil
	}
	if g.calls.full(e.line()) {
		return action.BackendBusy, nil
	}
	if e.absent {
		return action.NoRunner, nil
	}
	return e.depart(tx)
}

// findHalt returns what forbids a to leave Aval now, whatever the facts are, or else its conversation.
func findHalt(tx *store.Tx, a *action.Action) (*store.Conversation, action.Code, error) {
	if !tx.Now.Before(a.ExpiresAt) {
		return nil, action.ConsentExpired, nil
	}
	conv, revoked, err := checkConversations(tx.Reader, a)
	if err != nil || revoked {
		return nil, action.Revoked, err
	}
	stops, err := tx.Stops()
	if err != nil || stops.Hold(a.Tenant, a.Tool) {
		return nil, action.Stopped, err
	}
	if paused(conv, a) {
		return nil, action.Paused, nil
	}
	return conv, "", nil
}

// checkConversations returns a's conversation, and whether that one, or the one it was confirmed in, is revoked.
func checkConversations(r store.Reader, a *action.Action) (own *store.Conversation, revoked bool, err error) {
	if own, err = r.Conversation(a.Conversation); err != nil || own.Revoked {
		return own, true, err
	}
	for _, consent := range a.Consents {
		if consent.Conversation != "" && consent.Conversation != own.ID {
			if other, err := r.Conversation(consent.Conversation); err != nil || other.Revoked {
				return own, true, err
			}
		}
	}
	return own, false, nil
}

// checkConsents counts approvals by the rights that their givers have now, against all that the rules now ask.
func checkConsents(tx *store.Tx, a *action.Action, needs []action.Need) (action.Code, error) {
	var standing []action.Consent
	for _, consent := range a.Consents {
		if consent.Staff != "" {
			p, err := tx.Principal(consent.Staff)
			if err != nil {
				return "", err
			}
			if !p.Has(store.Approver) || !p.Serves(a.Tenant) || len(sharedGroups(p, a.Groups())) == 0 {
				continue
			}
			consent.Groups = slices.Clone(p.Groups)
		}
		standing = append(standing, consent)
	}
	a.Consents = standing
	obstacle := action.ConsentNeeded
	if len(a.Missing()) > 0 {
		obstacle = action.RightWithdrawn
	}
	for _, n := range needs {
		a.Needs = action.AddNeed(a.Needs, n)
	}
	switch a.Advance(tx.Now); {
	case a.Status != action.Approved:
		return obstacle, nil
	case a.Lapsed(tx.Now):
		return action.ConsentExpired, nil
	}
	return "", nil
}

// turnBack deals with an approved action that cannot run now.
func (g *Gate) turnBack(ctx context.Context, tx *store.Tx, a *action.Action, e *evaluation, obstacle action.Code) error {
	if done, err := turnBackManual(ctx, tx, a, obstacle); done {
		return err
	}
	switch obstacle {
	case action.ConsentExpired:
		return expire(ctx, tx, a)
	case action.Revoked:
		return end(ctx, tx, nil, a, action.Cancelled, obstacle)
	case action.Stopped, action.Paused, action.TargetBusy, action.Drifted, action.CheckFailed, action.NoRunner, action.BackendBusy:
		return hold(ctx, tx, a, obstacle)
	case action.Changed:
		return g.askAgain(ctx, tx, a, e)
	case action.ConsentNeeded, action.RightWithdrawn:
		a.Code = obstacle
	default:
		a.Edit().Say = e.verdict.Say
		if a.End(action.Blocked, obstacle); e.verdict.Decision == action.Handoff {
			a.End(action.HandedOff, obstacle)
		}
	}
	e.noteVerdict(a)
	return tx.Save(a, event(ctx, nil, audit.Rechecked, a))
}

// hold keeps an action approved, to be tried again until its consent expires. Each new reason is recorded once.
func hold(ctx context.Context, tx *store.Tx, a *action.Action, why action.Code) error {
	if a.Code == why {
		return tx.Postpone(a, earliest(backOff(a.UpdatedAt, tx.Now, 10*time.Second), a.ExpiresAt))
	}
	a.Code, a.DueAt = why, earliest(tx.Now.Add(time.Second), a.ExpiresAt)
	return tx.Save(a, event(ctx, nil, audit.Rechecked, a))
}

// askAgain replaces an action that is no longer what was consented to.
func (g *Gate) askAgain(ctx context.Context, tx *store.Tx, old *action.Action, e *evaluation) error {
	if old.Changes+1 >= maxChanges {
		return end(ctx, tx, nil, old, action.HandedOff, action.KeepsChanging)
	}
	a := g.newAction(old.Tenant, old.User, old.Conversation, old.ConversationRef)
	e.describe(a)
	a.Code, a.Changes, a.RepeatKey, a.RepeatOf = action.Changed, old.Changes+1, old.RepeatKey, old.RepeatOf
	if len(a.Needs) == 0 { // whoever was asked about the old one is asked about the new
		a.Needs = old.Needs
	}
	a.Advance(tx.Now)
	if err := supersede(ctx, tx, nil, old, a, action.Changed); err != nil {
		return err
	}
	return tx.Save(a, event(ctx, nil, audit.Proposed, a))
}
