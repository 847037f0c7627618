package grant

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	keysMaxAge    = 5 * time.Minute
	fetchInterval = time.Second // so that made-up key ids cannot turn a backend against Aval
	fetchTimeout  = 3 * time.Second
	maxKeySet     = 1 << 20
)

// A keyCache holds Aval's public keys. While they cannot be fetched, it goes on with those that it has.
type keyCache struct {
	url    string
	client *http.Client
	now    func() time.Time

	fetching sync.Mutex
	latest   atomic.Pointer[fetched]
}

// fetched is the state of things after an attempt to fetch the keys.
type fetched struct {
	at   time.Time
	keys map[string]ed25519.PublicKey
	err  error
}

func (c *keyCache) get(id string) (ed25519.PublicKey, error) {
	f := c.latest.Load()
	switch {
	case f == nil || f.keys[id] == nil:
		c.fetching.Lock()
		f = c.refresh()
		c.fetching.Unlock()
	case c.age(f) >= keysMaxAge && c.fetching.TryLock(): // the others need not wait for this
		f = c.refresh()
		c.fetching.Unlock()
	}
	if key := f.keys[id]; key != nil {
		return key, nil
	}
	if f.err != nil {
		return nil, fmt.Errorf("%w: fetching Aval's keys: %w", ErrUnavailable, f.err)
	}
	return nil, ErrInvalid
}

func (c *keyCache) age(f *fetched) time.Duration { return c.now().Sub(f.at).Abs() }

func (c *keyCache) refresh() *fetched {
	old := c.latest.Load()
	if old != nil && c.age(old) < fetchInterval {
		return old
	}
	keys, err := c.fetch()
	if err != nil && old != nil {
		keys = old.keys
	}
	f := &fetched{c.now(), keys, err}
	c.latest.Store(f)
	return f
}

func (c *keyCache) fetch() (map[string]ed25519.PublicKey, error) {
	// Not the request's context: other requests wait for this answer too.
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", resp.StatusCode)
	}
	var set jose.JSONWebKeySet
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxKeySet)).Decode(&set); err != nil {
		return nil, err
	}
	keys := map[string]ed25519.PublicKey{}
	for _, k := range set.Keys {
		if key, ok := k.Key.(ed25519.PublicKey); ok {
			keys[k.KeyID] = key
		}
	}
	return keys, nil
}
