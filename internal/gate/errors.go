package gate

import (
	"errors"

	"github.com/aval-gateway/aval/internal/store"
)

var (
	// ErrNotFound means that there is no such action or conversation, or that it is someone else's.
	ErrNotFound = store.ErrNotFound
	// ErrForbidden means that the credential is good, but not for this.
	ErrForbidden = errors.New("this credential may not do that")
	// ErrOwnRequest means that a member of staff tried to decide on their own action. A colleague must.
	ErrOwnRequest = errors.New("nobody decides on their own request")
	// ErrStaleHash means that the person answered something other than this action. Show it again; do not retry.
	ErrStaleHash = errors.New("the hash is not this action's: show the action again")
	// ErrNotYet means that staff answered before the user confirmed.
	ErrNotYet = errors.New("the user has not confirmed this action yet")
	// ErrMovedOn means that the action or its case is not in a state for this, and nothing was changed. Show it again.
	ErrMovedOn = errors.New("the action is not in a state that allows this: show it again")
	// ErrClaimed means that a colleague is dealing with the case. Release it first.
	ErrClaimed = errors.New("a colleague has claimed this case")
	// ErrUserNamed means that the conversation has another user already. Open a new conversation.
	ErrUserNamed = errors.New("this conversation already has another user")
	// ErrRevoked means that the conversation is over for good. Open a new one.
	ErrRevoked = errors.New("this conversation was revoked")
)

// An InputError names a field of a request and what it must be. It quotes no value.
type InputError struct{ Field, Must string }

func (e *InputError) Error() string { return e.Field + " must " + e.Must }
