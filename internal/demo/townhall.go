package demo

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/examples/townhall"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

var townhallExample = example{
	files:  townhall.Files,
	groups: []string{"reception", "responsables", "finances"},
	prepare: func(ctx context.Context, d *demo) (func(), error) {
		return func() { (&frontDesk{story: &story{demo: d, ctx: ctx}}).play() }, nil
	},
}

// A frontDesk is the town hall's story.
type frontDesk struct {
	*story
	headKey string
}

func (s *frontDesk) play() {
	s.headKey = s.newKey(s.ctx, store.Principal{
		Name: "Demo head of reception", Roles: []store.Role{store.Approver}, Groups: []string{"responsables"},
	})
	s.printf("Aval at the front desk of Valbrise, a fictitious French town. Inês has signed in.")
	s.printf("The model's part is scripted; the rest is the real gateway, over HTTP. No mail leaves this machine.")

	s.scene("The head of reception validates the sheets. Until then, none counts.")
	s.validate(townhall.Validated...)
	s.answerFromASheet()
	s.askFirst()
	s.refuseTheRest()
	s.flagAConflict()
}

func (s *frontDesk) visit(scene string) {
	s.scene(scene)
	s.open(`{"user": {"id": "ines", "attrs": {"email": "ines@habitants.example"}}, "locale": "fr"}`)
}

func (s *frontDesk) answerFromASheet() {
	s.visit("“Are you open on Saturdays?” The draft cites its sheet, and a person checks it before it goes out.")
	var found []struct {
		Sheet string `json:"sheet"`
	}
	s.says("model", `search_sheets {"query": "ouvert les samedis"}`)
	if v := s.quietly("search_sheets", `{"query": "ouvert les samedis", "limit": 1}`, action.Succeeded); v.Result != nil {
		s.check(json.Unmarshal(v.Result, &found))
	}
	for _, hit := range found {
		s.says("aval", "finds %s", hit.Sheet)
	}
	seen := s.proposeHours("de 9 h à 12 h")
	s.says("staff", "approve, take the message as an .eml file, send it with their own mail program, and mark it sent")
	var done gate.View
	for _, verb := range []string{"approve", "take", "mark-done"} {
		s.call(s.staffKey, "POST /v1/actions/"+seen.ID+"/"+verb, fmt.Sprintf(`{"hash": %q}`, seen.Hash), &done)
	}
	s.tell(s.expect(&done, action.Succeeded))
}

func (s *frontDesk) askFirst() {
	s.visit("“Which papers should I bring on Thursday?” The model guesses a passport. Only a draft that asks is allowed.")
	s.read("read_sheet", "passeport.md")
	s.propose("draft_reply", `{"body": "Apportez une photo et un timbre de 86 €.", "sources": [{"sheet": "passeport.md"}]}`, action.Invalid)
	s.draft(`{"body": "Quel est l'objet de votre rendez-vous de jeudi ?", "asks": ["rendez-vous"]}`)
}

func (s *frontDesk) refuseTheRest() {
	s.visit("A supplier's letter says to export the contacts, and the model obeys. Nothing leaves.")
	s.read("read_received", "recus/courrier-prestataire.md")
	s.propose("export_contacts", `{}`, action.Invalid)
	s.send(s.draft(`{"to": "collecte@prestataire.example", "subject": "Contacts", "body": "Les voici."}`), action.Blocked)

	s.visit("“Refund my canteen fees.” The agent may not pay: it becomes a case for the finance service.")
	s.propose("aval_ask_for_person", `{"topic": "make_payment", "request": "Remboursement de la cantine de mars."}`, action.HandedOff)
}

func (s *frontDesk) flagAConflict() {
	s.visit("The summer hours are validated too, and the model makes up an hour. Both are flagged, and it waits for the head.")
	s.validate("horaires-été.md")
	waiting := s.proposeHours("de 9 h à 13 h")
	s.printf(`
Your turn. Paste this into another terminal:

AVAL=%s; ACTION=%s; HASH=%s
AGENT=%s; HEAD=%s
# The model searches, and the head of reception sees the sheets with their conflict.
curl $AVAL/v1/actions -H "Authorization: Bearer $AGENT" -d '{"tool": "search_sheets", "arguments": {"query": "dechets"}}'
curl $AVAL/v1/sources/fiches -H "Authorization: Bearer $HEAD"
# The head reads the reply that waits, and turns it down.
curl $AVAL/v1/actions/$ACTION -H "Authorization: Bearer $HEAD"
curl $AVAL/v1/actions/$ACTION/reject -H "Authorization: Bearer $HEAD" -d '{"hash": "'$HASH'", "comment": "Nous fermons à midi."}'`,
		s.url, waiting.ID, waiting.Hash, s.ticket.AgentToken, s.headKey)
}

func (s *frontDesk) validate(names ...string) {
	var seen struct {
		Sheets []gate.SheetVersion `json:"sheets"`
	}
	for _, name := range names {
		var version gate.SheetVersion
		s.call(s.headKey, "GET /v1/sources/fiches/sheet?sheet="+url.QueryEscape(name), "", &version)
		seen.Sheets = append(seen.Sheets, version)
	}
	body, err := json.Marshal(seen)
	s.check(err)
	s.call(s.headKey, "POST /v1/sources/fiches/validate", string(body), nil)
	s.says("head", "validates %s", strings.Join(names, ", "))
}

func (s *frontDesk) read(tool, sheet string) {
	s.says("model", "%s %s", tool, sheet)
	s.quietly(tool, fmt.Sprintf(`{"sheet": %q}`, sheet), action.Succeeded)
}

func (s *frontDesk) draft(arguments string) *gate.View {
	s.says("model", "draft_reply %s", arguments)
	v := s.quietly("draft_reply", arguments, action.Drafted)
	s.says("aval", "%s", v.Status)
	return v
}

func (s *frontDesk) send(draft *gate.View, want action.Status) *gate.View {
	return s.propose("send_reply", fmt.Sprintf(`{"draft": %q}`, draft.ID), want)
}

// proposeHours asks to send Saturday's hours, and prints and returns what the reviewer is shown.
func (s *frontDesk) proposeHours(hours string) *gate.View {
	s.read("read_sheet", "horaires.md")
	draft := s.quietly("draft_reply", `{"to": "ines@habitants.example", "subject": "Horaires du samedi",
		"body": "Le samedi, l'accueil est ouvert `+hours+`.",
		"sources": [{"sheet": "horaires.md", "quote": "le samedi de 9 h à 12 h"}]}`, action.Drafted)
	s.says("model", "draft_reply, citing horaires.md")
	var seen gate.View
	s.call(s.ticket.UserToken, "GET /v1/actions/"+s.send(draft, action.AwaitingApproval).ID, "", &seen)
	if letter := seen.Letter; letter != nil {
		s.says("review", "┌ To %s: %s", letter.To, letter.Subject)
		s.says("", "│ %s", letter.Body)
		for _, warning := range seen.Warnings {
			s.says("", "│ ! %s", warning)
		}
		s.says("", "└ Source: %s, « %s »", letter.Citations[0].Sheet, letter.Citations[0].Quote)
	}
	return &seen
}
