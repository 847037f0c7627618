package store

// An Alias is another name for an action, by which a later proposal finds it.
type Alias struct {
	Action    string
	RepeatKey string // of the proposal that made the alias
}

// Alias looks up a keyed digest.
func (r Reader) Alias(name string) (Alias, error) {
	return one(r, func(row scanner) (a Alias, err error) {
		err = row.Scan(&a.Action, &a.RepeatKey)
		return a, err
	}, `SELECT action_id, repeat_key FROM aliases WHERE alias = $1`, name)
}

// SetAlias makes name stand for another action from now on.
func (tx *Tx) SetAlias(name string, a Alias) error {
	return tx.execOne(`INSERT INTO aliases (alias, action_id, repeat_key) VALUES ($1, $2, $3)
		ON CONFLICT (alias) DO UPDATE SET action_id = $2, repeat_key = $3`, name, a.Action, a.RepeatKey)
}
