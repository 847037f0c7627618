package store

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// An Epoch remembers what every request needs and seldom changes: the stop switch, and who holds which credential.
// Any change to those starts a new epoch in the database, so nothing remembered is ever stale. What it returns is
// shared: do not change it.
type Epoch struct {
	Stops Stops

	store   *Store
	number  int64
	holders sync.Map // digest → *Conversation or *Principal
	size    atomic.Int64
}

// maxHolders bounds an epoch's memory. A full one is replaced by an empty one.
const maxHolders = 20_000

// epochPoll lets the requests that arrive during one query share the next.
type epochPoll struct {
	started atomic.Int64
	mu      sync.Mutex
	epoch   *Epoch
	err     error
}

// Epoch returns the epoch as it stands in the database, at some moment during the call. Use it for one request.
func (s *Store) Epoch(ctx context.Context) (*Epoch, error) {
	poll := &s.current
	arrived := poll.started.Load()
	poll.mu.Lock()
	defer poll.mu.Unlock()
	if poll.started.Load() == arrived {
		runtime.Gosched() // requests that are ready to run can still share this query
		poll.started.Add(1)
		poll.err = poll.refresh(s.Read(context.WithoutCancel(ctx)))
	}
	return poll.epoch, poll.err
}

func (p *epochPoll) refresh(r Reader) error {
	number, err := one(r, value[int64], `SELECT epoch FROM head`)
	if err != nil || p.epoch != nil && p.epoch.number == number && p.epoch.size.Load() < maxHolders {
		return err
	}
	stops, err := r.Stops()
	if err == nil {
		p.epoch = &Epoch{Stops: stops, store: r.store, number: number}
	}
	return err
}

// Conversation returns the conversation, live or not, that has a token with this digest.
func (e *Epoch) Conversation(ctx context.Context, digest string) (*Conversation, error) {
	return holder(e, digest, e.store.Read(ctx).ConversationByToken)
}

// Principal returns the principal, revoked or not, whose secret has this digest.
func (e *Epoch) Principal(ctx context.Context, digest string) (*Principal, error) {
	return holder(e, digest, e.store.Read(ctx).principalBySecret)
}

func holder[T any](e *Epoch, digest string, find func(string) (*T, error)) (*T, error) {
	known, _ := e.holders.Load(digest)
	if found, ok := known.(*T); ok {
		return found, nil
	}
	found, err := find(digest)
	if err != nil {
		return nil, err
	}
	e.holders.Store(digest, found)
	e.size.Add(1)
	return found, nil
}
