package demo

import (
	"context"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aval-gateway/aval/examples/clinic"
	"github.com/aval-gateway/aval/internal/action"
)

var clinicExample = example{files: clinic.Catalog, groups: []string{"reception"}, prepare: prepareClinic}

func prepareClinic(ctx context.Context, d *demo) (func(), error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	backend := clinic.New(d.url+"/.well-known/jwks.json", time.Now)
	website := &site{demo: d, ctx: ctx, backend: backend, line: newBadLine(backend)}
	d.addPages = website.register
	server := &http.Server{Handler: website.line, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	context.AfterFunc(ctx, func() { _ = server.Shutdown(context.WithoutCancel(ctx)) })
	d.variables["CLINIC_URL"] = "http://" + listener.Addr().String()

	return func() {
		s := &story{demo: d, ctx: ctx}
		s.playClinic(backend)
		s.fillClinicQueues(backend, website.line)
		s.printClinicCommands()
		s.printf("\nOr try it as the patient, in your browser: %s/", d.url)
	}, nil
}

func (s *story) playClinic(backend *clinic.Backend) {
	s.printf("Aval, between the chatbot and the booking system of a fictitious clinic. Inês has signed in.")
	s.printf("The model's part is scripted; the rest is the real gateway, over HTTP.")
	s.open(`{"user": {"id": "ines"}}`)

	s.scene("A read. The model sees only the fields that the catalogue lists.")
	s.propose("get_booking", `{"id": "B1"}`, action.Succeeded)

	s.scene("Someone else's booking. The rule judges the booking itself, not what the model says.")
	s.propose("cancel_booking", `{"id": "B3"}`, action.Blocked)

	s.scene("A change needs her confirmation. Aval writes the card, not the model.")
	const move = `{"id": "B1", "slot": "S1"}`
	first := s.card(s.propose("move_booking", move, action.AwaitingConfirmation).ID)

	s.scene("The slot changes before she clicks. Her consent was for something else, so nothing runs.")
	backend.ChangeSlot("S1", func(slot *clinic.Slot) { slot.Start = slot.Start.Add(2 * time.Hour) })
	s.says("clinic", "puts slot S1 two hours later")
	s.says("Inês", "confirms")
	stale := s.confirm(first, action.Superseded)
	s.tell(stale)
	second := s.card(stale.ReplacedBy)

	s.scene("A double click, then the model asks again. One effect.")
	s.says("Inês", "confirms, twice at once")
	var clicks errgroup.Group
	for range 2 {
		clicks.Go(func() error {
			_, err := s.answer(s.ticket.UserToken, "confirm", second)
			return err
		})
	}
	s.check(clicks.Wait())
	s.tell(s.confirm(second, action.Succeeded))
	s.propose("move_booking", move, action.Succeeded)
	s.says("clinic", "changes received: %d", backend.Effects())

	s.scene("The audit trail: hash-chained, with no name, argument or result in it.")
	s.trail(first.ID, second.ID)
}

func (s *story) printClinicCommands() {
	s.open(`{"user": {"id": "ines"}}`)
	late := s.quietly("cancel_booking", `{"id": "B2"}`, action.AwaitingConfirmation)
	var seen struct {
		Hash string `json:"hash"`
	}
	s.call(s.ticket.UserToken, "GET /v1/actions/"+late.ID, "", &seen)
	program, err := os.Executable()
	s.check(err)
	s.printf(`
Your turn. Paste this into another terminal:

AVAL=%s; ACTION=%s; HASH=%s
APP_KEY=%s
AGENT=%s; VISITOR=%s; STAFF=%s
# The model reads.
curl $AVAL/v1/actions -H "Authorization: Bearer $AGENT" -d '{"tool": "list_bookings"}'
# It has proposed a late cancellation. The visitor reads the card and confirms, then reception approves.
curl $AVAL/v1/actions/$ACTION -H "Authorization: Bearer $VISITOR"
curl $AVAL/v1/actions/$ACTION/confirm -H "Authorization: Bearer $VISITOR" -d '{"hash": "'$HASH'"}'
curl $AVAL/v1/actions/$ACTION/approve -H "Authorization: Bearer $STAFF" -d '{"hash": "'$HASH'"}'
# The log says what happened.
'%s' audit explain $ACTION --data '%s'`,
		s.url, late.ID, seen.Hash, s.appKey, s.ticket.AgentToken, s.ticket.UserToken, s.staffKey, program, s.dataDir())
}
