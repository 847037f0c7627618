// Package audit defines the events of the log and the chain that links them. It keeps the promise that the log holds
// no argument values, results, conversation text, user ids or secrets: an Event has no field for them. It does no I/O.
package audit

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// An Event is one thing that happened, told in ids, codes and keyed digests.
type Event struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Request string    `json:"request,omitempty"` // the reference of the request that caused it

	Tenant       string `json:"tenant,omitempty"`
	Conversation string `json:"conversation,omitempty"` // a pseudonym
	User         string `json:"user,omitempty"`         // a pseudonym

	Action    string          `json:"action,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Effect    action.Effect   `json:"effect,omitempty"`
	Status    action.Status   `json:"status,omitempty"` // the action's status after the event
	Code      action.Code     `json:"code,omitempty"`
	Decision  action.Decision `json:"decision,omitempty"`
	Rules     []string        `json:"rules,omitempty"`
	Undecided []string        `json:"undecided,omitempty"` // rules that could not be evaluated
	Catalog   string          `json:"catalog,omitempty"`
	Data      []string        `json:"data,omitempty"` // the categories of the arguments
	Hash      string          `json:"hash,omitempty"` // keyed, so that a guess at the arguments cannot be tested
	Attempt   int             `json:"attempt,omitzero"`

	Replaces   string `json:"replaces,omitempty"`
	ReplacedBy string `json:"replaced_by,omitempty"`
	RepeatOf   string `json:"repeat_of,omitempty"`

	By  Actor  `json:"by,omitzero"`
	Key string `json:"key,omitempty"` // the id of the key or account that the event is about

	Query []string `json:"query,omitempty"` // what part of the log was read
	Count int64    `json:"count,omitzero"`  // how many things were deleted or restored

	Rights *Rights `json:"rights,omitempty"`
	Sheet  *Sheet  `json:"sheet,omitempty"`
}

// An Actor is who caused an event. Aval itself is the zero Actor.
type Actor struct {
	Party  string   `json:"party"`            // app, agent, user, staff or operator
	ID     string   `json:"id,omitempty"`     // of the key or account
	Name   string   `json:"name,omitempty"`   // of a member of staff
	Groups []string `json:"groups,omitempty"` // for which an approval counts
}

// A Kind is what happened.
type Kind string

// What happens to an action.
const (
	Proposed   Kind = "proposed"
	Repeated   Kind = "repeated" // the same proposal came again, and got this action
	Confirmed  Kind = "confirmed"
	Approved   Kind = "approved"
	Rechecked  Kind = "rechecked" // the re-check held it back, refused it or asked for more consent
	Dispatched Kind = "dispatched"
	Finished   Kind = "finished"   // the outcome of a dispatch, or that it is unknown
	LateReply  Kind = "late_reply" // the backend reported success after staff had recorded a failure
	Ended      Kind = "ended"      // it waited and will not run
)

// How a user comes to an action's page.
const (
	LinkIssued Kind = "link_issued"
	PageOpened Kind = "page_opened" // by a one-time link or a login
)

// What people say about an action, and what staff do with its case.
const (
	Asked        Kind = "asked"
	Replied      Kind = "replied"
	Disputed     Kind = "disputed"
	Dismissed    Kind = "dismissed" // staff have seen to a draft
	CaseClaimed  Kind = "case_claimed"
	CaseReleased Kind = "case_released"
	CaseAnswered Kind = "case_answered"
	CaseClosed   Kind = "case_closed"
	TakenOver    Kind = "taken_over"
	HandedBack   Kind = "handed_back"
	DoneByHand   Kind = "done_by_hand" // staff carried it out themselves; Aval sent nothing

	ConversationPaused  Kind = "conversation_paused"
	ConversationResumed Kind = "conversation_resumed"
)

// What happens around actions.
const (
	ConversationOpened  Kind = "conversation_opened"
	ConversationRenewed Kind = "conversation_renewed"
	UserNamed           Kind = "user_named"
	MarkedUntrusted     Kind = "marked_untrusted"
	ConversationRevoked Kind = "conversation_revoked"
	KeyCreated          Kind = "key_created"
	KeyRevoked          Kind = "key_revoked"
	Stopped             Kind = "stopped"
	Resumed             Kind = "resumed"
	ToolPinned          Kind = "tool_pinned" // its hash is that of the MCP server's definition
	ToolDrifted         Kind = "tool_drifted"
	CatalogLoaded       Kind = "catalog_loaded"
	StoreRecovered      Kind = "store_recovered" // a node can write again, after it could not
)
