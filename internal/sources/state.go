package sources

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/store"
)

// A shelf is the sheets of a folder at one moment. It never changes.
type shelf struct {
	sheets map[string]*Sheet
	sorted []*Sheet
	index  func() *index // built by the first search
}

func newShelf(sheets map[string]*Sheet) *shelf {
	sorted := slices.SortedFunc(maps.Values(sheets), func(a, b *Sheet) int { return strings.Compare(a.Name, b.Name) })
	return &shelf{sheets, sorted, sync.OnceValue(func() *index { return newIndex(sorted) })}
}

// reload returns sh with the named sheets read again: sh itself if none has changed.
func (sh *shelf) reload(f folder, names []string) *shelf {
	var next map[string]*Sheet
	for _, name := range names {
		name = norm.NFC.String(name)
		old, fresh := sh.sheets[name], f.load(name)
		if old == fresh || old != nil && fresh != nil && old.Digest == fresh.Digest && slices.Equal(old.stamps, fresh.stamps) {
			continue
		}
		if next == nil {
			next = maps.Clone(sh.sheets)
		}
		if next[name] = fresh; fresh == nil {
			delete(next, name)
		}
	}
	if next == nil {
		return sh
	}
	return newShelf(next)
}

// Sheet returns the sheet of that name, or nil.
func (sh *shelf) Sheet(name string) *Sheet { return sh.sheets[norm.NFC.String(name)] }

// Sheets returns them all, by name. Do not change the slice.
func (sh *shelf) Sheets() []*Sheet { return sh.sorted }

// A Status says whether a sheet counts.
type Status string

// The statuses of a sheet. Only a Validated one counts.
const (
	Validated   Status = "validated"
	Unvalidated Status = "unvalidated" // never validated, or withdrawn
	Edited      Status = "edited"      // since its validation
	Overdue     Status = "overdue"     // its review date has passed
	Broken      Status = "broken"      // it has Problems
)

// A State is a shelf, and what was validated of it, at one moment. It never changes.
type State struct {
	*shelf
	validations map[string]*store.Validation
	seq         int64     // of the latest validation
	at, until   time.Time // no review date passes in between; until is zero if none is ahead
	conflicts   map[string]action.Conflict
}

// maxClaims is how many of the sheets in one conflict are named.
const maxClaims = 10

func newState(sh *shelf, validations map[string]*store.Validation, seq int64, now time.Time) *State {
	st := &State{shelf: sh, validations: validations, seq: seq, at: now, conflicts: map[string]action.Conflict{}}
	type statement struct {
		Fact
		sheet string
	}
	byKey := map[string][]statement{}
	for _, s := range sh.sorted {
		if st.Status(s) != Validated {
			continue
		}
		if until := validations[s.Name].Until; st.until.IsZero() || until.Before(st.until) {
			st.until = until
		}
		for _, f := range s.Facts {
			byKey[nameKey(f.Key)] = append(byKey[nameKey(f.Key)], statement{f, s.Name})
		}
	}
	for key, all := range byKey {
		other := slices.IndexFunc(all, func(s statement) bool { return s.meaning != all[0].meaning })
		if other < 0 {
			continue
		}
		all[1], all[other] = all[other], all[1] // so that both sides are named, however many sheets agree
		c := action.Conflict{Key: all[0].Key}
		for _, s := range all[:min(len(all), maxClaims)] {
			c.Claims = append(c.Claims, action.Claim{Sheet: s.sheet, Value: s.Value})
		}
		st.conflicts[key] = c
	}
	return st
}

func (st *State) holdsAt(now time.Time) bool { return st.until.IsZero() || now.Before(st.until) }

// Status says whether s counts.
func (st *State) Status(s *Sheet) Status {
	switch v := st.Validation(s); {
	case s.Problems != nil:
		return Broken
	case v == nil:
		return Unvalidated
	case v.Digest != s.Digest:
		return Edited
	case !st.at.Before(v.Until):
		return Overdue
	}
	return Validated
}

// Validation returns the last validation of a sheet by that name, of any version, or nil if it was withdrawn.
func (st *State) Validation(s *Sheet) *store.Validation {
	if v := st.validations[s.Name]; v != nil && v.Digest != "" {
		return v
	}
	return nil
}

// Conflicts returns all the facts on which validated sheets disagree, by key.
func (st *State) Conflicts() []action.Conflict {
	return slices.SortedFunc(maps.Values(st.conflicts), byKey)
}

// ConflictsOf returns the conflicts that any of these sheets is part of, by key.
func (st *State) ConflictsOf(sheets ...*Sheet) []action.Conflict {
	var found []action.Conflict
	for _, s := range sheets {
		if len(st.conflicts) == 0 || st.Status(s) != Validated {
			continue
		}
		for _, f := range s.Facts {
			if c, ok := st.conflicts[nameKey(f.Key)]; ok {
				found = append(found, c)
			}
		}
	}
	slices.SortFunc(found, byKey)
	return slices.CompactFunc(found, func(a, b action.Conflict) bool { return a.Key == b.Key })
}

func byKey(a, b action.Conflict) int { return strings.Compare(a.Key, b.Key) }
