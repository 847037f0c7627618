package action

import "time"

// A Queue is one list in the staff's inbox.
type Queue string

// The queues.
const (
	Approvals Queue = "approvals" // the first to expire comes first
	Cases     Queue = "cases"     // the oldest first
	Drafts    Queue = "drafts"    // the newest first
	Unknowns  Queue = "unknown"   // the oldest first
	Outbox    Queue = "outbox"    // approved, for staff to send by hand; the oldest first
	Held      Queue = "held"      // has consent, but is stopped or paused; the first to expire comes first
)

// Queues lists every queue.
var Queues = []Queue{Approvals, Outbox, Cases, Drafts, Unknowns, Held}

// A Listing is an action's place in a queue.
type Listing struct {
	Queue  Queue    `json:"queue"`
	Rank   int64    `json:"rank"`             // the lowest comes first
	Groups []string `json:"groups,omitempty"` // that it is for; none for all the staff of its tenant
	// Approvers are those who have approved it, and so have nothing more to do.
	Approvers []string `json:"approvers,omitempty"`
}

// Listings returns the places that a should have in the inbox, as it now stands.
func (a *Action) Listings() []Listing {
	var listings []Listing
	list := func(queue Queue, by time.Time) {
		listings = append(listings, Listing{Queue: queue, Rank: by.UnixMicro(), Groups: a.Groups()})
	}
	switch {
	case a.Status.WithStaff():
		listings = []Listing{{Approvals, a.ExpiresAt.UnixMicro(), a.AwaitedGroups(), a.Approvers()}}
	case a.Status == Drafted && !a.Dismissed:
		listings = []Listing{{Queue: Drafts, Rank: -a.CreatedAt.UnixMicro(), Groups: a.Groups()}}
	case a.Status.InFlight() && !a.UnknownSince.IsZero(): // it stays listed while it is sent again
		list(Unknowns, a.UnknownSince)
	case a.AwaitsHand():
		list(Outbox, a.CreatedAt)
	case a.Held():
		list(Held, a.ExpiresAt)
	}
	if a.Case.Open() {
		list(Cases, a.Case.OpenedAt)
	}
	return listings
}

// Held reports whether a has its consents, and only staff keep it from running.
func (a *Action) Held() bool {
	return a.Status == Approved && (a.Code == Stopped || a.Code == Paused)
}

// Approvers returns the names of the staff who have approved a.
func (a *Action) Approvers() []string {
	var names []string
	for _, consent := range a.Consents {
		if consent.Staff != "" {
			names = append(names, consent.Name)
		}
	}
	return names
}
