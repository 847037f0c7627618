package demo

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/aval-gateway/aval/examples/clinic"
	"github.com/aval-gateway/aval/internal/account"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
)

// openConsole makes an account with every role, and a link that logs in to it. Only the demo has such a link.
func (d *demo) openConsole(ctx context.Context, groups ...string) {
	const name = "Demo reception"
	password, s := rand.Text(), d.server.Store
	_, link, err := account.Add(ctx, s, auth.AsOperator(), name, account.Rights{Roles: account.Roles, Groups: groups})
	d.check(err)
	_, err = account.Accept(ctx, s, link, name, password)
	d.check(err)
	d.consoleLink = "/demo/console?key=" + password
	d.server.Mux.HandleFunc("GET /demo/console", func(w http.ResponseWriter, r *http.Request) {
		session, err := account.LogIn(r.Context(), s, account.Attempt{Name: name, Password: r.FormValue("key"), Address: r.RemoteAddr})
		if err != nil {
			http.Redirect(w, r, "/console/", http.StatusSeeOther)
			return
		}
		d.server.Console.Enter(w, r, session, "")
	})
}

// fillClinicQueues leaves something in each of the console's queues, in a branch of the clinic that has its own diary.
func (s *story) fillClinicQueues(backend *clinic.Backend, line *badLine) {
	diary := backend.AddBranch("riverside")
	confirmed := func(tool, arguments string, want action.Status) {
		var seen gate.View
		s.call(s.ticket.UserToken, "GET /v1/actions/"+s.quietly(tool, arguments, action.AwaitingConfirmation).ID, "", &seen)
		s.confirm(&seen, want)
	}

	s.open(`{"tenant": "riverside", "user": {"id": "ines"}}`)
	confirmed("cancel_booking", `{"id": "`+diary.Soon+`", "reason": "My train is cancelled."}`, action.AwaitingApproval)
	s.quietly("draft_note", `{"text": "May I take my usual tablets before the blood test?"}`, action.Drafted)
	line.failChangesTo(diary.Later)
	confirmed("cancel_booking", `{"id": "`+diary.Later+`"}`, action.Unknown)

	// Reception takes his conversation over, so what he then confirms is held.
	s.open(`{"tenant": "riverside", "user": {"id": "marc"}}`)
	var seen gate.View
	move := s.quietly("move_booking", `{"id": "`+diary.Others+`", "slot": "`+diary.Free+`"}`, action.AwaitingConfirmation)
	asked := s.quietly(catalog.AskForPerson, `{"request": "He uses a wheelchair, and asks if the lift works this week."}`, action.HandedOff)
	s.call(s.staffKey, "POST /v1/actions/"+asked.ID+"/take-over", "", new(gate.View))
	s.call(s.ticket.UserToken, "GET /v1/actions/"+move.ID, "", &seen)
	s.confirm(&seen, action.Approved)
}
