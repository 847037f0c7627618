package gate_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
)

func TestCallsUnderWayAreBoundedPerTenantAndBackend(t *testing.T) {
	s := newShop(t)
	ana, elsewhere := s.Conversation("ana"), s.Open(gate.Opening{Tenant: "other"})
	s.Gate.Occupy("another backend", gate.DefaultTenant, 4000)
	s.Gate.Occupy("shop", gate.DefaultTenant, 999)
	arrived, release := s.holdEffects()
	var last sync.WaitGroup
	last.Go(func() { s.Propose(ana, "tag", `{"id": "a1"}`) })
	<-arrived

	s.want(s.Propose(ana, "get_order", `{"id": "o1"}`), action.Failed, action.BackendBusy)
	held := s.want(s.Propose(ana, "tag", `{"id": "a2"}`), action.Approved, action.BackendBusy)
	s.wantEffects(1)
	s.want(s.Propose(elsewhere, "tag", `{"id": "a3"}`), action.Succeeded)

	release()
	last.Wait()
	s.Pass(time.Second)
	s.want(s.Get(ana.AgentToken, held.ID), action.Succeeded)
	s.want(s.Propose(ana, "get_order", `{"id": "o1"}`), action.Succeeded)

	s.Gate.Occupy("shop", "a third", 4000-999)
	s.want(s.Propose(elsewhere, "tag", `{"id": "a4"}`), action.Approved, action.BackendBusy)
}

func TestInquiriesThatHangDoNotStopTheTimedWork(t *testing.T) {
	const inquiries = 10
	asked := make(chan struct{}, inquiries)
	catalogue := shopWith(t, "idempotent: true,", `reconcile: {done: 'read("get_order", {"id": args.id}) != null'},`)
	w := gatetest.New(t, catalogue, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			asked <- struct{}{}
			<-r.Context().Done()
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { w.Gate.Run(ctx) })
	defer running.Wait()
	defer stop()
	for i := range inquiries {
		w.Propose(w.Conversation("ana"), "tag", fmt.Sprintf(`{"id": "a%d"}`, i))
		w.Clock.Advance(time.Second)
		select {
		case <-asked:
		case <-time.After(15 * time.Second):
			t.Fatalf("nothing more is done while %d inquiries hang", i)
		}
	}
}
