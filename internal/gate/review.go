package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/store"
)

// A Review is what staff see beyond the user's share.
type Review struct {
	Tenant    string        `json:"tenant"`
	User      string        `json:"user,omitempty" doc:"Absent for an anonymous visitor."`
	Locale    string        `json:"locale,omitempty" doc:"The user's: that of the summary, and the one to write to them in."`
	Timezone  string        `json:"timezone,omitempty"`
	Effect    action.Effect `json:"effect,omitempty"`
	AskedTool string        `json:"asked_tool,omitempty" doc:"The name that the agent gave, if no tool has it."`
	Given     exact.Object  `json:"given,omitzero" doc:"The arguments less the bound ones: what a correction starts from."`
	Erased    bool          `json:"erased,omitzero" doc:"Its personal data has been deleted."`

	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
	AskedAt     time.Time `json:"asked_at,omitzero" doc:"When those whom it last waited for were asked."`
	ConfirmedAt time.Time `json:"confirmed_at,omitzero" doc:"When the user confirmed it."`

	Asked     []action.Reason `json:"asked,omitempty" doc:"The rules that ask for approval or hand off, and why."`
	Awaited   []string        `json:"awaited,omitempty" doc:"The groups whose approval is missing."`
	Quorums   []Quorum        `json:"quorums,omitempty"`
	Approvers []string        `json:"approvers,omitempty"`
	TakenBy   string          `json:"taken_by,omitempty" doc:"Who last took its letter, to send by hand."`
	Notes     []action.Note   `json:"notes,omitempty"`

	Own      bool `json:"own,omitzero" doc:"It is the caller's own request, so a colleague must decide."`
	Approved bool `json:"approved,omitzero" doc:"The caller has approved it already."`
}

// A Quorum is how far one group is with its approvals.
type Quorum struct {
	Group  string `json:"group"`
	Needed int    `json:"needed"`
	Given  int    `json:"given"`
}

// A Verb is something that a person can do with an action. Each is a method of Gate, and ends a route of the API.
type Verb string

// What the user can do.
const (
	VerbConfirm Verb = "confirm"
	VerbDecline Verb = "decline"
	VerbCancel  Verb = "cancel"
	VerbReply   Verb = "reply"
	VerbDispute Verb = "dispute"
)

// What staff can do.
const (
	VerbApprove  Verb = "approve"
	VerbReject   Verb = "reject"
	VerbAsk      Verb = "ask"
	VerbCorrect  Verb = "correct"
	VerbResolve  Verb = "resolve"
	VerbDismiss  Verb = "dismiss"
	VerbClaim    Verb = "claim"
	VerbRelease  Verb = "release"
	VerbAnswer   Verb = "answer"
	VerbClose    Verb = "close"
	VerbTakeOver Verb = "take-over"
	VerbHandBack Verb = "hand-back"
	VerbMarkDone Verb = "mark-done"
)

// Allows reports whether verb is among v.May.
func (v *View) Allows(verb Verb) bool { return slices.Contains(v.May, verb) }

// addReview gives v the share of staff.
func (g *Gate) addReview(v *View, c *auth.Caller, a *action.Action, p *action.Payload) {
	r := &Review{
		Tenant: a.Tenant, Locale: p.Subject.Locale, Timezone: p.Subject.Timezone, Effect: a.Effect, AskedTool: p.AskedTool,
		Given: p.Given, Erased: a.Payload == nil, CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt, AskedAt: a.AskedAt,
		Approvers: a.Approvers(), TakenBy: a.TakenBy, Notes: p.Notes, Approved: hasApproved(c.Principal, a), Asked: g.handoffReasons(a, p),
	}
	if p.Subject.Verified {
		r.User = p.Subject.UserID
	}
	if a.Status.Waiting() {
		r.Awaited = a.AwaitedGroups()
	}
	for _, n := range a.Needs {
		if n.Group != "" {
			lacking := slices.DeleteFunc(a.Missing(), func(m action.Need) bool { return m.Group != n.Group })
			r.Asked = append(r.Asked, n.Asked...)
			r.Quorums = append(r.Quorums, Quorum{Group: n.Group, Needed: n.Quorum, Given: n.Quorum - len(lacking)})
		}
	}
	for _, consent := range a.Consents {
		if consent.Staff == "" {
			r.ConfirmedAt = consent.At
		}
	}
	v.Review = r
	if a.Status.Open() || len(a.Listed) > 0 {
		err := checkNotOwn(g.store.Read(context.Background()), c.Principal, a)
		if r.Own = errors.Is(err, ErrOwnRequest); err == nil {
			v.May = staffVerbs(c, a)
		}
	}
}

// handoffReasons returns the rule that handed a off, with the reason that today's catalogue gives for it.
func (g *Gate) handoffReasons(a *action.Action, p *action.Payload) []action.Reason {
	if a.Case == (action.Case{}) || a.RefusedBy == "" {
		return nil
	}
	reason := action.Reason{Rule: a.RefusedBy}
	if forbidden := g.Catalog().Forbids(a.RefusedBy); forbidden != nil && a.Code == action.Forbidden {
		reason.Why = forbidden.What.In(p.Subject.Locale)
	}
	if tool := g.Catalog().Tools[a.Tool]; tool != nil {
		for _, rule := range tool.Rules {
			if rule.ID == a.RefusedBy {
				reason.Why = rule.Reason.In(p.Subject.Locale)
			}
		}
	}
	return []action.Reason{reason}
}

func hasApproved(p *store.Principal, a *action.Action) bool {
	return slices.ContainsFunc(a.Consents, func(c action.Consent) bool {
		return c.Staff != "" && (c.Staff == p.ID || samePerson(c.Name, p.Name))
	})
}

// verbs gathers what can be done.
type verbs []Verb

func (vs *verbs) add(when bool, more ...Verb) {
	if when {
		*vs = append(*vs, more...)
	}
}

// staffVerbs returns what a member of staff can do with an action that is not their own.
func staffVerbs(c *auth.Caller, a *action.Action) []Verb {
	var may verbs
	may.add(a.Status == action.Unknown, VerbResolve)
	if !handles(c, a) {
		return may
	}
	p := c.Principal
	helps := !hasApproved(p, a) && a.Helps(action.Consent{Staff: p.ID, Groups: p.Groups})
	may.add(a.Status.WithStaff() && helps, VerbApprove)
	may.add(a.Status.WithStaff(), VerbReject, VerbAsk, VerbCorrect)
	may.add(a.Status == action.Drafted && !a.Dismissed, VerbDismiss)

	mine := a.Case.Open() && checkNotClaimed(c, a) == nil
	may.add(a.Case.State == action.CaseOpen, VerbClaim)
	may.add(a.Case.State == action.CaseClaimed, VerbRelease)
	may.add(mine, VerbAnswer, VerbClose)
	may.add(canBeWithdrawn(a) || mine && !a.Case.TakenOver, VerbTakeOver)
	may.add(mine && a.Case.TakenOver, VerbHandBack)
	may.add(a.Held() || a.AwaitsHand() || mine && (a.Code == action.TakenOver || a.Code == action.TakenThenStale), VerbMarkDone)
	may.add(a.AwaitsHand(), VerbTake)
	return may
}

func userVerbs(a *action.Action) []Verb {
	var may verbs
	may.add(a.Status == action.AwaitingConfirmation, VerbConfirm, VerbDecline)
	may.add(a.Status.Waiting(), VerbCancel)
	may.add(takesReply(a), VerbReply)
	may.add(disputable(a), VerbDispute)
	return may
}
