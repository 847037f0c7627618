package action

import (
	"slices"
	"time"
)

// A Need is one consent that the rules ask for: the user's, or that of people in a staff group.
type Need struct {
	Group           string        `json:"group,omitempty"` // empty for the user
	Quorum          int           `json:"quorum"`          // how many different people; at least 1
	AnswerWithin    time.Duration `json:"answer_within"`
	ValidFor        time.Duration `json:"valid_for"`
	HandoffOnExpiry bool          `json:"handoff_on_expiry,omitzero"`
	Asked           []Reason      `json:"asked,omitempty"`
}

// A Reason is a rule that asks for consent, and why it does.
type Reason struct {
	Rule string `json:"rule"`
	Why  string `json:"why,omitempty"`
}

// The clocks of a rule that sets none.
const (
	DefaultConfirmWithin = 10 * time.Minute
	DefaultApproveWithin = 24 * time.Hour
	DefaultValidFor      = 5 * time.Minute
)

// AddNeed returns needs with n added. Two needs of one group become the stricter of both.
func AddNeed(needs []Need, n Need) []Need {
	i := slices.IndexFunc(needs, func(other Need) bool { return other.Group == n.Group })
	if i < 0 {
		return append(slices.Clip(needs), n)
	}
	needs = slices.Clone(needs)
	both := &needs[i]
	both.Quorum = max(both.Quorum, n.Quorum)
	both.AnswerWithin = min(both.AnswerWithin, n.AnswerWithin)
	both.ValidFor = min(both.ValidFor, n.ValidFor)
	both.HandoffOnExpiry = both.HandoffOnExpiry || n.HandoffOnExpiry
	for _, reason := range n.Asked {
		if !slices.Contains(both.Asked, reason) {
			both.Asked = append(slices.Clip(both.Asked), reason)
		}
	}
	return needs
}
