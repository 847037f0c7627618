// Package action is the vocabulary of an action's life: its statuses, the consent it needs, and the hash that pins
// what a person saw. It does no I/O.
package action

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/exact"
)

// RepeatArgument is how a model, which can give nothing but arguments, names the action that it repeats on purpose.
const RepeatArgument = "aval_repeat"

// An Action is one proposal and all that became of it. Apart from its Payload it holds no personal data.
type Action struct {
	ID      string `json:"id"`
	Version int64  `json:"-"` // 0 until it is stored
	Seq     int64  `json:"-"` // of its latest event

	Tenant          string   `json:"tenant"`
	User            string   `json:"user"` // a pseudonym
	Conversation    string   `json:"conversation"`
	ConversationRef string   `json:"conversation_ref"` // its pseudonym
	Tool            string   `json:"tool,omitempty"`   // empty if the catalogue has no such tool
	Effect          Effect   `json:"effect,omitempty"`
	Data            []string `json:"data,omitempty"` // the categories of its arguments
	Anonymous       bool     `json:"anonymous,omitzero"`
	Exposure        Exposure `json:"exposure,omitzero"` // of whoever reads its result
	Catalog         string   `json:"catalog,omitempty"` // the digest of the catalogue that last judged it

	Status    Status   `json:"status"`
	Code      Code     `json:"code,omitempty"`
	Decision  Decision `json:"decision,omitempty"`
	Rules     []string `json:"rules,omitempty"`
	Undecided []string `json:"undecided,omitempty"`  // rules that could not be evaluated
	RefusedBy string   `json:"refused_by,omitempty"` // the first rule that blocks or hands off
	Queue     string   `json:"queue,omitempty"`      // where it was handed off to

	// Keyed digests: of the hash, of what makes a proposal a repeat, and of the object acted on.
	HashKey   string `json:"hash_key,omitempty"`
	RepeatKey string `json:"repeat_key,omitempty"`
	TargetKey string `json:"target_key,omitempty"`

	Case      Case      `json:"case,omitzero"`
	Dismissed bool      `json:"dismissed,omitzero"` // staff have seen to this draft
	Listed    []Listing `json:"listed,omitempty"`   // its places in the inbox, as they are stored

	Needs    []Need    `json:"needs,omitempty"`
	Consents []Consent `json:"consents,omitempty"`

	Replaces   string `json:"replaces,omitempty"`
	ReplacedBy string `json:"replaced_by,omitempty"`
	RepeatOf   string `json:"repeat_of,omitempty"`
	Changes    int    `json:"changes,omitzero"`    // how many forerunners a re-check found changed
	Attempts   int    `json:"attempts,omitzero"`   // how many times it was dispatched
	Idempotent bool   `json:"idempotent,omitzero"` // its tool was, at the first attempt
	Manual     bool   `json:"manual,omitzero"`     // staff carry it out, so its consent has no valid_for
	Taken      bool   `json:"taken,omitzero"`      // its letter has left Aval, and may have been sent
	TakenBy    string `json:"taken_by,omitempty"`  // the member of staff who last took its text to send

	CreatedAt    time.Time `json:"created_at"`
	UpdatedAt    time.Time `json:"updated_at"`
	AskedAt      time.Time `json:"asked_at,omitzero"`      // when those it now waits for were asked
	ExpiresAt    time.Time `json:"expires_at,omitzero"`    // the end of the time to answer, then of the consent
	Deadline     time.Time `json:"deadline,omitzero"`      // when the attempt under way has surely ended
	UnknownSince time.Time `json:"unknown_since,omitzero"` // of the first attempt
	DueAt        time.Time `json:"-"`                      // when it next needs attention; zero for never

	// The event that gave it its status, and the time of that. Work on its case moves Seq and UpdatedAt, but not these.
	StatusSeq int64     `json:"status_seq"`
	StatusAt  time.Time `json:"status_at"`

	Payload *Payload `json:"-"` // nil once it has been deleted; change it through Edit
	Edited  bool     `json:"-"`
}

// A Payload is the part of an action that can hold personal data. It is stored apart, encrypted, and deleted sooner.
type Payload struct {
	Subject     Subject        `json:"subject"`
	AskedTool   string         `json:"asked_tool,omitempty"` // the name of a tool that the catalogue lacks
	Given       exact.Object   `json:"given,omitzero"`       // the arguments, less the bound ones
	Content     Content        `json:"content"`
	Hash        string         `json:"hash,omitempty"`
	Target      string         `json:"target,omitempty"`
	Say         string         `json:"say,omitempty"` // the catalogue's words for the status
	Fallback    Fallback       `json:"fallback,omitzero"`
	Result      jsontext.Value `json:"result,omitzero"`     // the part that the model may see
	Remembered  exact.Object   `json:"remembered,omitzero"` // for history()
	Blocks      Blocks         `json:"blocks,omitzero"`
	Trace       string         `json:"trace,omitempty"`       // the proposal's traceparent
	Differences []Difference   `json:"differences,omitempty"` // from the action that it replaces
	Basis       *Basis         `json:"basis,omitempty"`
	Notes       []Note         `json:"notes,omitempty"`
	Messages    []Message      `json:"messages,omitempty"`
}

// Blocks are a whole result in the form in which an MCP tool gave it: text, images, sounds and resources.
type Blocks struct {
	Content      jsontext.Value `json:"content,omitzero" doc:"MCP's content blocks, from an MCP tool that returns all."`
	Unstructured bool           `json:"unstructured,omitzero" doc:"The result was read from the text of those blocks."`
}

// A Fallback is what to offer if the action does not succeed.
type Fallback struct {
	Next Next   `json:"next"`
	Say  string `json:"say,omitempty"`
}

// A Note is what a person wrote when they moved the action to a status.
type Note struct {
	Status Status    `json:"status"`
	By     string    `json:"by,omitempty"` // the name of a member of staff; empty for the user
	Text   string    `json:"text"`
	At     time.Time `json:"at"`
}

// Edit returns the payload to change, and marks it to be stored again. Copies of a keep the payload that they had.
func (a *Action) Edit() *Payload {
	edited := *a.Payload
	a.Payload, a.Edited = &edited, true
	return a.Payload
}

// Lapsed reports whether a waits although its time is over.
func (a *Action) Lapsed(now time.Time) bool { return a.Status.Waiting() && !now.Before(a.ExpiresAt) }

// End gives a its final status. What is handed off becomes a case.
func (a *Action) End(status Status, code Code) {
	a.Status, a.Code, a.DueAt = status, code, time.Time{}
	if status == HandedOff {
		a.Case = Case{State: CaseOpen, Reason: code}
	}
}

// Groups returns the staff groups that a concerns. If there are none it concerns all the staff of its tenant.
func (a *Action) Groups() []string {
	var groups []string
	for _, n := range a.Needs {
		if n.Group != "" {
			groups = append(groups, n.Group)
		}
	}
	if a.Queue != "" {
		groups = append(groups, a.Queue)
	}
	return groups
}
