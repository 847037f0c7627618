// Package catalog loads and checks the catalogue: the tools, and the rules that judge them. A Catalog that loads has
// no known mistake, never changes, and is safe for concurrent use.
package catalog

import (
	"time"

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
	Remembered bool           // some expression asks for its history
	Input      map[string]any // the JSON Schema that agents are shown, without bound arguments
	Bind       map[string]*expr.Expr
	Target     *expr.Expr // nil for the default
	Facts      map[string]*expr.Expr
	Summary    *Summary   // nil on a read tool
	Call       *Call      // nil on a prepare tool
	Done       *expr.Expr // reconcile.done, or nil
	Fallback   *Fallback
}

// Text is fixed words, in one language or several.
type Text struct{}

// In returns the words that best suit locale.
func (t Text) In(locale string) string { panic("contract") }

// Words are a template, in one language or several.
type Words struct{}

// Render fills in the words that best suit the scope's locale. Absent words render as "".
func (w Words) Render(s *expr.Scope) (string, error) { panic("contract") }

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
