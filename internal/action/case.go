package action

import "time"

// A Case is the work that an action makes for staff once it is handed off or disputed. The action's id is the case's,
// and what people write in it is in the action's Payload.
type Case struct {
	State     CaseState `json:"state,omitempty"`
	Reason    Code      `json:"reason,omitempty"`
	About     string    `json:"about,omitempty"` // an earlier action that explains it
	In        string    `json:"in,omitempty"`    // the open case that this action joined; it then has no State
	ClaimedBy string    `json:"claimed_by,omitempty"`
	TakenOver bool      `json:"taken_over,omitzero"` // the agent's writes in its conversation are paused
	OpenedAt  time.Time `json:"opened_at,omitzero"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
}

// A CaseState is how far staff are with a case.
type CaseState string

// The states of a case.
const (
	CaseOpen    CaseState = "open"
	CaseClaimed CaseState = "claimed"
	CaseClosed  CaseState = "closed"
)

// Open reports whether there is a case, and staff have yet to close it.
func (c Case) Open() bool { return c.State == CaseOpen || c.State == CaseClaimed }

// Why a case was opened, beside ByRule, Unanswered and KeepsChanging. The first four are those that thresholds count.
const (
	FailedVerification Code = "failed_verification"
	Contradiction      Code = "contradiction"
	OutsideCatalog     Code = "outside_catalogue"
	Insisting          Code = "insisting"
	Forbidden          Code = "forbidden"
	AskedForPerson     Code = "asked_for_person"
	Disputed           Code = "disputed"
	TakenOver          Code = "taken_over"
)

// What follows when staff take over.
const (
	Paused     Code = "paused" // staff have taken its conversation over
	DoneByHand Code = "done_by_hand"
)

// A Message is a question, an answer, or a word in a case. All parties see it, and it is never consent.
type Message struct {
	From string    `json:"from" enum:"staff,user,agent" doc:"What is from the agent was written by a model."`
	Name string    `json:"name,omitempty" doc:"Of the member of staff. Only staff see it."`
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// RefusedByPerson reports whether the user or staff said no to a.
func (a *Action) RefusedByPerson() bool {
	return a.Status == Declined || a.Status == Rejected || a.Status == Cancelled && a.Code == ByUser
}
