package store

import (
	"context"
	"database/sql"
	"time"
)

// A Reader makes queries. That of a [Tx] sees the transaction's changes; any other sees all that is committed.
type Reader struct {
	store *Store
	ctx   context.Context
	tx    *Tx
}

// Read returns a Reader for one request. Never call it inside Write: use the Tx.
func (s *Store) Read(ctx context.Context) Reader { return Reader{store: s, ctx: ctx} }

func (r Reader) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if r.tx != nil {
		return r.tx.prepare(query)
	}
	if stmt, ok := r.store.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := r.store.db.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	first, raced := r.store.prepared.LoadOrStore(query, stmt)
	if raced {
		_ = stmt.Close()
	}
	return first.(*sql.Stmt), nil
}

// A scanner is one row of a result.
type scanner interface{ Scan(into ...any) error }

type quietRows struct{ *sql.Rows }

func (r quietRows) Scan(into ...any) error { return withoutValues(r.Rows.Scan(into...)) }

// each calls visit for every row. Statements are kept by their text, so values belong in args.
func (r Reader) each(visit func(scanner) error, query string, args ...any) error {
	if r.tx != nil {
		return r.query(r.ctx, visit, query, args)
	}
	ctx, cancel := r.store.engine.bound(r.ctx)
	defer cancel()
	err := r.query(ctx, visit, query, args)
	if err != nil && r.ctx.Err() == nil && isOutage(err) {
		return r.store.fail(err)
	}
	return err
}

func (r Reader) query(ctx context.Context, visit func(scanner) error, query string, args []any) error {
	stmt, err := r.prepare(ctx, query)
	if err != nil {
		return withoutValues(err)
	}
	rows, err := stmt.QueryContext(ctx, args...)
	if err != nil {
		return withoutValues(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(quietRows{rows}); err != nil {
			return err
		}
	}
	return withoutValues(rows.Err())
}

// all reads every row.
func all[T any](r Reader, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	err := r.each(func(row scanner) error {
		item, err := scan(row)
		items = append(items, item)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return items, nil
}

// one reads a query's only row, or fails with ErrNotFound.
func one[T any](r Reader, scan func(scanner) (T, error), query string, args ...any) (item T, err error) {
	items, err := all(r, scan, query, args...)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, ErrNotFound
	}
	return items[0], nil
}

// value scans a row of one column.
func value[T any](row scanner) (v T, err error) {
	err = row.Scan(&v)
	return v, err
}

// record scans a row whose one column is JSON.
func record[T any](row scanner) (*T, error) {
	text, err := value[[]byte](row)
	if err != nil {
		return nil, err
	}
	v := new(T)
	return v, decode(text, v)
}

// micros is a time as its column holds it.
func micros(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMicro(), Valid: !t.IsZero()}
}

// flag is a bool as its column holds it.
func flag(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
