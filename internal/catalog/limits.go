package catalog

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Limit caps how often a tool is used, or the sum of one of its arguments, over a sliding window.
type Limit struct {
	ID     string
	Per    string // conversation, user or tenant
	Within time.Duration
	Sum    *expr.Expr // nil to count calls
	Max    *big.Rat
	Say    Words
}

// Flood is the limits on execute proposals that stop a looping agent, or anonymous visitors, from swamping staff.
type Flood struct {
	Within                               time.Duration
	Proposals, Waiting                   int // for each user
	AnonymousProposals, AnonymousWaiting int // for all the anonymous visitors of a tenant together
}

func (l *loader) readFlood(key string) {
	f := l.setting(key).Fields("within", "proposals", "waiting", "anonymous_proposals", "anonymous_waiting")
	count := func(key string, byDefault int) int { return cmp.Or(f.Get(key).Int(1, math.MaxInt32), byDefault) }
	l.Flood = Flood{
		Within:    cmp.Or(f.Get("within").Duration(), 10*time.Minute),
		Proposals: count("proposals", 200), Waiting: count("waiting", 50),
		AnonymousProposals: count("anonymous_proposals", 1000), AnonymousWaiting: count("anonymous_waiting", 200),
	}
}

func (d *draft) readLimits() {
	for _, n := range d.fields.Get("limits").List() {
		f := n.Fields("id", "per", "within", "count", "sum", "max", "say")
		id := f.Need("id", "name the limit, as a rule is named")
		limit := &Limit{
			ID:     id.Text(),
			Per:    choose(f, "per", "conversation", "user", "tenant"),
			Within: f.Need("within", "give the window, such as 24h").Duration(),
			Sum:    d.value(f.Get("sum"), place{name: "a limit"}),
			Say:    d.words(f.Get("say"), place{name: "a limit"}),
		}
		if f.Get("sum") == nil {
			f.Refuse("goes with `sum`", "max")
			count := f.Need("count", "give `count`, or `sum` and `max`").Int(1, math.MaxInt32)
			limit.Max = big.NewRat(int64(count), 1)
		} else {
			f.Refuse("does not go with `sum`: write two limits", "count")
			limit.Max = readAmount(f.Need("max", "give the most that the sum may reach"))
		}
		taken := d.ruleAt[limit.ID] != nil || slices.ContainsFunc(d.tool.Limits, func(l *Limit) bool { return l.ID == limit.ID })
		if limit.ID != "" && checkName(id, limit.ID) && taken {
			id.Errorf("the id %q is taken by another limit or rule of this tool", limit.ID)
		}
		d.tool.Limits = append(d.tool.Limits, limit)
	}
}

func readAmount(n *yamlfile.Node) *big.Rat {
	if n == nil {
		return nil
	}
	amount, ok := exact.Amount(n.Value())
	if !ok {
		n.Errorf("`max` must be a number that is not negative").Hintf("write it like 500 or 19.90")
	}
	return amount
}
