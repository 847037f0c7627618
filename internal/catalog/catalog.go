// Package catalog loads and checks the catalogue: the tools, and the rules that judge them. A Catalog that loads has
// no known mistake, never changes, and is safe for concurrent use.
package catalog

import "time"

// A Catalog is a loaded and checked aval.yaml, with all that it includes.
type Catalog struct {
	Digest       string  // of Sources; it does not depend on the environment or on where the files are
	Behaviour    string  // like Digest, but blind to `governance`, comments and layout
	Path         string  // of the main file; "" if it was loaded from Sources
	Sources      Sources // enough to load it again
	Locales      []string
	Timezone     string
	Retention    Retention
	Origins      []string // of the sites whose pages may show the card
	Site         string   // where a visitor is sent back to, or ""
	Flood        Flood
	UsesExposure bool // some expression asks what the conversation has read
	Backends     map[string]*Backend
	Tools        map[string]*Tool
	ToolNames    []string // in the order written

	Handoff    Handoff
	Forbidden  []*Forbidden
	StaffTools []*Tool    // built in, and not among Tools: those through which a model reaches staff
	Receivers  []Receiver // of notifications
	Governance Governance
}

// Retention is how long what is finished is kept.
type Retention struct {
	Payloads time.Duration
	Events   time.Duration
}
