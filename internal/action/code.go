package action

// A Code says why an action has its status. Unlike an error's text it quotes no value, so it may enter the log.
type Code string

// Why a proposal was not accepted.
const (
	UnknownTool      Code = "unknown_tool"
	InvalidArguments Code = "invalid_arguments"
	InvalidRepeat    Code = "invalid_repeat"
	LoginRequired    Code = "login_required"
	NoRule           Code = "no_rule"
	ByRule           Code = "by_rule"
	CheckFailed      Code = "check_failed"
	Stopped          Code = "stopped"
	BadDestination   Code = "bad_destination"
	OverLimit        Code = "over_limit"
	TooMany          Code = "too_many"
	Drifted          Code = "drifted" // an MCP server does not offer the pinned definition of the tool
	TargetBusy       Code = "target_busy"
)

// Why an action that waited did not run.
const (
	Unanswered     Code = "unanswered"
	ConsentExpired Code = "consent_expired"
	RightWithdrawn Code = "right_withdrawn"
	ConsentNeeded  Code = "consent_needed"
	Revoked        Code = "revoked"
	ByUser         Code = "by_user"
	ByStaff        Code = "by_staff"
	NewerProposal  Code = "newer_proposal"
	Corrected      Code = "corrected"
	Changed        Code = "changed"
	KeepsChanging  Code = "keeps_changing"
)

// What an MCP tool asked of its client. Aval gives none of it, since no rule would judge the exchange.
const (
	InputRequired    Code = "input_required"
	NeedsSampling    Code = "needs_sampling"
	NeedsElicitation Code = "needs_elicitation"
	NeedsRoots       Code = "needs_roots"
)

// Capabilities names the capability of MCP clients that such a code is about.
var Capabilities = map[Code]string{NeedsSampling: "sampling", NeedsElicitation: "elicitation", NeedsRoots: "roots"}

// What became of a call to a backend.
const (
	NotFound        Code = "not_found"
	NoRunner        Code = "no_runner"
	BackendBusy     Code = "backend_busy"
	NotSent         Code = "not_sent"
	BackendRefused  Code = "backend_refused"
	BackendError    Code = "backend_error"
	Timeout         Code = "timeout"
	ConnectionLost  Code = "connection_lost"
	Redirected      Code = "redirected"
	ReplyTooLarge   Code = "reply_too_large"
	ReplyUnreadable Code = "reply_unreadable"
	NotProven       Code = "not_proven" // a 2xx reply that fails succeeded_when
	Interrupted     Code = "interrupted"
	Restored        Code = "restored"
	Reconciled      Code = "reconciled"
)
