// Package backend is what the gate knows of the systems that tools call. It keeps half of the promise that an effect
// happens at most once: one Send is at most one delivery, and only certainty is reported as failure.
package backend

import (
	"context"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

// A Backend calls one system. It is safe for concurrent use.
type Backend interface {
	// Resolve fills in the tool's call from the scope. It sends nothing.
	Resolve(tool *catalog.Tool, scope *expr.Scope) (action.Request, error)
	// Send delivers a request, within the backend's timeout, and says what became of it.
	Send(ctx context.Context, call Call) Outcome
	// Close lets go of idle connections. Calls under way finish.
	Close()
}

// An Absentee is a Backend that can tell, without a call, that nobody is there to take one.
type Absentee interface {
	Absent(ctx context.Context) bool
}

// An ArgumentError from Resolve means that an argument's value cannot be sent, such as ".." in a path.
type ArgumentError struct{ Name string }

func (e *ArgumentError) Error() string { return "argument " + e.Name + " cannot be sent" }

// A Call is one attempt to deliver a request.
type Call struct {
	Tool    *catalog.Tool
	Scope   *expr.Scope // for the conditions and words that judge the reply; Send sets its Result and Status
	Request action.Request
	Action  string // the action's id, which is an effect's idempotency key
	// Grant mints the grant for the request with this digest.
	Grant    func(digest string) (string, error)
	Pin      string         // for a [Publisher]: the digest of the definition that was checked
	Progress func(Progress) // nil if nobody asked
}

// Progress is how far a call has come. It has no words, since no rule has judged them.
type Progress struct{ Done, Total exact.Number }

// IsEffect reports whether the call can change something, and so must not be delivered twice.
func (call Call) IsEffect() bool { return call.Tool.Effect != action.Read }

// WhyBroken names the reason why a call under ctx got no whole reply.
func WhyBroken(ctx context.Context) action.Code {
	switch ctx.Err() {
	case context.DeadlineExceeded:
		return action.Timeout
	case context.Canceled:
		return action.Interrupted
	}
	return action.ConnectionLost
}

// An Outcome is what became of a call. It holds no text of the backend's, apart from the result.
type Outcome struct {
	Kind      Kind
	Code      action.Code // why it is not a plain success
	Result    any         // a value of package exact; nil if there is none
	Untrusted bool        // the result holds outside content
	Say       string      // the catalogue's words for a refusal that it lists

	Content      []any // the blocks in which an MCP tool gave the result
	Unstructured bool  // the result was read from their text
}

// Kind sorts outcomes by what is known of them.
type Kind int

// The kinds of outcome. A read is never Unknown, and an effect never NotFound.
const (
	Unknown Kind = iota // it may or may not have happened
	Succeeded
	NotFound
	Failed // it is certain that nothing happened
)
