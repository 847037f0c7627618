package sources

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// rescanEvery is how soon a search may find a file that is new and not validated. Nothing else waits for it: a sheet is
// looked at again whenever it is used, and the whole folder whenever a validation changes.
const rescanEvery = 2 * time.Second

// A Library is one folder of sheets, with the store's validations of them. It is safe for concurrent use.
type Library struct {
	Name string
	catalog.SheetsBackend
	store *store.Store

	state    atomic.Pointer[State]
	updating sync.Mutex
	saving   sync.Mutex
	scanAt   atomic.Int64 // when the next scan is due, in nanoseconds; 0 before the first
}

// New returns the library of a catalogue's `sources`. It reads nothing yet.
func New(config *catalog.Backend, s *store.Store) *Library {
	l := &Library{Name: config.Name, SheetsBackend: *config.Sheets, store: s}
	l.state.Store(newState(newShelf(map[string]*Sheet{}), map[string]*store.Validation{}, 0, time.Time{}))
	return l
}

// Scan returns the state of the whole folder, as it is now.
func (l *Library) Scan(ctx context.Context) (*State, error) { return l.refresh(ctx, true, nil) }

// Look returns a state in which the validations are current, and the named sheets have just been read again.
func (l *Library) Look(ctx context.Context, names ...string) (*State, error) {
	return l.refresh(ctx, false, names)
}

func (l *Library) refresh(ctx context.Context, whole bool, names []string) (*State, error) {
	st := l.state.Load()
	news, err := l.store.Read(ctx).ValidationsAfter(l.Name, st.seq)
	if err != nil {
		return nil, err
	}
	due := l.scanAt.Load()
	whole = whole || len(news) > 0 || due == 0
	if !whole && time.Now().UnixNano() > due && l.scanAt.CompareAndSwap(due, time.Now().Add(time.Hour).UnixNano()) {
		go func() { _, _ = l.update(true, nil, nil) }() // a folder that fails also fails the calls that use it
	}
	if !whole && len(names) == 0 && st.holdsAt(l.store.Now()) {
		return st, nil
	}
	return l.update(whole, names, news)
}

// update reads the named sheets again, and all those that have changed if whole is set.
func (l *Library) update(whole bool, names []string, news []*store.Validation) (*State, error) {
	if whole {
		defer func() { l.scanAt.Store(time.Now().Add(rescanEvery).UnixNano()) }()
	}
	f, err := openFolder(l.Folder)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if whole { // outside the lock, since it is slow and only finds names
		changed, err := f.changes(l.state.Load().sheets)
		if err != nil {
			return nil, err
		}
		names = slices.Concat(names, changed)
	}

	l.updating.Lock()
	defer l.updating.Unlock()
	old, now := l.state.Load(), l.store.Now()
	shelf, validations, seq := old.reload(f, names), old.validations, old.seq
	if len(news) > 0 && news[len(news)-1].Seq > seq {
		validations, seq = maps.Clone(validations), news[len(news)-1].Seq
		for _, v := range news {
			validations[v.Sheet] = v
		}
	}
	if shelf != old.shelf || seq != old.seq || !old.holdsAt(now) {
		l.state.Store(newState(shelf, validations, seq, now))
	}
	return l.state.Load(), nil
}

// The errors of Save and Attachment.
var (
	// ErrChanged means that the file is not the version that the person saw. Show it again.
	ErrChanged = errors.New("the sheet or file has changed since it was shown: look at it again")
	// ErrReadOnly means that Aval cannot write in the folder.
	ErrReadOnly = errors.New("the sheet cannot be written in its folder: check the folder's permissions")
)

// Save writes a sheet in place of the version with the digest was, or adds one if was is "". If the text is new, record
// is called first, and must succeed. A text with mistakes is not written: the error is then [yamlfile.Problems].
func (l *Library) Save(name, text, was string, record func(*Sheet) error) error {
	f, err := openFolder(l.Folder)
	if err != nil {
		return err
	}
	defer f.Close()
	l.saving.Lock()
	defer l.saving.Unlock()
	name = norm.NFC.String(name)
	next, old := f.build(name, []byte(text)), f.load(name)
	switch {
	case old == nil && was != "", old != nil && old.Digest != was:
		return ErrChanged
	case next.Problems != nil:
		return next.Problems
	case next.Digest == was:
		return nil
	}
	if err := record(next); err != nil {
		return err
	}
	if err := f.write(name, next.Text); err != nil {
		return ErrReadOnly
	}
	return nil
}

// Attachment returns the content of exactly that version of a file.
func (l *Library) Attachment(a action.Attachment) ([]byte, error) {
	f, err := openFolder(l.Folder)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := f.read(f.stamp(a.File), maxAttachment)
	if err != nil || digestOf(data) != a.Digest {
		return nil, ErrChanged
	}
	return data, nil
}

// Problems returns the mistakes in the sheets of a folder. It needs no store.
func Problems(dir string) (yamlfile.Problems, error) {
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.changes(nil)
	var all yamlfile.Problems
	for _, name := range names {
		if s := f.load(name); s != nil {
			all = append(all, s.Problems...)
		}
	}
	return all, err
}
