package action

import "time"

// A Basis is what the rules made of a proposal, and the facts on which they did, kept so that it can be judged again
// under another catalogue. The facts may be about someone else's object: never show them to the action's user.
type Basis struct {
	At       time.Time `json:"at"`
	Decision Decision  `json:"decision"`
	Rules    []string  `json:"rules,omitempty"`
	Needs    []Need    `json:"needs,omitempty"`
	// Answers holds, by question, the JSON of each read and history. That of one which failed is "".
	Answers map[string]string `json:"answers,omitempty"`
	Partial bool              `json:"partial,omitzero"` // some answers were too large to keep
}
