package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"
	sqlitedriver "modernc.org/sqlite"
)

// An engine is all that differs between SQLite and PostgreSQL.
type engine struct {
	dialect goose.Dialect
	open    func(Options) (*sql.DB, error)
	// lock keeps other processes from setting the database up at the same time.
	lock func(context.Context, *sql.DB, Options) (unlock func(), err error)
	// bound limits how long one query, or one batch of writes, can take.
	bound       func(context.Context) (context.Context, context.CancelFunc)
	sequenceKey string // the column type of a 64-bit primary key
	begin       string
	lockHead    string // what a SELECT needs to lock the head, if begin has not
	maxChanges  int    // how many writes with a savepoint one transaction takes
}

// A dbError is a driver's error less its text, which can quote values.
type dbError struct{ cause error }

func (e *dbError) Unwrap() error { return e.cause }

func (e *dbError) Error() string {
	var (
		lite    *sqlitedriver.Error
		pg      *pgconn.PgError
		network net.Error
	)
	switch {
	case errors.As(e.cause, &lite):
		if text, ok := sqlitedriver.ErrorCodeString[lite.Code()]; ok {
			return "database: " + text
		}
		return fmt.Sprintf("database: SQLite error %d", lite.Code())
	case errors.As(e.cause, &pg):
		return "database: PostgreSQL error " + pg.Code
	case errors.Is(e.cause, context.Canceled):
		return "database: the request was cancelled"
	case errors.As(e.cause, &network):
		return "database: no connection, or no answer in time"
	}
	return fmt.Sprintf("database: failure of type %T", e.cause)
}

func withoutValues(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return ErrNotFound
	}
	return &dbError{err}
}
