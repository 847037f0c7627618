package gate_test

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// onFailingStore moves the shop to a node whose writes fail while down is set.
func (s *shop) onFailingStore() (down *atomic.Bool, log *strings.Builder) {
	down, log = new(atomic.Bool), new(strings.Builder)
	s.Options.Log = slog.New(slog.NewTextHandler(log, nil))
	s.Options.Intercept = func(change func(*store.Tx) error, write func(func(*store.Tx) error) error) error {
		if down.Load() {
			return store.ErrUnavailable
		}
		return write(change)
	}
	s.World = s.Node(shopCatalog)
	return down, log
}

func TestNothingReachesABackendWhileTheStoreCannotWrite(t *testing.T) {
	s := newShop(t)
	down, log := s.onFailingStore()
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	readsBefore := s.reads

	down.Store(true)
	for range 3 {
		_, confirming := s.Gate.Confirm(t.Context(), s.As(ana.UserToken), s.Seen(ana.UserToken, id))
		for _, tool := range []string{"get_order", "tag"} {
			_, err := s.Gate.Propose(t.Context(), s.As(ana.AgentToken), gate.Proposal{Tool: tool, Arguments: map[string]any{"id": "o1"}})
			if !errors.Is(err, store.ErrUnavailable) || !errors.Is(confirming, store.ErrUnavailable) {
				t.Fatalf("confirming: %v; proposing %s: %v", confirming, tool, err)
			}
		}
	}
	if s.wantEffects(0); s.reads != readsBefore {
		t.Errorf("%d reads reached the backend", s.reads-readsBefore)
	}

	down.Store(false)
	if s.Pass(time.Second); s.Store.Failure() != nil {
		t.Errorf("the store did not recover by itself: %v", s.Store.Failure())
	}
	s.want(s.Confirm(ana, id), action.Succeeded)
	if lines := strings.Split(strings.TrimSpace(log.String()), "\n"); len(lines) != 2 {
		t.Errorf("want one line for the failure and one for the recovery:\n%s", log)
	}
}

func TestAnOutcomeWaitsForTheStore(t *testing.T) {
	for name, later := range map[string]func(*shop){
		"step": func(s *shop) { s.Pass(time.Second) }, "shutdown": func(s *shop) { s.Gate.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			down, _ := s.onFailingStore()
			ana := s.Conversation("ana")
			id := s.refund(ana, "10")
			arrived, release := s.holdEffects()
			go func() { <-arrived; down.Store(true); release() }()
			s.want(s.Confirm(ana, id), action.Running) // a success that is not on record is not told
			down.Store(false)
			later(s)
			s.want(s.Get(ana.UserToken, id), action.Succeeded, "")
			s.wantEffects(1)
		})
	}
}

func TestAClosedGateLeavesWhatIsApprovedToAnotherNode(t *testing.T) {
	s := newShop(t)
	ana := s.Conversation("ana")
	id := s.refund(ana, "10")
	s.Gate.Close()
	s.want(s.Confirm(ana, id), action.Approved)
	s.wantEffects(0)
	s.Node(shopCatalog).Pass(10 * time.Second)
	s.want(s.Get(ana.UserToken, id), action.Succeeded)
	s.wantEffects(1)
}
