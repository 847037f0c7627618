package action

// A Status is where an action stands in its life.
type Status string

// The statuses of a proposal that went no further. Nothing ran.
const (
	Invalid   Status = "invalid"
	Blocked   Status = "blocked"
	HandedOff Status = "handed_off"
	Suspended Status = "suspended"
	Drafted   Status = "drafted"
)

// The statuses of an open action.
const (
	AwaitingConfirmation Status = "awaiting_confirmation"
	AwaitingApproval     Status = "awaiting_approval"
	NeedsInfo            Status = "needs_info"
	Approved             Status = "approved"
	Running              Status = "running"
	Unknown              Status = "unknown"
)

// The statuses of an action that waited and did not run.
const (
	Declined   Status = "declined"
	Rejected   Status = "rejected"
	Cancelled  Status = "cancelled"
	Expired    Status = "expired"
	Superseded Status = "superseded"
)

// The statuses of a call whose outcome is certain.
const (
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
)

// Statuses lists every status.
var Statuses = []Status{
	Invalid, Blocked, HandedOff, Suspended, Drafted,
	AwaitingConfirmation, AwaitingApproval, NeedsInfo, Approved, Running, Unknown,
	Declined, Rejected, Cancelled, Expired, Superseded, Succeeded, Failed,
}

// WithStaff reports whether staff are to answer, or have asked a question first.
func (s Status) WithStaff() bool { return s == AwaitingApproval || s == NeedsInfo }

// Waiting reports whether the action may yet run, and has not been dispatched.
func (s Status) Waiting() bool { return s == AwaitingConfirmation || s.WithStaff() || s == Approved }

// InFlight reports whether the action was dispatched and its outcome is not known. It then holds its target.
func (s Status) InFlight() bool { return s == Running || s == Unknown }

// Open reports whether the status can still change.
func (s Status) Open() bool { return s.Waiting() || s.InFlight() }

// Settled reports whether there is no use in waiting: the status is final, or unknown.
func (s Status) Settled() bool { return !s.Open() || s == Unknown }
