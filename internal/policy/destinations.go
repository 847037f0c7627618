package policy

import (
	"slices"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/expr"
)

// checkDestinations blocks a call to any place that its tool does not list, whatever the rules make of it.
func (t *tally) checkDestinations() (blocked bool) {
	for _, to := range t.tool.Destinations {
		allowed, err := allAllowed(to, t.scope)
		if err != nil && t.Cause == nil {
			t.Cause = err
		}
		if err == nil && !allowed {
			t.Decision, t.Code = action.Block, action.BadDestination
			return true
		}
	}
	return false
}

func allAllowed(to *catalog.Destinations, scope *expr.Scope) (bool, error) {
	list := to.Allowed
	if to.User != nil && scope.Subject.Verified {
		// A user of whom the app gave no address simply has none that is allowed.
		own, _ := to.User.Eval(scope)
		if text, ok := own.(string); ok {
			list.AddAddress(text)
		}
	}
	for _, of := range to.Of {
		v, err := of.Eval(scope)
		if err != nil {
			return false, err
		}
		places, several := v.([]any)
		if !several && v != nil {
			places = []any{v}
		}
		if slices.ContainsFunc(places, func(place any) bool {
			text, _ := place.(string)
			return !list.Allows(text)
		}) {
			return false, nil
		}
	}
	return true, nil
}
