package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/policy"
)

// checkPatience is how long all the facts of one action may take to read.
const checkPatience = 30 * time.Second

// An evaluation is one look at one proposal, on facts read for the purpose. It stores nothing.
type evaluation struct {
	gate      *Gate
	edition   *edition
	tool      *catalog.Tool // nil if there is none by that name
	scope     expr.Scope
	actionID  string
	user      string          // the pseudonym
	since     int64           // the facts are newer than this event
	shown     *action.Content // at a re-check, what was consented to
	progress  func(backend.Progress)
	replaying bool // its facts are recalled, not read
	depth     int  // of read() within read()

	// What it has found so far.
	verdict     policy.Verdict
	given       map[string]any
	target      string
	targetKey   string
	content     action.Content
	hash        string
	letter      *action.Letter
	pin         string
	basis       *action.Basis
	charges     []charge
	absent      bool        // nobody is there to take the call
	readOutside atomic.Bool // some fact is outside content
	overLimit   string      // the id of the limit that it is over
}

func (g *Gate) evaluate(ctx context.Context, ed *edition, a *action.Action, who *action.Subject, tool string) *evaluation {
	e := &evaluation{gate: g, edition: ed, tool: ed.Tools[tool], actionID: a.ID, user: a.User, since: g.store.Seq()}
	e.scope = expr.Scope{Context: ctx, Subject: who, Tool: tool, Now: g.now(), World: e}
	if e.tool != nil {
		e.scope.Facts = e.tool.Facts
	}
	e.recallLetter(a)
	return e
}

// admit makes the checks that need no backend, and reports whether they pass.
func (e *evaluation) admit(arguments any) bool {
	switch {
	case e.tool == nil || e.tool.Internal:
		e.tool = nil
		return e.refuse(action.Block, action.UnknownTool, "")
	case !e.tool.Public && !e.scope.Subject.Verified:
		return e.refuse(action.Block, action.LoginRequired, "")
	}
	var err error
	if e.given, err = policy.Arguments(e.tool, &e.scope, arguments); err == nil {
		e.content.Arguments = e.scope.Args
		err = e.findTarget()
	}
	return e.passed(err)
}

func (e *evaluation) findTarget() error {
	if e.tool.Effect != action.Execute && e.tool.Target == nil {
		e.target = e.tool.Name // it holds nothing, so it needs no key
		return nil
	}
	name, key, err := policy.Target(e.tool, &e.scope)
	if err != nil {
		return e.blameForTarget(err)
	}
	e.target = name
	if e.tool.Effect == action.Execute {
		e.targetKey = e.gate.store.Keys.Digest("target", e.scope.Subject.Tenant, e.tool.Call.Backend.Name, string(key))
	}
	return nil
}

// blameForTarget names an argument of the target that the model left out or empty: trying again would not help.
func (e *evaluation) blameForTarget(err error) error {
	for _, use := range e.tool.Target.Uses().Args {
		if len(use.Path) == 0 || e.tool.Bind[use.Path[0]] != nil {
			continue
		}
		var value any = e.scope.Args
		for _, key := range use.Path {
			object, _ := value.(map[string]any)
			value = object[key]
		}
		if policy.Empty(value) {
			return &backend.ArgumentError{Name: strings.Join(use.Path, ".")}
		}
	}
	return err
}

// judge applies the rules to an admitted prepare or execute proposal and, if they permit it, pins its content.
func (e *evaluation) judge() {
	ctx, cancel := context.WithTimeout(e.scope.Context, checkPatience)
	defer cancel()
	e.scope.Context = ctx
	if !e.findLetter() {
		return
	}
	defer e.recordBasis()()

	// An argument that cannot be sent is the model's to correct. Any other failure yields to a rule that blocks.
	unresolved := e.resolve()
	if _, bad := errors.AsType[*backend.ArgumentError](unresolved); bad {
		e.passed(unresolved)
		return
	}
	if !e.gate.serial && !e.replaying { // a trial must go the same way each time
		e.scope.ReadAhead(e.tool.ReadAhead)
	}
	if e.verdict = policy.Judge(e.tool, &e.scope); !e.verdict.Decision.Permits() {
		return
	}
	e.pinLetter()
	e.distrust()
	summary, err := policy.Summarize(e.tool, &e.scope)
	if e.passed(errors.Join(unresolved, err, e.findCharges())) {
		e.content.Summary, e.content.Warnings = summary, e.verdict.Warnings
		e.hash = e.content.Hash(e.scope.Subject, e.tool.Name)
		e.absent = e.backendAbsent()
	}
}

