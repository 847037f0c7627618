package store

import (
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
)

// A Role is a set of rights.
type Role string

// The roles.
const (
	App           Role = "app"           // opens conversations
	Agent         Role = "agent"         // proposes for one user
	Runner        Role = "runner"        // carries out the calls of its backends
	Approver      Role = "approver"      // answers for their groups, and can pull the stop switch
	Auditor       Role = "auditor"       // reads the log
	Administrator Role = "administrator" // runs Aval; approves only as an Approver too
)

// A Principal is an app or a member of staff, with their rights.
type Principal struct {
	ID           string    `json:"id"`
	Name         string    `json:"name,omitempty"`
	Subject      string    `json:"subject,omitempty"` // at the team's identity provider
	UserID       string    `json:"user_id,omitempty"` // what that provider's login makes their user.id
	Person       bool      `json:"person,omitzero"`   // has an account in the console
	Roles        []Role    `json:"roles"`
	Groups       []string  `json:"groups,omitempty"`
	Tenants      []string  `json:"tenants,omitempty"`      // none for all
	Backends     []string  `json:"backends,omitempty"`     // of a runner
	Conversation string    `json:"conversation,omitempty"` // of an agent
	CreatedAt    time.Time `json:"created_at"`
	RevokedAt    time.Time `json:"revoked_at,omitzero"`
}

// IsKey tells a key from a person's account, present or removed.
func (p *Principal) IsKey() bool { return strings.HasPrefix(p.ID, "key_") }

// Has reports whether p holds one of the roles.
func (p *Principal) Has(roles ...Role) bool {
	return p.RevokedAt.IsZero() && slices.ContainsFunc(roles, func(r Role) bool { return slices.Contains(p.Roles, r) })
}

// Serves reports whether p's rights extend to a tenant. Only those with no limit serve "", which is all tenants.
func (p *Principal) Serves(tenant string) bool {
	return len(p.Tenants) == 0 || slices.Contains(p.Tenants, tenant)
}

// AddPrincipal stores a new principal, to be found by the digest of its secret.
func (tx *Tx) AddPrincipal(p *Principal, digest string, ev audit.Event) error {
	text, err := encode(p)
	if err != nil {
		return err
	}
	if err := tx.execOne(`INSERT INTO principals (id, digest, record) VALUES ($1, $2, $3)`, p.ID, digest, text); err != nil {
		return err
	}
	return tx.Append(ev)
}

// SavePrincipal stores a change to a principal that was read in tx. It holds on every node at once.
func (tx *Tx) SavePrincipal(p *Principal, ev audit.Event) error {
	text, err := encode(p)
	if err != nil {
		return err
	}
	if err := tx.execOne(`UPDATE principals SET record = $2 WHERE id = $1`, p.ID, text); err != nil {
		return err
	}
	tx.newEpoch = true
	return tx.Append(ev)
}

// Principal returns one principal, revoked or not.
func (r Reader) Principal(id string) (*Principal, error) {
	if !action.IsID(id) {
		return nil, ErrNotFound
	}
	return one(r, record[Principal], `SELECT record FROM principals WHERE id = $1`, id)
}

// Principals returns them all, by id.
func (r Reader) Principals() ([]*Principal, error) {
	return all(r, record[Principal], `SELECT record FROM principals ORDER BY id`)
}

func (r Reader) principalBySecret(digest string) (*Principal, error) {
	return one(r, record[Principal], `SELECT record FROM principals WHERE digest = $1`, digest)
}
