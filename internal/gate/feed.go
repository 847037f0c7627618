package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	// Recent is how long after its end an action is still told to a feed that starts afresh.
	Recent = time.Hour
	// The most feeds that one credential may have open on one node.
	maxUserFeeds = 16
	maxAppFeeds  = 64

	feedPage = 100
)

// ErrTooManyFeeds means that the credential has its fill of streams open. Close one.
var ErrTooManyFeeds = errors.New("this credential has too many streams open")

// An Update is an action as it stands after a change. Changes that come close together make one update.
type Update struct {
	View
	Conversation string `json:"conversation,omitempty" doc:"For the app: the conversation in which it was proposed."`
	// Position is where to resume after this update. It is 0 among those with which a fresh feed starts: whoever misses
	// some of them must start again.
	Position int64 `json:"-"`
}

// A Feed follows the actions of a user, or of an app's tenants. While it waits it makes no query.
type Feed struct {
	gate   *Gate
	secret string
	caller *auth.Caller

	after   int64
	since   time.Time // zero once the start has been told
	current bool      // nothing has changed since the last query
	changed <-chan struct{}
	unwatch func()
}

// Follow starts a feed after a position that any node gave or, if that is 0, with what is open or recent. It takes the
// credential, not its holder, because it checks it again before all that it tells. Close the feed.
func (g *Gate) Follow(ctx context.Context, secret string, after int64) (*Feed, error) {
	c, err := auth.Authenticate(ctx, g.store, secret)
	if err != nil {
		return nil, err
	}
	limit := map[auth.Party]int{auth.User: maxUserFeeds, auth.App: maxAppFeeds}[c.Party]
	if limit == 0 {
		return nil, ErrForbidden
	}
	head, err := g.store.Read(ctx).Head()
	if err != nil {
		return nil, err
	}
	if !g.feeds.add(secret, limit) {
		return nil, ErrTooManyFeeds
	}
	f := &Feed{gate: g, secret: secret, caller: c, after: after}
	f.watch()
	if after == 0 || after > head.Seq { // the latter is from before the database was restored
		f.restart()
	}
	return f, nil
}

// Close ends the feed.
func (f *Feed) Close() {
	f.unwatch()
	f.gate.feeds.remove(f.secret)
}

// Caller returns who follows, as last checked.
func (f *Feed) Caller() *auth.Caller { return f.caller }

// CaughtUp reports whether Next has returned all that there was, and if so where to resume.
func (f *Feed) CaughtUp() (position int64, ok bool) { return f.after, f.current }

// Next returns the next updates, oldest first. Once it has caught up it waits for some, at most for patience, and may
// return none. It fails with auth.ErrCredential when the credential has ended.
func (f *Feed) Next(ctx context.Context, patience time.Duration) ([]Update, error) {
	if f.current {
		if err := f.wait(ctx, patience); err != nil {
			return nil, err
		}
	}
	if err := f.identify(ctx); err != nil || f.current {
		return nil, err
	}
	committed := f.gate.store.Seq()
	actions, more, err := f.read(f.gate.store.Read(ctx))
	if err != nil {
		return nil, err
	}
	updates := make([]Update, len(actions))
	for i, a := range actions {
		updates[i], f.after = f.update(a), max(f.after, a.Seq)
	}
	if !more {
		f.after, f.since, f.current = max(f.after, committed), time.Time{}, true
	}
	return updates, nil
}

func (f *Feed) wait(ctx context.Context, patience time.Duration) error {
	if conv := f.caller.Conversation; conv != nil {
		patience = min(patience, conv.ExpiresAt.Sub(f.gate.now()))
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-f.changed:
		f.current = false
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (f *Feed) identify(ctx context.Context) error {
	c, err := auth.Authenticate(ctx, f.gate.store, f.secret)
	if err != nil {
		return err
	}
	named := c.Conversation != nil && c.Conversation.User != f.caller.Conversation.User
	if f.caller = c; named { // the visitor has logged in, and may have actions from elsewhere
		f.unwatch()
		f.watch()
		f.restart()
	}
	return nil
}

func (f *Feed) watch() {
	subjects := []string{store.Anything}
	if conv := f.caller.Conversation; conv != nil {
		subjects = append(conv.Users(), conv.ID)
	}
	f.changed, f.unwatch = f.gate.store.Watch(subjects...)
}

func (f *Feed) restart() { f.after, f.since, f.current = 0, f.gate.now().Add(-Recent), false }

func (f *Feed) read(r store.Reader) (actions []*action.Action, more bool, err error) {
	c, q := f.caller, store.Changes{After: f.after, Since: f.since, Limit: feedPage}
	switch {
	case c.Page != "":
		actions, err = lineage(r, c.Page)
		return slices.DeleteFunc(actions, func(a *action.Action) bool { return a.Seq <= f.after || !isParty(c, a) }), false, err
	case c.Conversation != nil:
		q.Users = c.Conversation.Users()
	default:
		if q.Tenants = c.Principal.Tenants; q.After == 0 {
			if q.After, err = r.QuietUntil(q.Since); err != nil {
				return nil, false, err
			}
		}
	}
	actions, err = r.Changed(q)
	return actions, len(actions) == feedPage, err
}

func (f *Feed) update(a *action.Action) Update {
	u := Update{View: *f.gate.view(f.caller, a)}
	if f.since.IsZero() {
		u.Position = a.Seq
	}
	if f.caller.Party == auth.App {
		u.Conversation = a.Conversation
	}
	return u
}

// feedCounts counts the open feeds of each credential.
type feedCounts struct {
	mu   sync.Mutex
	open map[string]int
}

func (fc *feedCounts) add(secret string, limit int) bool {
	fc.mu.Lock()
	defer fc.mu.Unlock()
	if fc.open == nil {
		fc.open = map[string]int{}
	}
	if fc.open[secret] >= limit {
		return false
	}
	fc.open[secret]++
	return true
}

func (fc *feedCounts) remove(secret string) {
	fc.mu.Lock()
	defer fc.mu.Unlock()
	if fc.open[secret]--; fc.open[secret] == 0 {
		delete(fc.open, secret)
	}
}
