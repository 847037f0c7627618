package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

// The ways in which a new catalogue can differ on a stored action, in the order in which they are listed.
const (
	Looser   = "looser"
	Tighter  = "tighter"
	Unjudged = "unjudged"
)

// A Change is a stored action that a new catalogue would decide otherwise, or cannot judge. It holds no personal data.
type Change struct {
	Change string    `json:"change"`
	Action string    `json:"action"`
	Time   time.Time `json:"time"`
	Tool   string    `json:"tool"`
	Before string    `json:"before"`
	After  string    `json:"after,omitempty"`
	Why    string    `json:"why"` // the rules that differ, or why it cannot be judged
}

// Replay judges the stored actions again, by cat and on their recorded facts. It returns the changes, loosenings first,
// and how many decisions stay as they were. It leaves the data as it is.
func Replay(ctx context.Context, cat *catalog.Catalog, data *store.Store) (changes []Change, unchanged int, err error) {
	err = withJudge(ctx, cat, func(judge *gate.Gate) error {
		for a, err := range data.Read(ctx).EveryAction() {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if c := compare(ctx, judge, a); c.Change == "" {
				unchanged++
			} else {
				changes = append(changes, c)
			}
		}
		return nil
	})
	order := []string{Looser, Tighter, Unjudged}
	slices.SortStableFunc(changes, func(a, b Change) int { return slices.Index(order, a.Change) - slices.Index(order, b.Change) })
	return changes, unchanged, err
}

// withJudge runs use on a gate of its own, in which cat is in force.
func withJudge(ctx context.Context, cat *catalog.Catalog, use func(*gate.Gate) error) error {
	stage, err := NewStage(ctx, cat)
	if err != nil {
		return err
	}
	defer stage.Close()
	p, err := stage.open(ctx, Scene{Now: defaultNow})
	if err != nil {
		return err
	}
	return use(p.gate)
}

func compare(ctx context.Context, judge *gate.Gate, a *action.Action) Change {
	c := Change{Action: a.ID, Time: a.CreatedAt, Tool: a.Tool, Before: string(a.Decision)}
	after, err := judge.Rejudge(ctx, a)
	if err != nil {
		c.Change, c.Why = Unjudged, err.Error()
		return c
	}
	before := a.Payload.Basis
	c.Before, c.After = describe(before.Decision, before.Needs), describe(after.Decision, after.Needs)
	why := slices.Concat(onlyIn(before.Rules, after.Rules, "-"), onlyIn(after.Rules, before.Rules, "+"), onlyIn(after.Failed, nil, "?"))
	if after.Code != "" && after.Code != action.ByRule {
		why = append(why, string(after.Code))
	}
	switch permitted := before.Decision.Permits() && after.Decision.Permits(); {
	case permitted && spares(after.Needs, before.Needs):
		c.Change = Looser
	case permitted && lastsLonger(after.Needs, before.Needs):
		c.Change, why = Looser, append(why, "consent lasts longer")
	case before.Decision.Stricter(after.Decision):
		c.Change = Looser
	case after.Decision.Stricter(before.Decision), spares(before.Needs, after.Needs):
		c.Change = Tighter
	case lastsLonger(before.Needs, after.Needs):
		c.Change, why = Tighter, append(why, "consent ends sooner")
	}
	c.Why = cmp.Or(strings.Join(why, " "), "the same rules match")
	return c
}

func describe(d action.Decision, needs []action.Need) string {
	if d != action.Approve {
		return string(d)
	}
	return fmt.Sprintf("%s (%s)", d, strings.Join(consents(needs), ", "))
}

func onlyIn(ids, others []string, sign string) (found []string) {
	for _, id := range ids {
		if !slices.Contains(others, id) {
			found = append(found, sign+id)
		}
	}
	return found
}

func lastsLonger(needs, others []action.Need) bool {
	return slices.ContainsFunc(needs, func(n action.Need) bool {
		return slices.ContainsFunc(others, func(other action.Need) bool {
			return n.Group == other.Group && (n.ValidFor > other.ValidFor || n.AnswerWithin > other.AnswerWithin)
		})
	})
}

// ExplainStored shows how cat judges a stored action, on its recorded facts.
func ExplainStored(ctx context.Context, cat *catalog.Catalog, data *store.Store, id string) (e *Explanation, err error) {
	a, err := data.Read(ctx).Action(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, errors.New("there is no such action; a read is only in the log")
	} else if err != nil {
		return nil, err
	}
	err = withJudge(ctx, cat, func(judge *gate.Gate) error {
		j, err := judge.Rejudge(ctx, a)
		if err != nil {
			return fmt.Errorf("the action cannot be judged again: %w", err)
		}
		e = explain(j)
		return nil
	})
	return e, err
}
