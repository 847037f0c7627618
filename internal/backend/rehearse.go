package backend

// A Rehearser is a Backend that trials can use. It judges a made-up reply as it would a real one, and sends nothing.
type Rehearser interface {
	Backend
	Rehearse(call Call, reply Reply) Outcome
}
