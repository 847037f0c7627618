package action

import "time"

// Never is when the consent to a manual action expires.
var Never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// A Letter is the text of a draft with all that it rests on. The draft and the action that sends it each hold one in
// their Request, so their hashes pin it.
type Letter struct {
	To          string       `json:"to,omitempty" doc:"One address, with no display name."`
	Subject     string       `json:"subject,omitempty"`
	Body        string       `json:"body"`
	Source      string       `json:"source" doc:"The backend whose sheets it cites."`
	Citations   []Citation   `json:"citations"`
	Attachments []Attachment `json:"attachments"`
	Known       []Premise    `json:"known" doc:"What the agent says that it has learnt. Aval cannot check it."`
	Asks        []string     `json:"asks" doc:"What must be known first, and the text asks for."`

	Conflicts   []Conflict `json:"conflicts" doc:"Facts of the cited sheets that another validated sheet contradicts."`
	Unsupported []string   `json:"unsupported" doc:"Hours, dates, amounts and phone numbers that no cited sheet holds."`

	Draft     string `json:"draft,omitempty" doc:"On a send: the draft's id."`
	From      string `json:"from,omitempty" doc:"On a send."`
	ReplyTo   string `json:"reply_to,omitempty" doc:"On a send."`
	MessageID string `json:"message_id,omitempty" doc:"On a send. It is the same for every attempt."`
}

// A Citation names one version of a sheet.
type Citation struct {
	Sheet  string `json:"sheet"`
	Title  string `json:"title"`
	Digest string `json:"digest"`
	Quote  string `json:"quote,omitempty"`
}

// An Attachment names one version of a file.
type Attachment struct {
	File   string `json:"file" doc:"Its path in the folder of sheets."`
	Digest string `json:"digest" doc:"SHA-256, in hexadecimal."`
	Size   int    `json:"size"`
	Data   []byte `json:"-"` // the bytes that gave the digest; held only from a check to the send that follows it
}

// A Premise is something that a sheet wants known before it is used.
type Premise struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Conflict is a fact on which validated sheets disagree.
type Conflict struct {
	Key    string  `json:"key"`
	Claims []Claim `json:"claims"`
}

// A Claim is what one sheet says of a fact.
type Claim struct {
	Sheet string `json:"sheet"`
	Value string `json:"value"`
}

// What becomes of drafts, and of the actions that send them.
const (
	InvalidDraft   Code = "invalid_draft"
	SourceChanged  Code = "source_changed" // a cited sheet is no longer validated as it was read
	AlreadySent    Code = "already_sent"
	ToSend         Code = "to_send"          // staff are to send it by hand
	TakenThenStale Code = "taken_then_stale" // it failed a re-check after staff took its text, so it may have gone out
)

// AwaitsHand reports whether a is approved, and is for staff to send.
func (a *Action) AwaitsHand() bool { return a.Manual && a.Status == Approved }
