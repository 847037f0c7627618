package cli

import (
	"context"
	"path/filepath"
	"time"

	"github.com/aval-gateway/aval/internal/backup"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
)

type backupCommand struct {
	dataFlags
	File string `arg:"" help:"The new file to write."`
	Keys string `placeholder:"FILE" help:"Also copy the keyring, to this file. Keep it apart from the backup."`
	nameFlag
}

func (c *backupCommand) Run(ctx context.Context, term *terminal) error {
	if c.Database != "" {
		return store.ErrNotSQLite
	}
	return c.withStore(ctx, func(s *store.Store) error {
		if err := backup.Write(ctx, s, c.operator(), c.Data, c.File); err != nil {
			return err
		}
		term.printf("Wrote %s.", c.File)
		if c.Keys == "" {
			term.printf("It does not hold the keyring, and cannot be restored without it: keep a copy of %s elsewhere (see --keys).",
				filepath.Join(c.Data, keyring.FileName))
			return nil
		}
		err := backup.CopyKeys(s, c.Data, c.Keys)
		if err == nil {
			term.printf("Wrote the keyring to %s. Keep it apart: with both, anyone can read the payloads.", c.Keys)
		}
		return err
	})
}

type restoreCommand struct {
	dataFlags
	File            string `arg:"" help:"What 'aval backup' wrote."`
	Keys            string `placeholder:"FILE" help:"A copy of the keyring. Default: the one in the data directory."`
	AcceptBrokenLog bool   `help:"Restore even if the backup's log does not verify."`
	nameFlag
}

func (c *restoreCommand) Run(ctx context.Context, term *terminal) error {
	if c.Database != "" {
		return store.ErrNotSQLite
	}
	from := backup.Source{Backup: c.File, Keys: c.Keys, BrokenLog: c.AcceptBrokenLog}
	result, err := backup.Restore(ctx, c.operator(), from, c.Data, time.Now)
	if err == nil {
		term.printf("Restored %s as it was at %s.", c.Data, result.TakenAt.UTC().Format(time.RFC3339))
		printRestoration(term, result.Restoration)
	}
	return err
}

type restoredCommand struct {
	dataFlags
	nameFlag
}

func (c *restoredCommand) Run(ctx context.Context, term *terminal) error {
	opts := c.options()
	opts.Existing, opts.Alone = true, true
	return withStore(ctx, opts, func(s *store.Store) error {
		done, err := gate.New(gate.Options{Store: s}).Restored(ctx, c.operator())
		if err == nil {
			printRestoration(term, done)
		}
		return err
	})
}

func printRestoration(term *terminal, done *gate.Restoration) {
	term.printf("Conversations revoked: %d.", done.Conversations)
	term.printf("Actions that were open, and are now unknown and will never be sent: %d.", len(done.Unknown))
	for _, id := range done.Unknown {
		term.printf("  %s", id)
	}
	term.printf(`The stop switch is on. Before 'aval resume':
  - look up those actions at the backend, and end each with 'aval resolve';
  - revoke keys and erase users again, if that was done after the backup.`)
}
