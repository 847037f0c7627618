package gate

import "sync"

// How many calls one node has under way at most. A backend that hangs thus holds a bounded number of connections, and
// one tenant cannot take them all.
const (
	maxBackendCalls = 4000
	maxTenantCalls  = 1000 // to one backend
)

// A line is one tenant's way to one backend. With no tenant, it is the whole backend.
type line struct{ backend, tenant string }

func (e *evaluation) line() line { return line{e.tool.Call.Backend.Name, e.scope.Subject.Tenant} }

func (l line) whole() line { return line{backend: l.backend} }

// callCounts counts the calls that are under way.
type callCounts struct {
	mu   sync.Mutex
	open map[line]int
}

func (c *callCounts) full(l line) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.hasRoom(l)
}

func (c *callCounts) hasRoom(l line) bool {
	return c.open[l] < maxTenantCalls && c.open[l.whole()] < maxBackendCalls
}

// enter counts a call if there is room for it, or if it must go. The caller must then call leave.
func (c *callCounts) enter(l line, must bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !must && !c.hasRoom(l) {
		return false
	}
	if c.open == nil {
		c.open = map[line]int{}
	}
	c.open[l]++
	c.open[l.whole()]++
	return true
}

func (c *callCounts) leave(l line) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, counted := range []line{l, l.whole()} {
		if c.open[counted]--; c.open[counted] == 0 {
			delete(c.open, counted)
		}
	}
}
