// Package catalog loads and checks the catalogue: the tools, and the rules that judge them. A Catalog that loads has
// no known mistake, never changes, and is safe for concurrent use.
package catalog

import (
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
)

// A Catalog is a loaded and checked aval.yaml, with all that it includes.
type Catalog struct {
	Digest    string  // of Sources; it does not depend on the environment or on where the files are
	Sources   Sources // enough to load it again
	Locales   []string
	Timezone  string
	Retention Retention
	Backends  map[string]*Backend
	Tools     map[string]*Tool
	ToolNames []string // in the order written
}

// Sources are a catalogue's files as written, with no ${VARIABLE} filled in.
type Sources struct {
	Main  string            `json:"main"`
	Files map[string][]byte `json:"files"` // by slash-separated path from the main file's folder
}

// Retention is how long what is finished is kept.
type Retention struct {
	Payloads time.Duration
	Events   time.Duration
}

// A Backend is a system that tools call. Exactly one of its kinds is set.
type Backend struct {
	Name     string
	Audience string // of its grants; the name by default
	Timeout  time.Duration
	HTTP     *HTTPBackend
}

// An HTTPBackend is where to send HTTP calls, and with which credentials.
type HTTPBackend struct {
	URL      string
	Headers  map[string]string
	MaxReply int64 // bytes
}

// A Tool is one thing that an agent can ask for.
type Tool struct {
	Name       string
	Purpose    Text
	Effect     action.Effect
	Risk       string
	Data       string
	Owner      string
	Public     bool
	Internal   bool
	Idempotent bool
	Remembered bool // some expression asks for its history

	Input        map[string]any     // the JSON Schema that agents are shown, without bound arguments
	Schema       *jsonschema.Schema // Input, compiled; it does not itself refuse arguments that it does not name
	ArgumentData map[string]string  // the data category of each top-level argument, bound ones too
	Bind         map[string]*expr.Expr
	Target       *expr.Expr // nil for the default

	Facts     map[string]*expr.Expr
	Rules     []*Rule  // its own, then the top-level ones that apply
	Concealed Words    // what a read tool says both when it finds nothing and when a rule blocks its result
	Summary   *Summary // nil on a read tool, and optional on a prepare tool

	Call     *Call      // nil on a prepare tool
	Returns  *Returns   // nil if the model sees nothing of the result
	Done     *expr.Expr // reconcile.done, or nil
	Fallback *Fallback
}

// Returns is the part of a result that the model gets to see.
type Returns struct {
	All    bool
	Fields [][]string // paths of keys
}

// A Rule is a decision, and when it applies.
type Rule struct {
	ID          string
	When        *expr.Expr // nil for always
	Then        action.Decision
	Own         bool // written in the tool, not at the top level
	NeedsResult bool // it uses the backend's reply: in When, in Say or through a fact
	Say         Words
	Reason      Text
	To          string        // the queue of a handoff
	Needs       []action.Need // of confirm and approve, with Asked left empty
}

// Text is fixed words, in one language or several.
type Text struct{}

// In returns the words that best suit locale.
func (t Text) In(locale string) string { panic("contract") }

// IsZero reports whether the words are absent.
func (t Text) IsZero() bool { panic("contract") }

// Words are a template, in one language or several.
type Words struct{}

// Render fills in the words that best suit the scope's locale. Absent words render as "".
func (w Words) Render(s *expr.Scope) (string, error) { panic("contract") }

// IsZero reports whether the words are absent.
func (w Words) IsZero() bool { panic("contract") }

// A Summary is the four answers that a person reads before consenting.
type Summary struct{ What, Object, Consequences, Undo Words }

// A Fallback is what to offer when a tool fails.
type Fallback struct {
	Next action.Next // form, callback or human
	Say  Text        // the form's address, the number to call or the person to ask for
}

// A Call says how a tool reaches its backend.
type Call struct {
	Backend       *Backend
	Method        string
	Path          string                // with {argument} placeholders
	Query         map[string]*expr.Expr // nil unless overridden
	Headers       map[string]*expr.Expr
	Body          *expr.Expr // nil unless overridden
	SucceededWhen *expr.Expr
	NotFoundWhen  *expr.Expr
	Errors        []Refusal
}

// A Refusal is a reply which proves that nothing happened, and the words to tell it in.
type Refusal struct {
	Status int        // 0 for any
	When   *expr.Expr // nil for always
	Say    Words
}

// Env looks up a ${VARIABLE}, as [os.LookupEnv] does. A nil Env means that no secrets are needed.
type Env func(name string) (string, bool)

// Load reads and checks the catalogue at path, which is a file or the folder of an aval.yaml.
func Load(path string, env Env) (*Catalog, error) { panic("contract") }

// FromSources loads a catalogue again from its Sources.
func FromSources(s Sources, env Env) (*Catalog, error) { panic("contract") }
