//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The shop is the backend. It carries out whatever it is sent, and writes that in its ledger.
type shop struct {
	calm atomic.Bool // no more faults

	mu       sync.Mutex
	consents map[string]consent  // by action, noted before the click is sent
	ledger   map[string][]effect // by order
}

// A consent is what people have said to an action.
type consent struct {
	shown               string // the arguments on the card
	confirmed, approved bool
}

type effect struct {
	action    string
	at        time.Time
	consented bool
}

func newShop() *shop { return &shop{consents: map[string]consent{}, ledger: map[string][]effect{}} }

func (s *shop) noteConsent(action, shown string, byStaff bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.consents[action]
	s.consents[action] = consent{shown, c.confirmed || !byStaff, c.approved || byStaff}
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if order, ok := strings.CutPrefix(r.URL.Path, "/orders/"); ok {
		s.mu.Lock()
		done := len(s.ledger[order]) > 0
		s.mu.Unlock()
		fmt.Fprintf(w, `{"open": true, "done": %t}`, done)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	luck := rand.IntN(200)
	if s.calm.Load() {
		luck = -1
	}
	switch luck {
	case 0:
		panic(http.ErrAbortHandler) // closes the connection
	case 1:
		w.WriteHeader(http.StatusUnprocessableEntity)
		return
	}
	s.carryOut(r.Header.Get("Idempotency-Key"), r.URL.Path == "/ship", body)
	switch luck {
	case 2, 3:
		panic(http.ErrAbortHandler)
	case 4:
		w.WriteHeader(http.StatusInternalServerError)
	case 5:
		<-r.Context().Done()
	default:
		time.Sleep(rand.N(20 * time.Millisecond)) // a time in which to be killed
	}
}

func (s *shop) carryOut(action string, idempotent bool, body []byte) {
	var args struct {
		Order  string
		Amount int
	}
	_ = json.Unmarshal(body, &args) // what cannot be read matches no consent
	s.mu.Lock()
	defer s.mu.Unlock()
	if idempotent && slices.ContainsFunc(s.ledger[args.Order], func(e effect) bool { return e.action == action }) {
		return
	}
	c := s.consents[action]
	consented := c.confirmed && (c.approved || args.Amount <= 100) && c.shown == string(body)
	s.ledger[args.Order] = append(s.ledger[args.Order], effect{action, time.Now(), consented})
}

// effects returns the ledger, an order at a time.
func (s *shop) effects() [][]effect {
	s.mu.Lock()
	defer s.mu.Unlock()
	orders := make([][]effect, 0, len(s.ledger))
	for _, effects := range s.ledger {
		orders = append(orders, slices.Clone(effects))
	}
	return orders
}
