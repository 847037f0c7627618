package expr

import (
	"reflect"
	"slices"
)

// Uses lists what an expression depends on, through the functions that it calls but not through facts. Offsets count
// runes in the source; a use inside a function has the offset of the call. The slices are shared: do not change them.
type Uses struct {
	Args      []ArgUse
	Facts     []FactUse
	Reads     []ToolUse
	Histories []ToolUse

	Result, Status, Draft, Now bool
	Exposure                   bool // conversation.untrusted or conversation.data
	// PrintsNow means that now reaches the value other than through a comparison. It also does so through any
	// Printed fact that itself prints now.
	PrintsNow bool
}

// An ArgUse is a path into args, as far as it is spelled out: args.a["b"][0].c has the path a, b.
// The path is empty if args is used whole.
type ArgUse struct {
	Path   []string
	Offset int
}

// A FactUse names a fact.
type FactUse struct {
	Name    string
	Offset  int
	Perhaps bool // a condition or a loop stands before it
	Printed bool // the fact reaches the value other than through a comparison
}

// A ToolUse is a call of read or history.
type ToolUse struct {
	Tool    string
	Offset  int
	Keys    []string // the literal keys among read's arguments
	AllKeys bool     // the arguments are a map literal, and Keys is all that it can hold
}

// add takes in other's uses, moved to new offsets. It leaves PrintsNow alone.
func (u *Uses) add(other Uses, move func(offset int) int) {
	for _, use := range other.Args {
		use.Offset = move(use.Offset)
		u.Args = appendNew(u.Args, use)
	}
	for _, use := range other.Facts {
		use.Offset = move(use.Offset)
		u.Facts = appendNew(u.Facts, use)
	}
	for _, use := range other.Reads {
		use.Offset = move(use.Offset)
		u.Reads = appendNew(u.Reads, use)
	}
	for _, use := range other.Histories {
		use.Offset = move(use.Offset)
		u.Histories = appendNew(u.Histories, use)
	}
	u.Result = u.Result || other.Result
	u.Status = u.Status || other.Status
	u.Exposure = u.Exposure || other.Exposure
	u.Draft = u.Draft || other.Draft
	u.Now = u.Now || other.Now
}

func appendNew[T any](list []T, item T) []T {
	if slices.ContainsFunc(list, func(old T) bool { return reflect.DeepEqual(old, item) }) {
		return list
	}
	return append(list, item)
}

// A source is something that can flow into a value: now, a fact, or a parameter of the function being compiled.
type source struct {
	now   bool
	fact  string
	param string
}

// flowOf returns the sources of all the nodes.
func flowOf(nodes ...node) []source {
	var flow []source
	for _, n := range nodes {
		for _, from := range n.flow {
			flow = appendNew(flow, from)
		}
	}
	return flow
}

// markPrinted records which sources reach the expression's value.
func (u *Uses) markPrinted(flow []source) {
	u.PrintsNow = slices.Contains(flow, source{now: true})
	for i, use := range u.Facts {
		u.Facts[i].Printed = slices.Contains(flow, source{fact: use.Name})
	}
}
