package gate

import (
	"cmp"
	"errors"
	"math/big"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/store"
)

// A charge is what one call would use of one of its tool's limits.
type charge struct {
	*catalog.Limit
	meter  string
	amount *big.Rat
	say    string
}

// findCharges works out the charges beforehand, since no expression may run inside a transaction.
func (e *evaluation) findCharges() error {
	who := e.scope.Subject
	for _, limit := range e.tool.Limits {
		holder := map[string]string{"conversation": who.Conversation, "user": e.user, "tenant": who.Tenant}[limit.Per]
		c := charge{Limit: limit, amount: big.NewRat(1, 1)}
		c.meter = e.gate.store.Keys.Digest("limit", e.tool.Name, limit.ID, limit.Per, holder)
		c.say, _ = limit.Say.Render(&e.scope) // the limit stands, without its words
		if limit.Sum != nil {
			v, err := limit.Sum.Eval(&e.scope)
			var ok bool
			if c.amount, ok = exact.Amount(v); !ok { // a negative one would make room for others
				return cmp.Or(err, errors.New("the sum of limit "+limit.ID+" is not an amount"))
			}
		}
		e.charges = append(e.charges, c)
	}
	return nil
}

// withinLimits reports whether the charges fit in what is left of their limits. If not, it refuses the call.
func (e *evaluation) withinLimits(tx *store.Tx) (bool, error) {
	for _, c := range e.charges {
		used, err := tx.Used(c.meter)
		if err != nil {
			return false, err
		}
		if used.Add(used, c.amount).Cmp(c.Max) > 0 {
			e.verdict.Rules, e.overLimit = append(e.verdict.Rules, c.ID), c.ID
			return e.refuse(action.Block, action.OverLimit, c.say), nil
		}
	}
	return true, nil
}

// useLimits takes the charges if they all fit, and otherwise refuses the call.
func (e *evaluation) useLimits(tx *store.Tx) (bool, error) {
	if within, err := e.withinLimits(tx); !within {
		return false, err
	}
	for _, c := range e.charges {
		if err := tx.Use(c.meter, e.actionID, c.amount, c.Within); err != nil {
			return false, err
		}
	}
	return true, nil
}

// chargeRead counts a read before it is sent, whatever comes of it, so that a limit also caps guesses.
func (e *evaluation) chargeRead() (within bool, err error) {
	if len(e.tool.Limits) == 0 {
		return true, nil
	}
	if !e.passed(e.findCharges()) {
		return false, nil
	}
	err = e.gate.store.Write(func(tx *store.Tx) (err error) {
		within, err = e.useLimits(tx)
		return err
	})
	return within && err == nil, err
}

// checkLimits refuses a new proposal that is over a limit. An effect uses its tool's limits only when it is dispatched.
func (s *submission) checkLimits(tx *store.Tx) (err error) {
	effect := s.tool != nil && s.tool.Effect == action.Execute
	if effect && s.corrects == nil {
		if flooding, err := s.floods(tx); err != nil {
			return err
		} else if flooding {
			s.refuse(action.Suspend, action.TooMany, "")
		}
	}
	switch {
	case !s.verdict.Decision.Permits():
	case effect:
		_, err = s.withinLimits(tx)
	default:
		_, err = s.useLimits(tx)
	}
	return err
}

// floods counts an execute proposal, and reports whether its user, or the tenant's anonymous visitors, make too many.
func (s *submission) floods(tx *store.Tx) (bool, error) {
	flood, a := s.edition.Flood, s.action
	over, err := s.overAllowance(tx, "proposals of "+a.User, flood.Proposals, flood.Waiting,
		func() (int, error) { return tx.CountOpen(a.User) })
	if over || err != nil || s.scope.Subject.Verified {
		return over, err
	}
	return s.overAllowance(tx, "anonymous proposals in "+a.Tenant, flood.AnonymousProposals, flood.AnonymousWaiting,
		func() (int, error) { return tx.CountOpenAnonymous(a.Tenant) })
}

func (s *submission) overAllowance(tx *store.Tx, counter string, proposals, waiting int, open func() (int, error)) (bool, error) {
	n, err := tx.Count(counter, s.edition.Flood.Within)
	if err != nil || n > proposals || !s.willWait() {
		return n > proposals, err
	}
	if n, err = open(); err != nil || n < waiting {
		return false, err
	}
	replaced, err := s.replaceable(tx) // a replacement adds nothing to the queue
	return len(replaced) == 0, err
}

// willWait reports whether the proposal is about to wait for a person.
func (s *submission) willWait() bool {
	return s.verdict.Decision.Permits() && (len(s.verdict.Needs) > 0 || s.RepeatOf != "" || s.tool.Manual())
}

// remember works out the values that the tool keeps for history(), once the scope has its result.
func (e *evaluation) remember() (exact.Object, error) {
	if len(e.tool.Remember) == 0 {
		return nil, nil
	}
	values := exact.Object{}
	for name, x := range e.tool.Remember {
		v, err := x.Eval(&e.scope)
		if err != nil {
			return nil, err
		}
		values[name] = v
	}
	return values, nil
}
