package backend

import "github.com/aval-gateway/aval/internal/action"

// A Rehearser is a Backend that trials can use. It judges a made-up reply as it would a real one, and sends nothing.
type Rehearser interface {
	Backend
	Rehearse(call Call, reply Reply) Outcome
}

// A Reply is made up for a trial. Whatever the kind of backend, its status is in HTTP's terms.
type Reply struct {
	Status int
	Result any         // a value of package exact, or nil
	Broken action.Code // NotSent, Timeout or ConnectionLost, if no reply comes
}
