package cli

import (
	"context"
	"errors"

	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// defaultData is the default of --data.
const defaultData = "aval-data"

// dataFlags say where the data is.
type dataFlags struct {
	Data     string `default:"aval-data" env:"AVAL_DATA" placeholder:"DIR" help:"The data directory (default: ${default})."`
	Database string `env:"AVAL_DATABASE" placeholder:"URL" help:"A PostgreSQL URL. Default: SQLite, in the data directory."`
}

func (f dataFlags) options() store.Options { return store.Options{Dir: f.Data, Database: f.Database} }

// withStore runs use on data that exists already.
func (f dataFlags) withStore(ctx context.Context, use func(*store.Store) error) error {
	opts := f.options()
	opts.Existing = true
	return withStore(ctx, opts, use)
}

// withGate is withStore for what goes through the gate, and calls no backend.
func (f dataFlags) withGate(ctx context.Context, use func(*gate.Gate) error) error {
	return f.withStore(ctx, func(s *store.Store) error { return use(gate.New(gate.Options{Store: s})) })
}

func withStore(ctx context.Context, opts store.Options, use func(*store.Store) error) error {
	s, err := store.Open(ctx, opts)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}
