package widget

import (
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
)

// A tone is a card's colour and sign. The headline says the same in words.
type tone string

const (
	asking  tone = "asking"
	waiting tone = "waiting"
	good    tone = "good"
	bad     tone = "bad"
	plain   tone = "plain"
	noting  tone = "noting"
)

// A look is how a status is shown.
type look struct {
	tone     tone
	headline string
	message  string // the card's own words, where the gate's speak of the user and not to them
}

var looks = map[action.Status]look{
	action.AwaitingConfirmation: {asking, "confirm", "confirm"},
	action.AwaitingApproval:     {waiting, "staff", "staff"},
	action.NeedsInfo:            {asking, "question", ""},
	action.Approved:             {waiting, "approved", ""},
	action.Running:              {waiting, "running", ""},
	action.Unknown:              {waiting, "unknown", ""},
	action.Succeeded:            {good, "done", "done"},
	action.Failed:               {bad, "failed", ""},
	action.Declined:             {plain, "declined", "nothing"},
	action.Cancelled:            {plain, "cancelled", "nothing"},
	action.Rejected:             {bad, "rejected", ""},
	action.Expired:              {plain, "expired", ""},
	action.Superseded:           {plain, "replaced", ""},
	action.HandedOff:            {waiting, "handed_off", ""},
	action.Drafted:              {plain, "drafted", ""},
}

func lookOf(v *gate.View) look {
	if v.Status == action.Succeeded && v.Summary == nil { // a read, which is shown for its warnings
		return look{noting, "note", "read"}
	}
	if l, ok := looks[v.Status]; ok {
		return l
	}
	return look{bad, "refused", ""}
}

// A button posts Body to /v1/actions/{id}/{Verb}, with what the person wrote if it has a field.
type button struct {
	Verb    string            `json:"verb"`
	Label   string            `json:"label"`
	Primary bool              `json:"primary,omitzero"`
	Body    map[string]string `json:"body"`
	Field   *field            `json:"field,omitempty"`
}

type field struct {
	Name      string `json:"name"`
	Label     string `json:"label"`
	Send      string `json:"send"`
	MaxLength int    `json:"max_length"`
}

func buttonsOf(v *gate.View, say func(string) string) []button {
	seen := map[string]string{"hash": v.Hash}
	cancel := button{Verb: "cancel", Label: say("cancel")}
	switch v.Status {
	case action.AwaitingConfirmation:
		return []button{
			{Verb: "confirm", Label: say("confirm"), Primary: true, Body: seen},
			{Verb: "decline", Label: say("decline"), Body: seen},
		}
	case action.NeedsInfo:
		answer := &field{Name: "text", Label: say("your_answer"), Send: say("reply"), MaxLength: gate.MaxComment}
		return []button{{Verb: "reply", Label: say("reply"), Primary: true, Field: answer}, cancel}
	case action.AwaitingApproval, action.Approved:
		return []button{cancel}
	}
	return nil
}
