package backend

import (
	"errors"
	"net/http"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/expr"
)

// A Reply is what a backend answered, in the terms of HTTP.
type Reply struct {
	Status       int
	Result       any
	Unread       action.Code // why there is no result, unless the body was empty
	GrantRefusal string
	Broken       action.Code // in a trial: NotSent, Timeout or ConnectionLost, if no reply comes
	// FromTool marks an error that the tool itself reported, in a protocol that has no status for "not found".
	FromTool bool
}

func (r Reply) ok() bool { return r.Status/100 == 2 }

// Refused reports whether the status alone proves that nothing happened. A 408 can come from a proxy that has passed
// the request on, and a 409 can mean that an earlier attempt is under way.
func (r Reply) Refused() bool {
	return r.Status/100 == 4 && r.Status != http.StatusRequestTimeout && r.Status != http.StatusConflict
}

var errUnread = errors.New("the condition needs a result, and the reply could not be read")

// holds evaluates a condition on the reply. A body that could not be read must not pass for a null one.
func (r Reply) holds(condition *expr.Expr, scope *expr.Scope) (bool, error) {
	if r.Unread != "" && condition.Uses().Result {
		return false, errUnread
	}
	return condition.Bool(scope)
}

// Judge says what a reply proves, by its status and the catalogue's conditions.
func Judge(call Call, r Reply) Outcome {
	call.Scope.Result, call.Scope.Status = r.Result, r.Status
	switch {
	// A refused grant is not the backend's answer to the request, so the catalogue's conditions do not apply.
	case r.GrantRefusal == grant.ErrReused.Code:
		return call.Unsure(action.BackendError)
	case r.GrantRefusal != "" && r.Refused():
		return Outcome{Kind: Failed, Code: action.BackendRefused}
	case !r.ok():
		return judgeError(call, r)
	case call.IsEffect():
		return judgeEffect(call, r)
	default:
		return judgeRead(call, r)
	}
}

var notFound = Outcome{Kind: NotFound, Code: action.NotFound}

// Unsure is the outcome of a call that may have been carried out, which matters only for an effect.
func (call Call) Unsure(code action.Code) Outcome {
	if call.IsEffect() {
		return Outcome{Kind: Unknown, Code: code}
	}
	return Outcome{Kind: Failed, Code: code}
}

// judgeEffect judges an effect's 2xx, which is never a failure.
func judgeEffect(call Call, r Reply) Outcome {
	if _, listed := listedRefusal(call, r); listed || !proven(call, r) {
		return call.Unsure(action.NotProven)
	}
	return Outcome{Kind: Succeeded, Code: r.Unread, Result: r.Result}
}

// judgeRead judges a read's 2xx.
func judgeRead(call Call, r Reply) Outcome {
	if r.Unread != "" {
		return call.Unsure(r.Unread)
	}
	missing, err := r.Result == nil, error(nil)
	if when := call.Tool.Call.NotFoundWhen; when != nil {
		missing, err = r.holds(when, call.Scope)
	}
	if err == nil && missing {
		return notFound
	}
	if refusal, listed := listedRefusal(call, r); listed {
		return refusal
	}
	if err != nil || !proven(call, r) {
		return call.Unsure(action.NotProven)
	}
	return Outcome{Kind: Succeeded, Result: r.Result}
}

func proven(call Call, r Reply) bool {
	when := call.Tool.Call.SucceededWhen
	if when == nil {
		return true
	}
	holds, err := r.holds(when, call.Scope)
	return err == nil && holds
}

// judgeError judges any reply but a 2xx.
func judgeError(call Call, r Reply) Outcome {
	if !call.IsEffect() && foundNothing(call, r) {
		return notFound
	}
	if refusal, listed := listedRefusal(call, r); listed {
		return refusal
	}
	switch {
	case r.Refused():
		return Outcome{Kind: Failed, Code: action.BackendRefused}
	case r.Status/100 == 3:
		return call.Unsure(action.Redirected)
	default:
		return call.Unsure(action.BackendError)
	}
}

// foundNothing is wary, because rules take "not found" for a fact: a backend that is down or busy has not looked.
func foundNothing(call Call, r Reply) bool {
	if !r.Refused() && !r.FromTool || r.Status == http.StatusUnauthorized || r.Status == http.StatusTooManyRequests {
		return false
	}
	if when := call.Tool.Call.NotFoundWhen; when != nil {
		if missing, err := r.holds(when, call.Scope); err == nil {
			return missing
		}
	}
	return r.Status == http.StatusNotFound
}

// listedRefusal finds the first of the tool's errors that describes the reply.
func listedRefusal(call Call, r Reply) (Outcome, bool) {
	for _, entry := range call.Tool.Call.Errors {
		if entry.Status != 0 && entry.Status != r.Status {
			continue
		}
		if entry.When != nil {
			if holds, err := r.holds(entry.When, call.Scope); err != nil || !holds {
				continue
			}
		}
		say, err := entry.Say.Render(call.Scope)
		if err != nil { // the refusal stands without its words
			say = ""
		}
		return Outcome{Kind: Failed, Code: action.BackendRefused, Say: say}, true
	}
	return Outcome{}, false
}
