package widget

import (
	"slices"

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
	action.NeedsInfo:            {asking, "question", "question"},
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
	Verb    gate.Verb         `json:"verb"`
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

// buttonsOf offers what the gate says that the user may do, less what would only blur the choice.
func buttonsOf(v *gate.View, say func(string) string) (buttons []button) {
	may := func(verb gate.Verb) bool { return slices.Contains(v.May, verb) }
	if may(gate.VerbConfirm) {
		seen := map[string]string{"hash": v.Hash}
		return []button{
			{Verb: gate.VerbConfirm, Label: say("confirm"), Primary: true, Body: seen},
			{Verb: gate.VerbDecline, Label: say("decline"), Body: seen},
		}
	}
	writing := func(label, send string) *field {
		return &field{Name: "text", Label: say(label), Send: say(send), MaxLength: gate.MaxComment}
	}
	if v.Status == action.NeedsInfo {
		buttons = append(buttons, button{Verb: gate.VerbReply, Primary: true, Field: writing("your_answer", "reply")})
	} else if may(gate.VerbReply) {
		buttons = append(buttons, button{Verb: gate.VerbReply, Label: say("write"), Field: writing("your_message", "send_to_staff")})
	}
	if may(gate.VerbCancel) {
		buttons = append(buttons, button{Verb: gate.VerbCancel, Label: say("cancel")})
	} else if may(gate.VerbDispute) && v.Status != action.Running {
		buttons = append(buttons, button{Verb: gate.VerbDispute, Label: say("dispute"), Field: writing("what_is_wrong", "send_to_staff")})
	}
	return buttons
}
