package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// postgresPatience is how long a query, or a batch of writes, may take before its connection is given up.
const postgresPatience = 10 * time.Second

var postgres = &engine{
	dialect: goose.DialectPostgres,
	open:    openPostgres,
	lock:    lockPostgres,
	bound: func(ctx context.Context) (context.Context, context.CancelFunc) {
		return context.WithTimeout(ctx, postgresPatience)
	},
	sequenceKey: "BIGINT PRIMARY KEY",
	// Each statement must see what was committed before the lock was granted. A node that stalls while it holds the
	// lock is thrown out, so that the others go on.
	begin: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ` +
		strconv.FormatInt(postgresPatience.Milliseconds()/2, 10),
	lockHead:   " FOR UPDATE",
	maxChanges: 60, // past 64 subtransactions, every session of the server slows down
}

func openPostgres(opts Options) (*sql.DB, error) {
	config, err := pgx.ParseConfig(opts.Database)
	if err != nil || !strings.HasPrefix(opts.Database, "postgres") {
		// The parser's message can quote a password.
		return nil, errors.New("the database is not a usable URL of the form postgres://user:password@host:5432/name")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = postgresPatience
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// Every other setting waits for the disk; some wait for replicas too, and are kept.
		_, err := conn.Exec(ctx,
			`SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
		if err == nil && opts.Serving {
			_, err = conn.Exec(ctx, `SELECT pg_advisory_lock_shared(`+servingKey+`)`)
		}
		return err
	}))
	const connections = 10
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func lockPostgres(ctx context.Context, db *sql.DB, _ Options) (func(), error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	unlock := func() { _ = tx.Rollback() }
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('aval.' || current_schema()))`); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}
