package store

import (
	"context"
	"sync"
	"time"
)

// Anything is the subject to watch for changes to any action.
const Anything = ""

// Watch returns a channel that gets a value after one of the subjects changes, on any node. A subject is the id of an
// action or a conversation, a user's pseudonym (for their actions) or Anything.
// Signals can be merged or spare: watch first, then read, and read again on each.
func (s *Store) Watch(subjects ...string) (changed <-chan struct{}, stop func()) {
	w := &s.watchers
	signal := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.bySubject == nil {
		w.bySubject = map[string]map[chan struct{}]bool{}
	}
	for _, subject := range subjects {
		if w.bySubject[subject] == nil {
			w.bySubject[subject] = map[chan struct{}]bool{}
		}
		w.bySubject[subject][signal] = true
	}
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, subject := range subjects {
			delete(w.bySubject[subject], signal)
			if len(w.bySubject[subject]) == 0 {
				delete(w.bySubject, subject)
			}
		}
	}
}

type watchers struct {
	mu        sync.Mutex
	bySubject map[string]map[chan struct{}]bool
}

func (w *watchers) none() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.bySubject) == 0
}

func (w *watchers) notify(subjects ...string) {
	if len(subjects) == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, subject := range append(subjects, Anything) {
		for signal := range w.bySubject[subject] {
			select {
			case signal <- struct{}{}:
			default:
			}
		}
	}
}

// followOthers tells watchers of what other processes commit. One query serves all of them.
func (s *Store) followOthers(after int64) {
	ctx, cancel := context.WithCancel(context.Background())
	s.workers.Go(func() { <-s.quit; cancel() })
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			after = s.notifySince(s.Read(ctx), after)
		}
	}
}

// notifySince returns how far it got. After a failure the next tick tries again from the same place.
func (s *Store) notifySince(r Reader, after int64) int64 {
	// The head is read first: whoever starts to watch after the next line reads a state at least that new.
	head, err := r.Head()
	if err != nil {
		return after
	}
	if head.Seq == after || s.watchers.none() {
		return head.Seq
	}
	var subjects []string
	err = r.each(func(row scanner) error {
		var id, user string
		err := row.Scan(&id, &user)
		subjects = append(subjects, id, user)
		return err
	}, `SELECT id, user_ref FROM actions WHERE seq > $1
		UNION ALL SELECT id, id FROM conversations WHERE changed_seq > $1`, after)
	if err != nil {
		return after
	}
	s.watchers.notify(subjects...)
	return head.Seq
}
