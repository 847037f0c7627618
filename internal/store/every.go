package store

import (
	"iter"

	"github.com/aval-gateway/aval/internal/action"
)

// EveryAction yields the stored actions, oldest first. It reads them a page at a time, and stops at an error.
func (r Reader) EveryAction() iter.Seq2[*action.Action, error] {
	return func(yield func(*action.Action, error) bool) {
		for after := ""; ; {
			page, err := r.actions(`WHERE id > $1 ORDER BY id LIMIT 200`, after)
			if err != nil {
				yield(nil, err)
			}
			if len(page) == 0 {
				return
			}
			for _, a := range page {
				if after = a.ID; !yield(a, nil) {
					return
				}
			}
		}
	}
}
