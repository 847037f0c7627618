package gate_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

func TestStaffEndAnUnknownActionWithANote(t *testing.T) {
	s := newShop(t)
	ana, clerk := s.Conversation("ana"), s.Approver("Rui", "finance")
	id := s.refund(ana, "10")
	const note = "Not on the bank's statement."
	resolve := func(secret string, found action.Status, note string) (*gate.View, error) {
		return s.Gate.Resolve(t.Context(), s.As(secret), id, found, note)
	}
	s.want(s.Must(resolve(clerk, action.Succeeded, note)), action.AwaitingConfirmation)
	s.answerEffects(http.StatusBadGateway)
	s.want(s.Confirm(ana, id), action.Unknown)

	elsewhere := store.Principal{Name: "Eva", Roles: []store.Role{store.Administrator}, Tenants: []string{"other"}}
	auditor := store.Principal{Name: "Ivo", Roles: []store.Role{store.Auditor}}
	for secret, want := range map[string]error{
		ana.AgentToken: gate.ErrForbidden, ana.UserToken: gate.ErrForbidden, s.AppKey: gate.ErrForbidden,
		s.Key(auditor): gate.ErrForbidden, s.Key(elsewhere): gate.ErrNotFound, s.Approver("Ana", "finance"): gate.ErrOwnRequest,
	} {
		if _, err := resolve(secret, action.Failed, note); !errors.Is(err, want) {
			t.Errorf("%s: got %v; want %v", s.As(secret).Party, err, want)
		}
	}
	for found, note := range map[action.Status]string{action.Approved: note, action.Failed: " ", action.Succeeded: strings.Repeat("x", 4001)} {
		if _, err := resolve(clerk, found, note); !errors.As(err, new(*gate.InputError)) {
			t.Errorf("%s with a note of %d: got %v", found, len(note), err)
		}
	}

	v := s.want(s.Must(resolve(clerk, action.Failed, note)), action.Failed, action.ByStaff)
	if notes, last := v.Review.Notes, slices.MaxFunc(s.Events(id), bySeq); len(notes) != 1 || notes[0].Text != note || last.By.Name != "Rui" {
		t.Errorf("notes %v, last event %+v", notes, last)
	}
	if told := s.Get(ana.AgentToken, id); told.Review != nil || strings.Contains(told.Message, note) {
		t.Errorf("the agent sees the note: %+v", told)
	}
	s.want(s.Must(resolve(clerk, action.Succeeded, note)), action.Failed)
	s.refund(ana, "10") // the target is free again
	s.wantEffects(1)
}

func bySeq(a, b *audit.Event) int { return int(a.Seq - b.Seq) }

func TestASuccessThatComesAfterStaffGaveUpIsRecorded(t *testing.T) {
	s := newShop(t)
	ana, other := s.Conversation("ana"), s.Node(shopCatalog)
	id := s.refund(ana, "10")
	arrived, release := s.holdEffects()
	answered := make(chan *gate.View)
	go func() { answered <- s.Confirm(ana, id) }()
	<-arrived
	other.Pass(2 * time.Minute)
	s.want(s.Must(other.Gate.Resolve(t.Context(), auth.AsOperator(), id, action.Failed, "Not there yet.")), action.Failed)
	release()
	<-answered
	if last := slices.MaxFunc(s.Events(id), bySeq); last.Kind != audit.LateReply {
		t.Errorf("the last event is %+v", last)
	}
}

func TestTheEffectOfAnEarlierCallProvesNothingOfItsRepeat(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	s.want(s.Confirm(ana, s.refund(ana, "10")), action.Succeeded)
	s.set(func() { s.state = "refunded" })
	s.Pass(time.Hour)
	s.answerEffects(http.StatusBadGateway)
	id := s.want(s.Confirm(ana, s.refund(ana, "10")), action.Unknown).ID
	s.Pass(time.Minute)
	s.want(s.Get(ana.UserToken, id), action.Unknown)
}
