package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

// A Query asks for one page of events.
type Query struct {
	Filter
	OldestFirst bool
	Cursor      int64 // the Next of the page before
	Limit       int   // 100 by default, and at most 1,000
}

// A Page is some of the events that match.
type Page struct {
	Events []audit.Event `json:"events"`
	Next   int64         `json:"next,omitzero" doc:"The cursor of the next page, if there is one."`
}

var errEnough = errors.New("no more is needed")

// Search returns a page of events, newest first unless the query says otherwise.
func (l *Log) Search(ctx context.Context, c *auth.Caller, q Query) (*Page, error) {
	switch {
	case q.Limit < 0 || q.Limit > maxLimit:
		return nil, &gate.InputError{Field: "limit", Must: "be from 1 to 1000"}
	case q.Cursor < 0:
		return nil, &gate.InputError{Field: "cursor", Must: "be the next of an earlier page"}
	}
	if err := l.recordReading(ctx, c, audit.LogRead, &q.Filter); err != nil {
		return nil, err
	}
	page, limit := new(Page), cmp.Or(q.Limit, defaultLimit)
	err := l.scan(ctx, l.selection(c.Principal, q.Filter), q.Cursor, q.OldestFirst, func(rec *audit.Record) error {
		if len(page.Events) == limit {
			page.Next = page.Events[limit-1].Seq
			return errEnough
		}
		ev, err := Decode(rec)
		page.Events = append(page.Events, ev)
		return err
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return page, nil
}

// List visits every event that matches, oldest first.
func (l *Log) List(ctx context.Context, c *auth.Caller, f Filter, visit func(*audit.Record) error) error {
	if err := l.recordReading(ctx, c, audit.LogRead, &f); err != nil {
		return err
	}
	return l.scan(ctx, l.selection(c.Principal, f), 0, true, visit)
}

// Decode returns a record's event, or says what to do if it cannot be read.
func Decode(rec *audit.Record) (audit.Event, error) {
	ev, err := rec.Event()
	if err != nil {
		return ev, fmt.Errorf("event %d is damaged: run `aval audit verify`", rec.Seq)
	}
	return ev, nil
}

// scan visits the selected events that lie beyond cursor, if that is set.
func (l *Log) scan(ctx context.Context, s *selection, cursor int64, oldestFirst bool, visit func(*audit.Record) error) error {
	r := l.store.Read(ctx)
	first, last, err := extent(r)
	if err != nil {
		return err
	}
	if oldestFirst {
		first = max(first, min(cursor, last)+1)
	} else if cursor > 0 {
		last = min(last, cursor-1)
	}
	visitAll := func(rows []*audit.Row, err error) error {
		if !oldestFirst {
			slices.Reverse(rows)
		}
		for _, row := range rows {
			if err == nil && first <= row.Seq && row.Seq <= last && s.matches(row) {
				err = visit(&row.Record)
			}
		}
		return cmp.Or(err, ctx.Err())
	}
	if s.Action != "" {
		return visitAll(r.RowsOf(s.Action))
	}
	for i := range blockOf(last) - blockOf(first) + 1 {
		block := blockOf(last) - i
		if oldestFirst {
			block = blockOf(first) + i
		}
		if b := new(summary); !s.everything() && r.Summary(block, b) == nil && !s.mayMatch(b) {
			continue
		}
		if err := visitAll(r.Rows(block*store.BlockSize, (block+1)*store.BlockSize)); err != nil {
			return err
		}
	}
	return nil
}
