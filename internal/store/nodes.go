package store

import (
	"slices"
	"time"
)

// A Node is a server that uses the database.
type Node struct {
	Name    string    `json:"name"`    // its host, and the address that it listens on
	Catalog string    `json:"catalog"` // the digest of the catalogue that it has in force
	SeenAt  time.Time `json:"seen_at"`
}

// Nodes are those that are running.
type Nodes []Node

// Differ reports whether the nodes have more than one catalogue among them.
func (nodes Nodes) Differ() bool {
	return slices.ContainsFunc(nodes, func(n Node) bool { return n.Catalog != nodes[0].Catalog })
}

const (
	// Heartbeat is how often a node must call Announce.
	Heartbeat = 3 * time.Second
	// nodeSilence is how long after its last announcement a node counts as running.
	nodeSilence = 5 * Heartbeat
)

// Announce says that a node is running with a catalogue. That changes nothing that is decided, so it has no event.
func (s *Store) Announce(name, catalog string) error {
	return s.Write(func(tx *Tx) error {
		if _, err := tx.exec(`DELETE FROM nodes WHERE seen_at <= $1`, micros(tx.Now.Add(-nodeSilence))); err != nil {
			return err
		}
		return tx.execOne(`INSERT INTO nodes (name, catalog, seen_at) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET catalog = $2, seen_at = $3`, name, catalog, micros(tx.Now))
	})
}

// Withdraw says that a node is stopping.
func (s *Store) Withdraw(name string) error {
	return s.Write(func(tx *Tx) error {
		_, err := tx.exec(`DELETE FROM nodes WHERE name = $1`, name)
		return err
	})
}

// Nodes returns the nodes that are running, by name.
func (r Reader) Nodes() (Nodes, error) {
	return all(r, func(row scanner) (n Node, err error) {
		var seen int64
		err = row.Scan(&n.Name, &n.Catalog, &seen)
		n.SeenAt = time.UnixMicro(seen).UTC()
		return n, err
	}, `SELECT name, catalog, seen_at FROM nodes WHERE seen_at > $1 ORDER BY name`, micros(r.store.Now().Add(-nodeSilence)))
}
