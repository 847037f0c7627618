package cli

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
)

// shortestNotice lets every node see the new keys, and then every backend fetch them.
const shortestNotice = 3 * time.Second

type keysRotateCommand struct {
	dataFlags
	After *time.Duration `placeholder:"DURATION" help:"When the new keys come into use. Default: 1m, or 1h on PostgreSQL, to copy them to other nodes."`
	nameFlag
}

func (c *keysRotateCommand) Run(ctx context.Context, term *terminal) error {
	notice := time.Minute
	if c.After != nil {
		notice = *c.After
	} else if c.Database != "" {
		notice = time.Hour
	}
	if notice < shortestNotice {
		return errors.New("--after must be at least 3s, or backends would get grants before the key that checks them")
	}
	return c.withStore(ctx, func(s *store.Store) error {
		from := s.Now().Add(notice)
		if err := s.RotateKeys(from, c.operator().Event(ctx, audit.KeysRotated)); err != nil {
			return err
		}
		file := filepath.Join(c.Data, keyring.FileName)
		term.printf("New keys were added to %s. Servers use them from %s, with no restart.", file, from.UTC().Format(time.RFC3339))
		if c.Database != "" {
			term.printf("Before then, copy that file to every node that does not share it.")
		}
		term.printf("Back it up again, and give auditors the new output of 'aval audit key'.")
		return nil
	})
}
