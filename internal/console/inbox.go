package console

import (
	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
)

type inboxPage struct {
	*gate.InboxPage
	Tabs        []tab
	Filter      gate.InboxFilter
	Tools       []string
	First, More string // the addresses of other pages of the queue
}

type tab struct {
	Queue   action.Queue
	Address string
}

func (c *Console) inboxRoutes() { c.page("GET /console/{$}", c.showInbox) }

func (c *Console) showInbox(v *visit) (err error) {
	if !v.hasInbox() {
		return v.redirect(root + "log")
	}
	page := inboxPage{Filter: gate.InboxFilter{
		Queue: action.Queue(v.field("queue")), Tool: v.field("tool"), Tenant: v.field("tenant"), After: v.field("after"),
	}}
	if page.InboxPage, err = c.Gate.Inbox(v.Context(), v.caller, page.Filter); err != nil {
		return err
	}
	for _, queue := range action.Queues {
		if queue == action.Outbox && page.Counts[queue] == 0 && page.Queue != queue { // most teams send nothing by hand
			continue
		}
		page.Tabs = append(page.Tabs, tab{queue, v.here("queue", string(queue))})
	}
	if page.Next != "" {
		page.More = v.here("after", page.Next)
	}
	if page.Filter.After != "" {
		page.First = v.here()
	}
	page.Tools = c.Gate.Catalog().ToolNames
	return v.show("inbox", heading{Title: v.say("console.menu.inbox"), Section: "inbox", Live: true}, page)
}
