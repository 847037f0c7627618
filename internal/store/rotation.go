package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/keyring"
)

// grantKeyOverlap is how long a grant key stays published after the next came into use. It covers the life of a grant
// and nodes whose clocks differ.
const grantKeyOverlap = 5 * time.Minute

// RotateKeys adds a generation to the keyring, which every node will use from a time on. Until then the nodes only
// publish its grant key, so that no backend meets a grant that it cannot check.
func (s *Store) RotateKeys(from time.Time, ev audit.Event) error {
	if err := s.Keys.Rotate(); err != nil {
		return err
	}
	ev.Key = s.Keys.NewestID()
	return s.Write(func(tx *Tx) error {
		if err := tx.UseNewestKeys(from); err != nil {
			return err
		}
		return tx.Append(ev)
	})
}

const addGeneration = `INSERT INTO key_generations (id, used_from) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING`

// UseNewestKeys has every node use the keyring's newest generation from a time on, unless its time is set already.
func (tx *Tx) UseNewestKeys(from time.Time) error {
	_, err := tx.exec(addGeneration, tx.store.Keys.NewestID(), micros(from))
	return err
}

type generation struct {
	id   string
	from int64
}

// FollowKeys uses the generation of keys that is due. It fails if the database names one that the key file lacks,
// and then goes on with the newest that it has. A server calls it every second.
func (s *Store) FollowKeys(ctx context.Context) error {
	generations, err := all(s.Read(ctx), func(row scanner) (g generation, err error) {
		err = row.Scan(&g.id, &g.from)
		return g, err
	}, `SELECT id, used_from FROM key_generations`)
	if err != nil {
		return err
	}
	if len(generations) == 0 { // a new database, whose set-up lock is held
		s.Keys.Use(s.Keys.NewestID(), s.Keys.NewestID())
		_, err := s.db.ExecContext(ctx, addGeneration, s.Keys.NewestID(), 0)
		return withoutValues(err)
	}
	from := map[string]time.Time{}
	for _, g := range generations {
		if from[g.id] = time.UnixMicro(g.from); err != nil || s.Keys.HasSealingKey(g.id) {
			continue
		}
		if err = s.Keys.Reload(); err == nil && !s.Keys.HasSealingKey(g.id) {
			err = fmt.Errorf("%w (%s): copy %s from the node where the keys were last rotated", ErrKeyMissing, g.id, keyring.FileName)
		}
	}
	s.Keys.Use(s.dueKey(from, s.Now()), s.dueKey(from, s.Now().Add(-grantKeyOverlap)))
	return err
}

// ErrKeyMissing means that this copy of the keyring was made before a rotation.
var ErrKeyMissing = errors.New("the keyring lacks a key that the database uses")

// dueKey returns the newest generation whose time has come at a moment.
func (s *Store) dueKey(from map[string]time.Time, at time.Time) string {
	ids := s.Keys.IDs()
	for _, id := range ids {
		if start, ok := from[id]; ok && !start.After(at) {
			return id
		}
	}
	return ids[len(ids)-1]
}
