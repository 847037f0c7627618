package gate

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

func becomeUnknown(a *action.Action, why action.Code, now time.Time) {
	if a.UnknownSince.IsZero() {
		a.UnknownSince = now
	}
	a.Status, a.Code = action.Unknown, why
	a.DueAt = nextInquiry(a, now)
}

func nextInquiry(a *action.Action, now time.Time) time.Time {
	return backOff(a.UnknownSince, now, 10*time.Minute)
}

// reconcile looks for proof that an unknown action happened. Failing that it sends it again, if the tool is idempotent
// and the action passes every check that it passed the first time. "Not done yet" never ends it.
func (g *Gate) reconcile(ctx context.Context, a *action.Action) error {
	if !g.followsTwin(ctx, a) && g.provenDone(ctx, a) {
		a.End(action.Succeeded, action.Reconciled)
		return g.store.Write(func(tx *store.Tx) error { return tx.Save(a, event(ctx, nil, audit.Finished, a)) })
	}
	if tool := g.Catalog().Tools[a.Tool]; tool != nil && tool.Idempotent && a.Idempotent && g.now().Before(a.ExpiresAt) {
		_, err := g.run(ctx, a)
		return err
	}
	return g.store.Write(func(tx *store.Tx) error { return tx.Postpone(a, nextInquiry(a, tx.Now)) })
}

// followsTwin reports whether the same call may be the last that succeeded on a's target. Then reconcile.done would
// see the effect of that one, and prove nothing of a.
func (g *Gate) followsTwin(ctx context.Context, a *action.Action) bool {
	last, err := g.store.Read(ctx).LastSuccessOnTarget(a.TargetKey)
	if err != nil {
		return !errors.Is(err, store.ErrNotFound)
	}
	return last.RepeatKey == a.RepeatKey
}

// provenDone asks the tool's reconcile.done: today's or, if that gives no answer, the one that a was dispatched under.
func (g *Gate) provenDone(ctx context.Context, a *action.Action) bool {
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	ask := func(ed *edition) (done, answered bool) {
		e := g.evaluate(ctx, ed, a, &a.Payload.Subject, a.Tool)
		if e.tool == nil || e.tool.Done == nil {
			return false, false
		}
		e.scope.Args = a.Payload.Content.Arguments
		done, err := e.tool.Done.Bool(&e.scope)
		return done && err == nil, err == nil
	}
	current := g.edition.Load()
	done, answered := ask(current)
	if answered || current.Digest == a.Catalog {
		return done
	}
	earlier, err := g.earlierEdition(ctx, a.Catalog)
	if err != nil {
		g.warn("could not load the catalogue that an action was dispatched under", a.ID, err)
		return false
	}
	done, _ = ask(earlier)
	return done
}

// Resolve ends an unknown action with what staff found out, and a note of how. It returns any other action unchanged.
func (g *Gate) Resolve(ctx context.Context, c *auth.Caller, id string, found action.Status, note string) (*View, error) {
	switch {
	case c.Party != auth.Staff && c.Party != auth.Operator:
		return nil, ErrForbidden
	case found != action.Succeeded && found != action.Failed:
		return nil, &InputError{"outcome", "be succeeded or failed"}
	case strings.TrimSpace(note) == "":
		return nil, &InputError{"note", "say how the outcome was found"}
	}
	if err := checkComment("note", note); err != nil {
		return nil, err
	}
	a, err := g.change(ctx, c, id, func(tx *store.Tx, a *action.Action) error {
		if a.Status != action.Unknown {
			return nil
		}
		if err := checkNotOwn(tx.Reader, c.Principal, a); err != nil {
			return err
		}
		addNote(a, c, found, note, tx.Now)
		a.End(found, action.ByStaff)
		return tx.Save(a, event(ctx, c, audit.Finished, a))
	})
	if err != nil {
		return nil, err
	}
	return g.view(c, a), nil
}
