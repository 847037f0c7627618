// Package notify tells staff, by mail and webhook, that something waits for them. A notification holds a link and no
// personal data, and approves nothing.
//
// Each receiver follows the store's notices from a stored place of its own, so none is lost to a restart and a dead
// receiver holds up no other. A lease makes one node send each. Delivery is at least once: if the answer is lost, or a
// node dies before it has noted its place, the same notification is sent again under the same id.
package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	patience    = 30 * time.Second // for one delivery
	lease       = 2 * patience
	firstRetry  = 5 * time.Second
	slowestTry  = 10 * time.Minute
	giveUpAfter = 3 * 24 * time.Hour
	// headStart is how far back a new receiver begins, so that it misses nothing between a load and its first look.
	headStart = time.Minute
	pageSize  = 50
)

// A Notifier serves the receivers of the catalogue in force.
type Notifier struct {
	Store     *store.Store
	Catalog   func() *catalog.Catalog
	PublicURL string
	Log       *slog.Logger

	serving sync.Map // the names of the followers that this node is working for
}

// Run sends what is due until ctx ends.
func (n *Notifier) Run(ctx context.Context) {
	var steps sync.WaitGroup
	defer steps.Wait()
	for look, tidy := time.Tick(time.Second), time.Tick(time.Hour); ; {
		select {
		case <-ctx.Done():
			return
		case <-look:
			steps.Go(func() { n.Step(ctx) })
		case <-tidy:
			// A failing store is reported by the requests that it fails.
			_ = n.Store.Write(func(tx *store.Tx) error { return tx.DropNotices(tx.Now.Add(-giveUpAfter)) })
		}
	}
}

// Step sends what is due to each receiver, side by side, and returns when it is done. It leaves out receivers with
// which an earlier Step is still busy.
func (n *Notifier) Step(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	for _, r := range n.Catalog().Receivers {
		name := "notify " + r.Name + " " + n.Store.Keys.Digest("receiver", r.To.Email)
		if _, busy := n.serving.LoadOrStore(name, true); busy {
			continue
		}
		work.Go(func() {
			defer n.serving.Delete(name)
			more, err := true, error(nil)
			for more && err == nil {
				more, err = n.serve(ctx, &r, name)
			}
			if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrChanged) {
				n.Log.Warn("a notification was not delivered; it will be tried again", "receiver", r.Name, "error", err)
			}
		})
	}
}

// serve makes one delivery, if one is due, and reports whether to look for another.
func (n *Notifier) serve(ctx context.Context, r *catalog.Receiver, name string) (more bool, err error) {
	reader, now := n.Store.Read(ctx), n.Store.Now()
	f, err := reader.Follower(name)
	if err != nil || now.Before(f.DueAt) {
		return false, err
	}
	if f.Version == 0 {
		if f.Seq, err = reader.LastNoticeBefore(now.Add(-headStart)); err != nil {
			return false, err
		}
		return true, n.save(&f, 0)
	}
	notices, err := reader.Notices(f.Seq, now.Add(-giveUpAfter), pageSize)
	if err != nil || len(notices) == 0 {
		return false, err
	}
	batch, last := nextBatch(r, notices)
	if len(batch) > 0 {
		if err := n.save(&f, lease); err != nil {
			return false, err
		}
		if err := n.deliver(ctx, r, name, batch); err != nil {
			f.Failures++
			return false, errors.Join(err, n.save(&f, min(firstRetry<<min(f.Failures-1, 10), slowestTry)))
		}
	}
	f.Seq, f.Failures = last, 0
	return true, n.save(&f, 0)
}

// save stores f's place, and keeps every node from working for it for a while.
func (n *Notifier) save(f *store.Follower, rest time.Duration) error {
	return n.Store.Write(func(tx *store.Tx) error {
		f.DueAt = tx.Now.Add(rest)
		return tx.SaveFollower(f)
	})
}

// nextBatch returns the notices for r's next delivery, and the last one that it will then be done with. A program gets
// one at a time. People get all that are waiting in one message, so that a burst does not bury them.
func nextBatch(r *catalog.Receiver, notices []*store.Notice) (batch []*store.Notice, last int64) {
	for _, notice := range notices {
		if last = notice.Seq; !wants(r, notice) {
			continue
		}
		if batch = append(batch, notice); r.Webhook != nil && r.Webhook.Payload == catalog.StandardPayload {
			break
		}
	}
	return batch, last
}

func wants(r *catalog.Receiver, n *store.Notice) bool {
	inGroup := slices.ContainsFunc(n.Groups, func(group string) bool { return slices.Contains(r.Groups, group) })
	return slices.Contains(r.News, n.News) &&
		(len(r.Groups) == 0 || len(n.Groups) == 0 || inGroup) &&
		(len(r.Tenants) == 0 || n.Tenant == "" || slices.Contains(r.Tenants, n.Tenant))
}
