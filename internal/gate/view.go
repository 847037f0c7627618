package gate

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/i18n"
)

// A View is one party's share of an action. Nothing in the agent's share carries the power to consent.
type View struct {
	ID         string         `json:"id"`
	Tool       string         `json:"tool,omitempty"`
	Status     action.Status  `json:"status"`
	Code       action.Code    `json:"code,omitempty" doc:"Why it has this status."`
	Arguments  exact.Object   `json:"arguments,omitzero" doc:"The final values. The agent does not see the bound ones."`
	Rules      []string       `json:"rules" doc:"The ids that matched. Of a refusal, only staff see more than the first."`
	Warnings   []string       `json:"warnings,omitempty"`
	Result     jsontext.Value `json:"result,omitzero" doc:"The fields that the tool's returns names."`
	Message    string         `json:"message" doc:"Plain language, fit to hand to the model as the tool's result."`
	Next       action.Next    `json:"next,omitempty" doc:"The safe next step." enum:"login,wait,retry,form,callback,human"`
	URL        string         `json:"url,omitempty" doc:"The page of a waiting action. It holds only the id."`
	ExpiresAt  time.Time      `json:"expires_at,omitzero" doc:"When a waiting action's time is over."`
	Replaces   string         `json:"replaces,omitempty"`
	ReplacedBy string         `json:"replaced_by,omitempty"`
	Replayed   bool           `json:"replayed,omitzero" doc:"This is the stored answer to the same proposal."`

	action.Blocks

	Hash        string              `json:"hash,omitempty" doc:"For the user and staff: what their answer must name."`
	Summary     *action.Summary     `json:"summary,omitempty" doc:"For the user and staff."`
	Differences []action.Difference `json:"differences,omitempty" doc:"For the user and staff: from the action it replaces."`

	Question string           `json:"question,omitempty" doc:"What staff ask, while the status is needs_info."`
	Messages []action.Message `json:"messages,omitempty" doc:"Questions, answers and what was written in its case."`
	Case     *CaseView        `json:"case,omitempty" doc:"Of an action that was handed off or disputed."`
	May      []Verb           `json:"may,omitempty" doc:"For the user and staff: what they can do with it now."`
	Letter   *action.Letter   `json:"letter,omitempty" doc:"For the user and staff: the text of a draft or of its send, and its sources."`

	Review *Review `json:"review,omitempty" doc:"For staff."`
}

func (g *Gate) view(c *auth.Caller, a *action.Action) *View {
	p := a.Payload
	if p == nil {
		p = new(action.Payload)
	}
	v := &View{
		ID: a.ID, Tool: a.Tool, Status: a.Status, Code: a.Code, Arguments: p.Given, Rules: a.Rules,
		Warnings: p.Content.Warnings, Result: p.Result, Blocks: p.Blocks, Replaces: a.Replaces, ReplacedBy: a.ReplacedBy,
	}
	v.Message, v.Next = tell(a, p, localeOf(c, a), c.Party == auth.Agent)
	if a.Status.Waiting() {
		v.URL, v.ExpiresAt = g.publicURL+"/actions/"+a.ID, a.ExpiresAt
	}
	if v.ExpiresAt.Equal(action.Never) {
		v.ExpiresAt = time.Time{}
	}
	staff := c.Party == auth.Staff || c.Party == auth.Operator
	addCase(v, a, p, staff)
	if c.Party == auth.User {
		v.May = userVerbs(a)
	}
	if staff {
		g.addReview(v, c, a, p)
	} else if a.Code == action.FailedVerification || a.Code == action.Contradiction {
		v.Rules = nil // they would tell an object that is someone else's from none
	} else if a.Decision == action.Block || a.Decision == action.Handoff && a.Effect == action.Read {
		// The other rules that matched would tell things about an object that may be someone else's.
		if v.Rules = nil; a.RefusedBy != "" {
			v.Rules = []string{a.RefusedBy}
		}
	}
	if staff || c.Party == auth.User {
		v.Arguments, v.Hash, v.Differences = p.Content.Arguments, p.Hash, p.Differences
		v.Letter = p.Content.Request.Letter
		if p.Content.Summary != (action.Summary{}) {
			v.Summary = &p.Content.Summary
		}
	}
	return v
}

func (g *Gate) viewRepeated(c *auth.Caller, a *action.Action) *View {
	v := g.view(c, a)
	v.Replayed = !a.Status.Open()
	if a.Status == action.Succeeded && c.Party == auth.Agent {
		v.Message = i18n.Say(localeOf(c, a), "action.replayed", "Action", a.ID)
	}
	return v
}

func localeOf(c *auth.Caller, a *action.Action) string {
	switch {
	case c.Conversation != nil && c.Conversation.Subject.Locale != "":
		return c.Conversation.Subject.Locale
	case a.Payload != nil:
		return a.Payload.Subject.Locale
	}
	return "en"
}
