package notify

import (
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

var headlines = map[action.News]string{
	action.NewsApproval: "notify.approval", action.NewsReplied: "notify.replied", action.NewsCase: "notify.case",
	action.NewsUnknown: "notify.unknown", action.NewsHeld: "notify.held", action.NewsDraft: "notify.draft",
	action.NewsToSend: "notify.to_send", action.NewsStopped: "notify.stopped", action.NewsResumed: "notify.resumed",
}

// headline holds only Aval's words and the catalogue's name of a tool, so nothing in it can be markup or a mention.
func headline(locale string, notice *store.Notice) string {
	words := i18n.Say(locale, headlines[notice.News])
	if notice.Action == "" || notice.Tool == "" || strings.HasPrefix(notice.Tool, "aval_") {
		return words
	}
	return words + " (" + notice.Tool + ")"
}

func (n *Notifier) link(notice *store.Notice) string {
	console := strings.TrimSuffix(n.PublicURL, "/") + "/console/"
	if notice.Action == "" {
		return console
	}
	return console + "actions/" + notice.Action
}

func (n *Notifier) text(locale string, batch []*store.Notice) string {
	items := make([]string, len(batch))
	for i, notice := range batch {
		items[i] = headline(locale, notice) + "\n" + n.link(notice)
	}
	return strings.Join(items, "\n\n")
}

func (n *Notifier) letter(locale string, batch []*store.Notice) (subject, body string) {
	if subject = headline(locale, batch[0]); len(batch) > 1 {
		subject = i18n.Say(locale, "notify.several", "Count", len(batch))
	}
	return "[Aval] " + subject, n.text(locale, batch) + "\n\n" + i18n.Say(locale, "notify.footer") + "\n"
}

// An event is the payload that Standard Webhooks recommends.
type event struct {
	Type      action.News `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      eventData   `json:"data"`
}

type eventData struct {
	Action string   `json:"action,omitempty"`
	Tenant string   `json:"tenant,omitempty"`
	Tool   string   `json:"tool,omitempty"`
	Groups []string `json:"groups,omitempty"`
	URL    string   `json:"url"`
}

type object = map[string]any

func (n *Notifier) payload(r *catalog.Receiver, batch []*store.Notice) any {
	switch r.Webhook.Payload {
	case catalog.ChatPayload:
		return object{"text": n.text(r.Locale, batch)}
	case catalog.TeamsPayload: // its workflows take a card, not text
		var blocks []object
		for _, notice := range batch {
			link := "[" + headline(r.Locale, notice) + "](" + n.link(notice) + ")"
			blocks = append(blocks, object{"type": "TextBlock", "wrap": true, "text": link})
		}
		return object{"type": "message", "attachments": []object{{
			"contentType": "application/vnd.microsoft.card.adaptive",
			"content":     object{"type": "AdaptiveCard", "version": "1.2", "body": blocks},
		}}}
	}
	only := batch[0]
	return event{only.News, only.Time, eventData{only.Action, only.Tenant, only.Tool, only.Groups, n.link(only)}}
}
