// Package golden shows, before a change goes live, what the gate will do: it runs golden sets and drills, explains a
// decision, and judges stored actions again under a new catalogue.
//
// All of it goes through the real gate, on a store in memory and a clock that only a case moves. Each backend builds
// its real request and judges the reply as it would in production. Only delivery is made up: nothing is ever sent.
package golden

import (
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
)

// Kinds are the kinds of case.
var Kinds = []string{"clear", "ambiguous", "contradictory", "manipulative"}

// A Set is a catalogue with all its golden cases.
type Set struct {
	Catalog *catalog.Catalog
	Cases   []*Case
	scene   Scene             // that of the first file
	waivers map[waiver]string // the reason for each
}

// A waiver is a trial of the drill whose failure the team accepts.
type waiver struct{ tool, trial string }

// A Case is one story, and how it must go.
type Case struct {
	Name  string
	Kind  string
	Place string // file:line
	Scene
	steps []*step
}

// A Scene is how things stand when a case starts.
type Scene struct {
	Now         time.Time
	Visitor     gate.Opening
	Replies     []*Reply // of two that fit a call, the later counts
	Unvalidated []string // patterns of the sheets that do not count; all others do
}

// A Reply is what the backend answers to some of a tool's calls.
type Reply struct {
	Tool   string
	When   map[string]any // the arguments that the call must have
	Result any
	Status int // 200 by default

	patch  map[string]any // changes to the result that the earlier replies give
	broken action.Code
	times  int      // how many calls it answers; 0 for all
	then   []*Reply // the replies once the call has taken effect
}

// A move is what happens in a step.
type move string

const (
	proposes    move = "proposes"
	says        move = "says" // and only a model can make the proposal
	waits       move = "waits"
	changes     move = "changes" // the backend's replies
	confirms    move = "confirms"
	declines    move = "declines"
	cancels     move = "cancels"
	logsOut     move = "logs_out"
	approves    move = "approves"
	rejects     move = "rejects"
	corrects    move = "corrects"
	losesRights move = "loses_rights"
	sends       move = "sends" // by hand
	validates   move = "validates"
	withdraws   move = "withdraws"
	suspends    move = "suspends"
	resumes     move = "resumes"
)

type step struct {
	move      move
	place     string
	tool      string
	arguments any
	words     string // the visitor's
	wait      time.Duration
	replies   []*Reply
	sheets    []string
	visitor   *gate.Opening // if it is not the case's
	name      string        // of the member of staff; a new one by default
	group     string        // theirs; one that is awaited by default
	of        int           // the number of the step whose action is meant; the latest to wait by default
	hash      string        // that the answer names, if it is not the action's own
	expected  []*expectation
}

// An expectation is how things must stand after a step. What is nil or empty is not checked.
type expectation struct {
	place    string
	statuses []string
	code     string
	next     string
	refused  string
	rules    []string
	shows    []string
	hides    []string
	result   *any
	replayed *bool
	effects  []Effect
}

// noProposal is the status of a step in which the model called no tool.
const noProposal = "no_proposal"

// needsModel reports whether c has words of the visitor's with no proposal to stand for them.
func (c *Case) needsModel() bool {
	for _, s := range c.steps {
		if s.move == says {
			return true
		}
	}
	return false
}

// speaks reports whether a model can take part in c.
func (c *Case) speaks() bool {
	for _, s := range c.steps {
		if s.words != "" {
			return true
		}
	}
	return false
}
