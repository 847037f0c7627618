package grant

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"
)

// DefaultCapacity is the size of the default Memory: enough for about 28,000 requests a second.
const DefaultCapacity = 2_000_000

// A Memory remembers which grants have been used. Redis's SET with NX and PX makes one, as does a unique column.
type Memory interface {
	// FirstUse remembers id for at least ttl, and reports whether it was new. The two must be one atomic step.
	// On an error the request is refused.
	FirstUse(ctx context.Context, id string, ttl time.Duration) (bool, error)
}

var errMemoryFull = errors.New("the memory of used grants is full")

// NewMemory returns a Memory for one process. With capacity grants in it, it refuses new ones until some expire:
// forgetting one early would let it be used again.
func NewMemory(capacity int, now func() time.Time) Memory {
	return &memory{capacity: capacity, now: now, used: map[usedID]struct{}{}}
}

type memory struct {
	capacity int
	now      func() time.Time

	mu    sync.Mutex
	used  map[usedID]struct{}
	queue []use // in order of arrival, which is nearly the order of expiry
}

type usedID [16]byte

type use struct {
	id    usedID
	until int64 // Unix time
}

func (m *memory) FirstUse(_ context.Context, id string, ttl time.Duration) (bool, error) {
	sum := sha256.Sum256([]byte(id))
	key, now := usedID(sum[:]), m.now()

	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.queue) > 0 && m.queue[0].until < now.Unix() {
		delete(m.used, m.queue[0].id)
		m.queue = m.queue[1:]
	}
	if _, used := m.used[key]; used {
		return false, nil
	}
	if len(m.used) >= m.capacity {
		return false, errMemoryFull
	}
	m.used[key] = struct{}{}
	m.queue = append(m.queue, use{key, now.Add(ttl).Unix()})
	return true, nil
}
