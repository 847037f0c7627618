package store

import (
	"errors"
	"math/big"
	"time"
)

// Used returns the exact sum of the uses of a meter that still count.
func (tx *Tx) Used(meter string) (*big.Rat, error) {
	total, err := tx.release(meter, `DELETE FROM uses WHERE meter = $1 AND ends_at <= $2 RETURNING sealed`, micros(tx.Now))
	if errors.Is(err, ErrNotFound) {
		return new(big.Rat), nil
	}
	return total, err
}

// Use adds an action's amount to a meter, to count for the length of the window.
func (tx *Tx) Use(meter, actionID string, amount *big.Rat, window time.Duration) error {
	total, err := tx.Used(meter)
	if err != nil {
		return err
	}
	ends := micros(tx.Now.Add(window))
	err = tx.execOne(`INSERT INTO uses (action_id, meter, ends_at, sealed) VALUES ($1, $2, $3, $4)`,
		actionID, meter, ends, tx.sealAmount(amount, meter))
	if err != nil {
		return err
	}
	return tx.execOne(`INSERT INTO totals (meter, ends_at, sealed) VALUES ($1, $2, $3) ON CONFLICT (meter) DO UPDATE
		SET sealed = $3, ends_at = CASE WHEN totals.ends_at > $2 THEN totals.ends_at ELSE $2 END`,
		meter, ends, tx.sealAmount(total.Add(total, amount), meter))
}

// Refund takes back all the uses of an action that certainly had no effect.
func (tx *Tx) Refund(actionID string) error {
	meters, err := all(tx.Reader, value[string], `SELECT meter FROM uses WHERE action_id = $1`, actionID)
	for _, meter := range meters {
		if _, err := tx.release(meter, `DELETE FROM uses WHERE meter = $1 AND action_id = $2 RETURNING sealed`, actionID); err != nil {
			return err
		}
	}
	return err
}

// release deletes some uses of a meter, takes them off its total, and returns what is left.
func (tx *Tx) release(meter, deletion string, which any) (*big.Rat, error) {
	scan := func(row scanner) (*big.Rat, error) {
		sealed, err := value[[]byte](row)
		if err != nil {
			return nil, err
		}
		amount := new(big.Rat)
		return amount, tx.store.unseal(sealed, meter, amount)
	}
	total, err := one(tx.Reader, scan, `SELECT sealed FROM totals WHERE meter = $1`, meter)
	if err != nil {
		return nil, err
	}
	released, err := all(tx.Reader, scan, deletion, meter, which)
	if len(released) == 0 {
		return total, err
	}
	for _, amount := range released {
		total.Sub(total, amount)
	}
	return total, tx.execOne(`UPDATE totals SET sealed = $2 WHERE meter = $1`, meter, tx.sealAmount(total, meter))
}

func (tx *Tx) sealAmount(amount *big.Rat, meter string) []byte {
	sealed, _ := tx.store.seal(amount, meter) // a number always encodes
	return sealed
}
