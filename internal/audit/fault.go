package audit

import "fmt"

// A Fault is the first thing wrong with a log.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Seq     int64     `json:"seq" doc:"The first event that it can concern."`
	Through int64     `json:"through,omitzero" doc:"The last, if it concerns a range."`
}

// A FaultKind is what was done to a log.
type FaultKind string

// The kinds of fault.
const (
	Changed      FaultKind = "changed"
	Removed      FaultKind = "removed"
	Inserted     FaultKind = "inserted"
	Reordered    FaultKind = "reordered"
	Misfiled     FaultKind = "misfiled"      // a column disagrees with the body
	Rewritten    FaultKind = "rewritten"     // the chain holds, but is not the one that was signed
	CutOff       FaultKind = "cut_off"       // the end is missing
	StartRemoved FaultKind = "start_removed" // and no trim was signed for it
	WrongHead    FaultKind = "wrong_head"
	BadSignature FaultKind = "bad_signature"
	Unfinished   FaultKind = "unfinished" // an export lacks its signed end
)

func (f *Fault) Error() string {
	events := fmt.Sprintf("event %d was", f.Seq)
	if f.Through > f.Seq {
		events = fmt.Sprintf("events %d to %d were", f.Seq, f.Through)
	}
	switch f.Kind {
	case Inserted:
		return fmt.Sprintf("an event was inserted at event %d", f.Seq)
	case Reordered:
		return events + " reordered: it comes after a later one"
	case Misfiled:
		return events + " changed: its seq, at or action_id column disagrees with its body"
	case Rewritten:
		return fmt.Sprintf("the chain was recomputed after a change between events %d and %d: it is not the one that a checkpoint signed",
			f.Seq, f.Through)
	case CutOff:
		return "the end was cut off: " + events + " removed"
	case StartRemoved:
		return "the start is missing: " + events + " removed without a signed trim"
	case WrongHead:
		return fmt.Sprintf("the head of the log disagrees with its last event, %d", f.Seq)
	case BadSignature:
		return fmt.Sprintf("the checkpoint or trim before event %d is misplaced, or not signed by one of this log's keys", f.Seq)
	case Unfinished:
		return fmt.Sprintf("the export has no signed end after event %d: it was cut off, or is of only part of the log", f.Seq)
	}
	return events + " " + string(f.Kind)
}
