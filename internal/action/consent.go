package action

import (
	"slices"
	"time"
)

// A Consent is one person's yes to one action.
type Consent struct {
	Staff        string    `json:"staff,omitempty"`  // the id of the key or account; empty for the user
	Name         string    `json:"name,omitempty"`   // of that member of staff
	Groups       []string  `json:"groups,omitempty"` // that they are in
	Conversation string    `json:"conversation,omitempty"`
	At           time.Time `json:"at"`
}

func (c *Consent) meets(n *Need) bool {
	if n.Group == "" {
		return c.Staff == ""
	}
	return slices.Contains(c.Groups, n.Group)
}

// Missing returns a need once for each person whose consent it still lacks. A person counts once, however many groups
// they are in, and is counted where they help most.
func (a *Action) Missing() []Need {
	seat := make([]*Need, len(a.Consents)) // the need that each consent is counted for
	var fill func(n *Need, tried []bool) bool
	fill = func(n *Need, tried []bool) bool {
		for i := range a.Consents {
			if tried[i] || !a.Consents[i].meets(n) {
				continue
			}
			tried[i] = true
			if seat[i] == nil || fill(seat[i], tried) {
				seat[i] = n
				return true
			}
		}
		return false
	}
	var missing []Need
	for i, n := range a.Needs {
		for range n.Quorum {
			if !fill(&a.Needs[i], make([]bool, len(seat))) {
				missing = append(missing, n)
			}
		}
	}
	return missing
}

// Helps reports whether c would bring a closer to running.
func (a *Action) Helps(c Consent) bool {
	with := Action{Needs: a.Needs, Consents: append(slices.Clip(a.Consents), c)}
	return len(with.Missing()) < len(a.Missing())
}

// AwaitedGroups returns the staff groups from which an approval would help.
func (a *Action) AwaitedGroups() []string {
	var groups []string
	for _, n := range a.Needs {
		if n.Group != "" && a.Helps(Consent{Staff: "anyone", Groups: []string{n.Group}}) {
			groups = append(groups, n.Group)
		}
	}
	return groups
}

// awaited returns the missing needs that are asked for now: the user's comes before any of the staff's.
func (a *Action) awaited() []Need {
	missing := a.Missing()
	if i := slices.IndexFunc(missing, func(n Need) bool { return n.Group == "" }); i >= 0 {
		return missing[i : i+1]
	}
	return missing
}

// Advance sets the status and the clocks of a waiting action from its needs and consents.
func (a *Action) Advance(now time.Time) {
	awaited := a.awaited()
	if len(awaited) == 0 {
		a.Status, a.ExpiresAt, a.DueAt = Approved, a.consentEnd(), now
		return
	}
	status := AwaitingApproval
	if awaited[0].Group == "" {
		status = AwaitingConfirmation
	}
	if status != a.Status {
		a.Status, a.AskedAt = status, now
	}
	within := awaited[0].AnswerWithin
	for _, n := range awaited {
		within = min(within, n.AnswerWithin)
	}
	a.ExpiresAt = a.AskedAt.Add(within)
	a.DueAt = a.ExpiresAt
}

// consentEnd is the last moment to dispatch: the shortest valid_for after the last consent.
func (a *Action) consentEnd() time.Time {
	if a.Manual {
		return Never
	}
	last := a.CreatedAt
	if n := len(a.Consents); n > 0 {
		last = a.Consents[n-1].At
	}
	validFor := DefaultValidFor
	for i, n := range a.Needs {
		if i == 0 || n.ValidFor < validFor {
			validFor = n.ValidFor
		}
	}
	return last.Add(validFor)
}

// Expire ends a lapsed action, or hands it off if a rule asks that silence be passed on.
func (a *Action) Expire() {
	switch {
	case a.Status == Approved:
		a.End(Expired, ConsentExpired)
	case slices.ContainsFunc(a.awaited(), func(n Need) bool { return n.HandoffOnExpiry }):
		a.End(HandedOff, Unanswered)
	default:
		a.End(Expired, Unanswered)
	}
}

// ConfirmationNeed is the user's consent, for when Aval asks for it though no rule does.
func ConfirmationNeed() Need {
	return Need{Quorum: 1, AnswerWithin: DefaultConfirmWithin, ValidFor: DefaultValidFor}
}

// Conversations returns the ids of the one that a was proposed in, and of any that it was confirmed in.
func (a *Action) Conversations() []string {
	ids := []string{a.Conversation}
	for _, c := range a.Consents {
		if c.Conversation != "" {
			ids = append(ids, c.Conversation)
		}
	}
	return ids
}
