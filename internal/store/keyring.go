package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/aval-gateway/aval/internal/keyring"
)

// openKeyring makes keys only for a new database. Any other must get the keys that it was written with.
func (s *Store) openKeyring(ctx context.Context, opts Options) error {

	fingerprint, err := one(s.Read(ctx), value[string], `SELECT fingerprint FROM head`)
	switch {
	case err != nil:
		return err
	case opts.Scratch:
		s.Keys = keyring.Ephemeral()
	case fingerprint == "" && opts.Existing:
		return errors.New("there is no data in this database: pass the --database that `aval serve` has")
	case fingerprint == "":
		s.Keys, err = keyring.Create(opts.Dir)
	default:
		s.Keys, err = keyring.Open(opts.Dir)
	}
	const hint = "copy the keyring from another node of this database, or from a backup"
	switch {
	case errors.Is(err, keyring.ErrMissing):
		return fmt.Errorf("the database has data, but %s has no keyring: %s", opts.Dir, hint)
	case err != nil:
		return err
	case fingerprint == "":
		_, err := s.db.ExecContext(ctx, `UPDATE head SET fingerprint = $1`, s.Keys.Fingerprint())
		return withoutValues(err)
	case fingerprint != s.Keys.Fingerprint():
		return fmt.Errorf("the keyring in %s belongs to another database: %s", opts.Dir, hint)
	}
	return nil
}

var storedJSON = json.JoinOptions(jsonv1.FormatDurationAsNano(true), jsontext.AllowInvalidUTF8(true))

func encode(v any) (string, error) {
	text, err := json.Marshal(v, storedJSON)
	if err != nil {
		return "", fmt.Errorf("a %T cannot be stored", v) // the cause can quote values
	}
	return string(text), nil
}

func decode(text []byte, v any) error {
	if json.Unmarshal(text, v, storedJSON) != nil {
		return fmt.Errorf("a stored %T is damaged", v)
	}
	return nil
}

// seal encrypts v for the row with this id: moved to another row, it does not open.
func (s *Store) seal(v any, id string) ([]byte, error) {
	text, err := encode(v)
	return s.Keys.Seal([]byte(text), id), err
}

func (s *Store) unseal(sealed []byte, id string, v any) error {
	text, err := s.Keys.Unseal(sealed, id)
	if err != nil {
		return fmt.Errorf("decrypting %s: %w", id, err)
	}
	return decode(text, v)
}

// Pseudonym is how the log and the tables name a user. It differs from tenant to tenant.
func (s *Store) Pseudonym(tenant, userID string) string { return s.Keys.Digest("user", tenant, userID) }
