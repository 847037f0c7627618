package evidence

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A Stage is how far an action got.
type Stage string

// The three stages, and the state of not knowing.
const (
	Proposed   Stage = "proposed"   // asked for, and never cleared to run
	Authorised Stage = "authorised" // cleared by the rules and by everyone asked; it has had no effect
	Executed   Stage = "executed"
	Uncertain  Stage = "uncertain" // it may or may not have been executed
)

// Label names the stage in a language.
func (s Stage) Label(locale string) string { return i18n.Say(locale, "audit.stage."+string(s)) }

// A Story is what the log says of one action, in plain words. It is told from the events alone, so it is as sound as
// the chain and outlives the payload.
type Story struct {
	Action  string        `json:"action"`
	Tool    string        `json:"tool,omitempty"`
	Tenant  string        `json:"tenant"`
	Effect  action.Effect `json:"effect,omitempty"`
	Status  action.Status `json:"status"`
	Stage   Stage         `json:"stage" enum:"proposed,authorised,executed,uncertain"`
	Partial bool          `json:"partial,omitzero" doc:"Events are missing: retention removed them, or a restore lost them."`

	Decision  action.Decision `json:"decision,omitempty" doc:"The one that it was dispatched under, or else the latest."`
	Rules     []string        `json:"rules"`
	Catalog   string          `json:"catalog,omitempty" doc:"The digest of the catalogue that has those rules."`
	Confirmed bool            `json:"confirmed" doc:"The user confirmed it, and before any dispatch."`
	Approvers []string        `json:"approvers" doc:"The staff who approved it before any dispatch."`

	Outcome    string `json:"outcome" doc:"Was it only proposed, authorised, or executed?"`
	Permission string `json:"permission" doc:"Which rule allowed or refused it?"`
	Consent    string `json:"consent" doc:"Was it confirmed before it ran?"`
	Steps      []Step `json:"steps"`
}

// A Step is one event of a story.
type Step struct {
	Seq   int64     `json:"seq"`
	Time  time.Time `json:"time"`
	Stage Stage     `json:"stage" enum:"proposed,authorised,executed,uncertain" doc:"Where the action stood after it."`
	Text  string    `json:"text"`
}

// Explain tells an action's story in the reader's language, with its times in UTC. One of another tenant is not found.
func (l *Log) Explain(ctx context.Context, c *auth.Caller, id, locale string) (*Story, error) {
	return l.ExplainIn(ctx, c, id, locale, time.UTC)
}

