package store

import "github.com/aval-gateway/aval/internal/audit"

// KeepCatalog stores the sources of a catalogue that comes into force. They are encrypted, since a team can write a
// credential into them.
func (tx *Tx) KeepCatalog(digest string, sources any, ev audit.Event) error {
	sealed, err := tx.store.seal(sources, digest)
	if err != nil {
		return err
	}
	_, err = tx.exec(`INSERT INTO catalogs (digest, sealed, used_at) VALUES ($1, $2, $3)
		ON CONFLICT (digest) DO UPDATE SET used_at = $3`, digest, sealed, micros(tx.Now))
	if err != nil {
		return err
	}
	return tx.Append(ev)
}

// Catalog reads what KeepCatalog stored into sources.
func (r Reader) Catalog(digest string, sources any) error {
	sealed, err := one(r, value[[]byte], `SELECT sealed FROM catalogs WHERE digest = $1`, digest)
	if err != nil {
		return err
	}
	return r.store.unseal(sealed, digest, sources)
}

// CatalogDigests lists the catalogues that are kept, the last used first.
func (r Reader) CatalogDigests() ([]string, error) {
	return all(r, value[string], `SELECT digest FROM catalogs ORDER BY used_at DESC`)
}
