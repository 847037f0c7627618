// Package storetest gives tests a real, empty database: SQLite, or PostgreSQL if AVAL_TEST_ENGINE is "postgres".
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/testkit"
)

// OnPostgres reports whether PostgreSQL is the engine under test.
func OnPostgres() bool { return os.Getenv("AVAL_TEST_ENGINE") == "postgres" }

// Options returns the place of a new store, on the engine under test.
func Options(t testing.TB) store.Options {
	t.Helper()
	opts := store.Options{Dir: t.TempDir()}
	if OnPostgres() {
		opts.Database = Postgres(t)
	}
	return opts
}

// Open opens a store until the test ends. Stores opened with the same options are nodes of one database.
func Open(t testing.TB, opts store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { testkit.Check(t, s.Close()) })
	return s
}

// Postgres returns the URL of a new schema on the server that AVAL_TEST_POSTGRES names.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("AVAL_TEST_POSTGRES")
	if server == "" {
		testkit.Missing(t, "a PostgreSQL server, named by AVAL_TEST_POSTGRES")
	}
	address, drop, err := NewSchema(server)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, drop()) })
	return address
}

// NewSchema makes a schema on a PostgreSQL server, and returns the URL that leads to it.
func NewSchema(server string) (address string, drop func() error, err error) {
	u, err := url.Parse(server)
	if err != nil {
		return "", nil, err
	}
	run := func(statement string) error {
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, statement)
		return err
	}
	schema := "test_" + strings.ToLower(rand.Text())
	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return u.String(), func() error { return run("DROP SCHEMA " + schema + " CASCADE") }, run("CREATE SCHEMA " + schema)
}
