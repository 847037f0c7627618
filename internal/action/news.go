package action

// News is a kind of thing that staff can be notified of.
type News string

// The kinds of news.
const (
	NewsApproval News = "approval.needed"
	NewsReplied  News = "reply.received"
	NewsCase     News = "case.opened"
	NewsUnknown  News = "outcome.unknown"
	NewsStopped  News = "stop.pulled"
	NewsResumed  News = "stop.lifted"
	NewsHeld     News = "action.held"
	NewsToSend   News = "letter.to_send"
	NewsDraft    News = "draft.ready"
)

// AllNews lists every kind.
var AllNews = []News{NewsApproval, NewsReplied, NewsCase, NewsUnknown, NewsStopped, NewsResumed, NewsHeld, NewsToSend, NewsDraft}

var arrivals = map[Queue]News{Approvals: NewsApproval, Cases: NewsCase, Drafts: NewsDraft, Unknowns: NewsUnknown, Held: NewsHeld, Outbox: NewsToSend}

// Arrival is the news that an action has entered q.
func (q Queue) Arrival() News { return arrivals[q] }