// ExplainIn is Explain in another time zone.
func (l *Log) ExplainIn(ctx context.Context, c *auth.Caller, id, locale string, zone *time.Location) (*Story, error) {
	if MayRead(c) && !action.IsID(id) {
		return nil, gate.ErrNotFound
	}
	var events []*audit.Event
	err := l.List(ctx, c, Filter{Action: id}, func(rec *audit.Record) error {
		ev, err := Decode(rec)
		ev.Time = ev.Time.In(zone)
		events = append(events, &ev)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(events) == 0 {
		return nil, gate.ErrNotFound
	}
	return Tell(events, locale), nil
}

// Tell is Explain for a door that has one action's events, at least one, and has checked the reader's right itself.
func Tell(events []*audit.Event, locale string) *Story {
	first := events[0]
	t := &telling{locale: locale, latest: first, judged: first, Story: Story{
		Action: first.Action, Tool: first.Tool, Tenant: first.Tenant, Stage: Proposed, Partial: first.Kind != audit.Proposed,
	}}
	for _, ev := range events {
		t.follow(ev)
		t.Steps = append(t.Steps, Step{Seq: ev.Seq, Time: ev.Time, Stage: t.Stage, Text: Describe(ev, locale)})
	}
	t.Effect, t.Status = first.Effect, t.latest.Status
	t.Decision, t.Rules, t.Catalog = t.judged.Decision, t.judged.Rules, t.judged.Catalog
	t.Outcome, t.Permission, t.Consent = t.outcome(), t.permission(), t.consent()
	return &t.Story
}

// A telling is a story as far as its events have been followed.
type telling struct {
	Story
	locale     string
	latest     *audit.Event // that gave the action a status
	judged     *audit.Event // whose decision counts
	consents   []*audit.Event
	dispatched bool
	lateReply  bool
}

func (t *telling) follow(ev *audit.Event) {
	switch {
	case ev.Kind == audit.LateReply:
		t.lateReply, t.Stage = true, Executed
		return
	case ev.Kind == audit.Restored:
		t.Partial = true
	case t.dispatched:
	case ev.Kind == audit.Confirmed:
		t.Confirmed, t.consents = true, append(t.consents, ev)
	case ev.Kind == audit.Approved:
		t.Approvers, t.consents = append(t.Approvers, ev.By.Name), append(t.consents, ev)
	}
	if ev.Status == "" || t.lateReply {
		return
	}
	if t.latest = ev; !t.dispatched {
		t.judged, t.dispatched = ev, ev.Kind == audit.Dispatched
	}
	switch {
	case ev.Status == action.Succeeded:
		t.Stage = Executed
	case ev.Status.InFlight(), ev.Code == action.TakenThenStale:
		t.Stage = Uncertain
	case ev.Status == action.Approved, ev.Status == action.Failed && ev.Attempt > 0 && ev.Effect != action.Read:
		t.Stage = Authorised
	case ev.Status.Waiting(), ev.Status == action.Failed: // a re-check can ask for more consent
		t.Stage = Proposed
	}
}

func (t *telling) say(key string, pairs ...any) string { return i18n.Say(t.locale, key, pairs...) }

func (t *telling) outcome() string {
	status := statusOf(t.latest, t.locale)
	switch read := t.Effect == action.Read; {
	case t.lateReply:
		return t.say("audit.outcome.late_reply")
	case t.Stage == Executed && read:
		return t.say("audit.outcome.read")
	case t.Stage == Executed:
		return t.say("audit.outcome.executed", "Status", status)
	case t.Stage == Uncertain:
		return t.say("audit.outcome.uncertain", "Status", status)
	case t.Stage == Authorised:
		return t.say("audit.outcome.authorised", "Status", status)
	case read && t.latest.Attempt > 0:
		return t.say("audit.outcome.withheld", "Status", status)
	}
	return t.say("audit.outcome.proposed", "Status", status)
}

func (t *telling) permission() string {
	ev := t.judged
	rules := []any{"Count", len(ev.Rules), "Rules", strings.Join(ev.Rules, ", "), "Decision", t.say("audit.decision." + string(ev.Decision))}
	switch {
	case len(ev.Undecided) > 0 && ev.Decision == action.Suspend:
		return t.say("audit.permission.undecided", "Rules", strings.Join(ev.Undecided, ", "))
	case len(ev.Rules) == 0, ev.Decision == "", ev.Decision == action.Suspend:
		return t.say("audit.permission.none")
	case !ev.Decision.Permits():
		return t.say("audit.permission.refused", rules...)
	}
	return t.say("audit.permission.allowed", rules...)
}

func (t *telling) consent() string {
	var sentences []string
	for _, ev := range t.consents {
		what := strings.TrimSuffix(act(ev, t.locale), ".")
		sentences = append(sentences, t.say("audit.consent.at", "Act", what, "When", i18n.DateTime(t.locale, ev.Time)))
	}
	unasked := slices.Contains([]action.Decision{action.Allow, action.Warn}, t.Decision) && t.Stage != Proposed
	switch {
	case t.dispatched && t.Confirmed:
		sentences = slices.Insert(sentences, 0, t.say("audit.consent.confirmed"))
	case t.Partial:
		sentences = append(sentences, t.say("audit.consent.partial"))
	case t.dispatched && len(t.Approvers) > 0:
		sentences = slices.Insert(sentences, 0, t.say("audit.consent.approved"))
	case t.Stage != Proposed && t.Stage != Authorised && !t.dispatched && t.Effect != action.Read:
		sentences = append(sentences, t.say("audit.consent.by_hand"))
	case len(sentences) > 0:
		sentences = append(sentences, t.say("audit.consent.not_run"))
	case t.Effect == action.Read:
		return t.say("audit.consent.read")
	case unasked:
		return t.say("audit.consent.unasked")
	default:
		return t.say("audit.consent.none")
	}
	return strings.Join(sentences, " ")
}
