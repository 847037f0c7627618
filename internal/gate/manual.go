package gate

import (
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/audit"
	"github.com/aval-gateway/aval/internal/store"
)

// turnBackManual deals with the obstacles that mean something else when staff do the sending.
func turnBackManual(ctx context.Context, tx *store.Tx, a *action.Action, obstacle action.Code) (done bool, err error) {
	switch {
	case obstacle != action.ToSend:
		return false, nil
	case a.Code == obstacle:
		return true, tx.Postpone(a, time.Time{})
	}
	a.Code, a.DueAt = obstacle, time.Time{} // nothing is due: staff come when they come
	return true, tx.Save(a, event(ctx, nil, audit.Rechecked, a))
}
