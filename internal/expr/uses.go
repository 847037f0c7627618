package expr

// Uses lists what an expression depends on, through the functions that it calls but not through facts. Offsets count
// runes in the source; a use inside a function has the offset of the call. The slices are shared: do not change them.
type Uses struct {
	Args      []ArgUse
	Facts     []FactUse
	Reads     []ToolUse
	Histories []ToolUse

	Result, Status, Now bool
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
	Printed bool // the fact reaches the value other than through a comparison
}

// A ToolUse is a call of read or history.
type ToolUse struct {
	Tool    string
	Offset  int
	Keys    []string // the literal keys among read's arguments
	AllKeys bool     // the arguments are a map literal, and Keys is all that it can hold
}