func (e *evaluation) backendAbsent() bool {
	if e.tool.Call == nil {
		return false
	}
	b, ok := e.edition.connected[e.tool.Call.Backend.Name].(backend.Absentee)
	return ok && b.Absent(e.scope.Context)
}

func (e *evaluation) resolve() (err error) {
	if e.tool.Call == nil {
		return nil
	}
	b := e.edition.connected[e.tool.Call.Backend.Name]
	if b == nil {
		return errNoBackend
	}
	e.content.Request, err = b.Resolve(e.tool, &e.scope)
	if server, ok := b.(backend.Publisher); ok && err == nil {
		e.pin, err = e.gate.checkPin(e.scope.Context, e.edition, server, e.tool)
	}
	return err
}

// passed reports whether err is nil. If not, it refuses the proposal: as invalid if the model can correct it, and
// otherwise as a check that could not be made.
func (e *evaluation) passed(err error) bool {
	if err == nil {
		return true
	}
	locale := e.scope.Subject.Locale
	if invalid, ok := errors.AsType[*policy.Invalid](err); ok {
		return e.refuse(action.Block, action.InvalidArguments, invalid.Explain(locale))
	}
	if bad, ok := errors.AsType[*backend.ArgumentError](err); ok {
		return e.refuse(action.Block, action.InvalidArguments, i18n.Say(locale, "action.unsendable", "Name", bad.Name))
	}
	if e.verdict.Cause = err; errors.Is(err, errDrifted) {
		return e.refuse(action.Suspend, action.Drifted, "")
	}
	return e.refuse(action.Suspend, action.CheckFailed, "")
}

// refuse overrules whatever was found so far, and returns false.
func (e *evaluation) refuse(decision action.Decision, code action.Code, say string) bool {
	v := &e.verdict
	v.Decision, v.Code, v.Say, v.Needs, v.Warnings = decision, code, say, nil, nil
	return false
}

// refusedStatus is the status of a proposal that the verdict does not permit.
func (e *evaluation) refusedStatus() action.Status {
	switch v := &e.verdict; {
	case v.Code == action.UnknownTool, v.Code == action.InvalidArguments, v.Code == action.InvalidRepeat, v.Code == action.InvalidDraft:
		return action.Invalid
	case v.Decision == action.Handoff:
		return action.HandedOff
	case v.Decision == action.Suspend:
		return action.Suspended
	}
	return action.Blocked
}

// noteVerdict writes down in a how it was judged.
func (e *evaluation) noteVerdict(a *action.Action) {
	v := &e.verdict
	a.Catalog, a.Decision, a.Rules, a.Undecided, a.Queue = e.edition.Digest, v.Decision, v.Rules, v.Failed, v.To
	if v.Decision == action.Handoff && v.To == "" {
		a.Queue = e.edition.Handoff.To
	}
	if e.quotesOutside() {
		a.Exposure |= action.Untrusted
	}
	if a.RefusedBy = e.overLimit; v.Code != action.ByRule {
		return
	}
	for _, rule := range e.tool.Rules {
		if rule.Then == v.Decision && slices.Contains(v.Rules, rule.ID) {
			a.RefusedBy = rule.ID
			return
		}
	}
}

// describe fills in a new action with what was found. A refused one gets its final status.
func (e *evaluation) describe(a *action.Action) {
	e.noteVerdict(a)
	p := &action.Payload{
		Subject: *e.scope.Subject, Given: e.given, Content: e.content, Target: e.target, Say: e.verdict.Say,
	}
	a.Payload, a.Anonymous = p, !p.Subject.Verified
	p.Basis = e.basis
	e.showWitness()
	if e.tool == nil {
		const longest = 200
		p.AskedTool = strings.ToValidUTF8(e.scope.Tool[:min(len(e.scope.Tool), longest)], "")
	} else {
		a.Tool, a.Effect, a.TargetKey = e.tool.Name, e.tool.Effect, e.targetKey
		a.Data = policy.Categories(e.tool, e.scope.Args)
		if f := e.tool.Fallback; f != nil {
			p.Fallback = action.Fallback{Next: f.Next, Say: f.Say.In(p.Subject.Locale)}
		}
	}
	if !e.verdict.Decision.Permits() {
		// What was made of the facts may be about someone else's object.
		p.Content = action.Content{Arguments: e.content.Arguments}
		a.End(e.refusedStatus(), e.verdict.Code)
		return
	}
	a.Needs = e.verdict.Needs
	e.describeLetter(a)
	if p.Hash = e.hash; e.hash != "" {
		a.HashKey = e.gate.hashKey(e.hash)
	}
}

func (g *Gate) hashKey(hash string) string { return g.store.Keys.Digest("hash", hash) }
