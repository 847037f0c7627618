package expr

import (
	"context"
	"time"

	"github.com/aval-gateway/aval/internal/action"
)

// A Scope is what the expressions of one evaluation see. It remembers the facts that it has worked out, so use it for
// one evaluation, on one goroutine. All values are those of package exact.
type Scope struct {
	Context context.Context
	Subject *action.Subject // user, tenant and conversation; also the locale and time zone of printed values
	Tool    string
	Args    map[string]any
	Now     time.Time
	Facts   map[string]*Expr // each is evaluated on first use
	World   World
	Result  any // the backend's reply, once there is one
	Status  int // that reply's HTTP status
}

// World answers read() and history(). Its errors fail the expression, and errors.Is finds them in that failure.
type World interface {
	// Read returns the whole result of a read tool, or nil if it finds nothing.
	Read(ctx context.Context, tool string, args map[string]any) (any, error)
	// History returns the user's earlier successes with a tool, oldest first.
	History(ctx context.Context, tool string) ([]any, error)
}
