package golden

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/gate"
)

// latestDraft stands, among a case's arguments, for the id of the latest draft.
const latestDraft = "$draft"

// swap returns v with one string in place of another, wherever that is.
func swap(v any, old, with string) any {
	return mapLeaves(v, func(leaf any) any {
		if leaf == old {
			return with
		}
		return leaf
	})
}

// validatesOthers sets a scene: every sheet counts but those that are named, and those whose own review date is past.
const validatesOthers move = "validates others"

// review validates or withdraws sheets, by patterns of their names. The folders are the real ones, and are only read:
// a validation is kept in the store.
func (p *play) review(patterns []string, how move) error {
	unmatched := slices.Clone(patterns)
	reviewer := auth.AsOperator()
	reviewer.Principal.Name = "reviewer"
	for source, config := range p.catalog.Backends {
		if config.Sheets == nil {
			continue
		}
		sheets, err := p.gate.Sheets(reviewer, source)
		if err != nil {
			return err
		}
		all, err := sheets.All(p.ctx)
		if err != nil {
			return err
		}
		var versions []gate.SheetVersion
		for _, sheet := range all.Sheets() {
			matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, sheet.Name) }
			named := slices.ContainsFunc(patterns, matches)
			overdue := sheet.Review != "" && sheet.Review < p.store.Now().Format(time.DateOnly)
			switch unmatched = slices.DeleteFunc(unmatched, matches); {
			case how == validates && named, how == validatesOthers && !named && !overdue:
				versions = append(versions, gate.SheetVersion{Sheet: sheet.Name, Digest: sheet.Digest})
			case how == withdraws && named:
				if err := sheets.Withdraw(p.ctx, sheet.Name); err != nil {
					return err
				}
			}
		}
		if err := sheets.Validate(p.ctx, "", versions...); err != nil {
			return fmt.Errorf("validating the sheets of %s: %w", source, err)
		}
	}
	if len(unmatched) > 0 {
		return fmt.Errorf("no sheet matches %q", unmatched[0])
	}
	return nil
}

// sendByHand counts as an effect only if the gate, which checks once more, lets it be done.
func (p *play) sendByHand(c *auth.Caller, a *action.Action, seen gate.Answer) (*gate.View, error) {
	if !a.Manual {
		return nil, errors.New("`staff: sends` is for a tool whose delivery is manual")
	}
	v, err := p.gate.MarkDone(p.ctx, c, seen)
	if err == nil && a.AwaitsHand() && v.Status == action.Succeeded {
		p.desk.noteEffect(p.catalog.Tools[a.Tool], a.ID, a.Payload.Given, a.Payload.Content.Request)
	}
	return v, err
}
