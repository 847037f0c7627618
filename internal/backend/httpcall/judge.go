package httpcall

import (
	"errors"
	"net/http"

	"github.com/aval-gateway/aval/grant"
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/expr"
)

// A reply is what a backend answered.
type reply struct {
	status       int
	result       any
	unread       action.Code // why there is no result, unless the body was empty
	grantRefusal string
}

func (r reply) ok() bool { return r.status/100 == 2 }

// refused reports whether the status alone proves that nothing happened. A 408 can come from a proxy that has passed
// the request on, and a 409 can mean that an earlier attempt is under way.
func (r reply) refused() bool {
	return r.status/100 == 4 && r.status != http.StatusRequestTimeout && r.status != http.StatusConflict
}

var errUnread = errors.New("the condition needs a result, and the reply could not be read")

// holds evaluates a condition on the reply. A body that could not be read must not pass for a null one.
func (r reply) holds(condition *expr.Expr, scope *expr.Scope) (bool, error) {
	if r.unread != "" && condition.Uses().Result {
		return false, errUnread
	}
	return condition.Bool(scope)
}

func judge(call backend.Call, r reply) backend.Outcome {
	call.Scope.Result, call.Scope.Status = r.result, r.status
	switch {
	// A refused grant is not the backend's answer to the request, so the catalogue's conditions do not apply.
	case r.grantRefusal == grant.ErrReused.Code:
		return unsure(call, action.BackendError)
	case r.grantRefusal != "" && r.refused():
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendRefused}
	case !r.ok():
		return judgeError(call, r)
	case isEffect(call):
		return judgeEffect(call, r)
	default:
		return judgeRead(call, r)
	}
}

var notFound = backend.Outcome{Kind: backend.NotFound, Code: action.NotFound}

// unsure is the outcome of a call that may have been carried out, which matters only for an effect.
func unsure(call backend.Call, code action.Code) backend.Outcome {
	if isEffect(call) {
		return backend.Outcome{Kind: backend.Unknown, Code: code}
	}
	return backend.Outcome{Kind: backend.Failed, Code: code}
}

// judgeEffect judges an effect's 2xx, which is never a failure.
func judgeEffect(call backend.Call, r reply) backend.Outcome {
	if _, listed := listedRefusal(call, r); listed || !proven(call, r) {
		return unsure(call, action.NotProven)
	}
	return backend.Outcome{Kind: backend.Succeeded, Code: r.unread, Result: r.result}
}

// judgeRead judges a read's 2xx.
func judgeRead(call backend.Call, r reply) backend.Outcome {
	if r.unread != "" {
		return unsure(call, r.unread)
	}
	missing, err := r.result == nil, error(nil)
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
		return unsure(call, action.NotProven)
	}
	return backend.Outcome{Kind: backend.Succeeded, Result: r.result}
}

func proven(call backend.Call, r reply) bool {
	when := call.Tool.Call.SucceededWhen
	if when == nil {
		return true
	}
	holds, err := r.holds(when, call.Scope)
	return err == nil && holds
}

// judgeError judges any reply but a 2xx.
func judgeError(call backend.Call, r reply) backend.Outcome {
	if !isEffect(call) && foundNothing(call, r) {
		return notFound
	}
	if refusal, listed := listedRefusal(call, r); listed {
		return refusal
	}
	switch {
	case r.refused():
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendRefused}
	case r.status/100 == 3:
		return unsure(call, action.Redirected)
	default:
		return unsure(call, action.BackendError)
	}
}

// foundNothing is wary, because rules take "not found" for a fact: a backend that is down or busy has not looked.
func foundNothing(call backend.Call, r reply) bool {
	if !r.refused() || r.status == http.StatusUnauthorized || r.status == http.StatusTooManyRequests {
		return false
	}
	if when := call.Tool.Call.NotFoundWhen; when != nil {
		if missing, err := r.holds(when, call.Scope); err == nil {
			return missing
		}
	}
	return r.status == http.StatusNotFound
}

// listedRefusal finds the first of the tool's errors that describes the reply.
func listedRefusal(call backend.Call, r reply) (backend.Outcome, bool) {
	for _, entry := range call.Tool.Call.Errors {
		if entry.Status != 0 && entry.Status != r.status {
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
		return backend.Outcome{Kind: backend.Failed, Code: action.BackendRefused, Say: say}, true
	}
	return backend.Outcome{}, false
}
