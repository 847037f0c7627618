package action

import "slices"

// An Effect is what a tool does to the world.
type Effect string

// The classes of tool.
const (
	Read    Effect = "read"    // changes nothing
	Prepare Effect = "prepare" // makes a draft, kept inside Aval
	Execute Effect = "execute" // changes something outside
)

// A Decision is what the rules make of a proposal.
type Decision string

// The decisions. A rule can ask for any but Suspend, which means that a check could not be made.
const (
	Allow   Decision = "allow"
	Warn    Decision = "warn"
	Confirm Decision = "confirm"
	Approve Decision = "approve"
	Handoff Decision = "handoff"
	Suspend Decision = "suspend"
	Block   Decision = "block"
)

var byStrictness = []Decision{Allow, Warn, Confirm, Approve, Handoff, Suspend, Block}

// Stricter reports whether d wins over other. Every decision wins over none.
func (d Decision) Stricter(other Decision) bool {
	return slices.Index(byStrictness, d) > slices.Index(byStrictness, other)
}

// Permits reports whether d lets an action go on, with whatever consent it asks for.
func (d Decision) Permits() bool { return d != "" && Handoff.Stricter(d) }

// Next is the safe next step after an action that has not succeeded.
type Next string

// The next steps.
const (
	NextLogin    Next = "login"
	NextWait     Next = "wait"
	NextRetry    Next = "retry"
	NextForm     Next = "form"
	NextCallback Next = "callback"
	NextHuman    Next = "human"
)
