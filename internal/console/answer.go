package console

import (
	"errors"
	"net/http"
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
)

// answer handles every form of the review page. What she wrote is kept if her answer is not accepted.
func (c *Console) answer(v *visit) error {
	verb := gate.Verb(v.field("verb"))
	if v.field("comment") == "" && slices.Contains([]gate.Verb{gate.VerbReject, gate.VerbAsk, gate.VerbAnswer, gate.VerbResolve}, verb) {
		v.object(http.StatusUnprocessableEntity, v.say("review.needs_words"))
		return c.showReview(v)
	}
	switch err := c.give(v, verb); {
	case err == nil:
		return v.redirect(actionPath(v.PathValue("id")))
	case v.tooLate(err), v.objects(err):
		return c.showReview(v)
	default:
		return err
	}
}

// tooLate reports whether err means that the page was out of date, and if so notes it for the next one.
func (v *visit) tooLate(err error) bool {
	switch {
	case errors.Is(err, gate.ErrClaimed):
		v.object(http.StatusConflict, v.say("review.claimed_first"))
	case errors.Is(err, gate.ErrMovedOn), errors.Is(err, gate.ErrStaleHash), errors.Is(err, gate.ErrNotYet):
		v.object(http.StatusConflict, v.say("review.stale"))
	default:
		return false
	}
	return true
}

func (v *visit) answered() gate.Answer {
	return gate.Answer{Action: v.PathValue("id"), Hash: v.field("hash"), Comment: v.field("comment")}
}

func (c *Console) give(v *visit, verb gate.Verb) (err error) {
	g, ctx, who, ans := c.Gate, v.Context(), v.caller, v.answered()
	wrote := func(view *gate.View) bool {
		return slices.ContainsFunc(view.Review.Notes, func(n action.Note) bool {
			return n.Status == view.Status && n.By == who.Principal.Name && n.Text == ans.Comment
		})
	}
	switch verb {
	case gate.VerbApprove:
		return c.decide(v, func() (*gate.View, error) { return g.Approve(ctx, who, ans) },
			func(view *gate.View) bool { return view.Review.Approved })
	case gate.VerbReject:
		return c.decide(v, func() (*gate.View, error) { return g.Reject(ctx, who, ans) },
			func(view *gate.View) bool { return view.Status == action.Rejected && wrote(view) })
	case gate.VerbAsk:
		return c.decide(v, func() (*gate.View, error) { return g.Ask(ctx, who, ans) },
			func(view *gate.View) bool { return view.Question == ans.Comment })
	case gate.VerbResolve:
		found := action.Status(v.field("outcome"))
		return c.decide(v, func() (*gate.View, error) { return g.Resolve(ctx, who, ans.Action, found, ans.Comment) },
			func(view *gate.View) bool { return view.Status == found && wrote(view) })
	case gate.VerbMarkDone:
		_, err = g.MarkDone(ctx, who, ans)
	case gate.VerbDismiss:
		_, err = g.Dismiss(ctx, who, ans.Action)
	case gate.VerbClaim:
		_, err = g.Claim(ctx, who, ans.Action)
	case gate.VerbRelease:
		_, err = g.Release(ctx, who, ans.Action)
	case gate.VerbAnswer:
		_, err = g.AnswerCase(ctx, who, ans.Action, ans.Comment)
	case gate.VerbClose:
		_, err = g.CloseCase(ctx, who, ans.Action, ans.Comment)
	case gate.VerbTakeOver:
		_, err = g.TakeOver(ctx, who, ans.Action)
	case gate.VerbHandBack:
		_, err = g.HandBack(ctx, who, ans.Action)
	default:
		err = errBadForm
	}
	return err
}

// decide gives an answer only from a page that is up to date. The gate returns an action that no longer waits
// unchanged, so counted must tell her answer from a colleague's.
func (c *Console) decide(v *visit, give func() (*gate.View, error), counted func(*gate.View) bool) error {
	view, err := c.Gate.Get(v.Context(), v.caller, v.PathValue("id"))
	if err == nil && seen(view) == v.field("seen") {
		view, err = give()
	}
	if err == nil && !counted(view) { // the second half of a double click finds the first counted
		err = gate.ErrMovedOn
	}
	return err
}
