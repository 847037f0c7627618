package gate_test

import (
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/kinds"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestANodeLeavesWhatItDoesNotAttendToOthers(t *testing.T) {
	s := newShop(t)
	stranger := gate.New(gate.Options{
		Store: s.Store, Attends: func(*action.Action) bool { return false },
		Connect: func(b *catalog.Backend) backend.Backend { return kinds.Connect(b, kinds.Options{}) },
	})
	defer stranger.Close()
	testkit.Check(t, stranger.Load(t.Context(), s.Gate.Catalog()))
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	testkit.Check(t, s.Gate.Suspend(t.Context(), auth.AsOperator(), store.Stop{}))
	s.want(s.Confirm(ana, id), action.Approved, action.Stopped)
	testkit.Check(t, s.Gate.Resume(t.Context(), auth.AsOperator(), "", ""))
	s.Clock.Advance(time.Minute)
	if taken, err := stranger.Step(t.Context()); taken != 1 || err != nil {
		t.Fatalf("it looked at %d actions: %v", taken, err)
	}
	s.wantEffects(0)
	s.Pass(time.Minute)
	s.wantEffects(1)
}
