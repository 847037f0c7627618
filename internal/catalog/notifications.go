package catalog

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// A Receiver is one mailbox or webhook that is told when something waits for staff.
type Receiver struct {
	Name    string
	News    []action.News
	Groups  []string // none for all
	Tenants []string // none for all
	Locale  string

	// Either Webhook is set, or Mail and To.
	Webhook *Webhook
	Mail    *mail.Server
	To      mail.Address
}

// A Webhook is an address to which notifications are posted.
type Webhook struct {
	URL     string
	Secret  []byte // nil only if Payload is for a chat
	Payload string
}

// The payloads of a webhook.
const (
	StandardPayload = "standard"
	ChatPayload     = "chat"
	TeamsPayload    = "teams"
)

const minWebhookSecret = 24 // bytes, as Standard Webhooks asks

func (l *loader) readNotifications(key string) {
	for name, n := range l.definitions(key, "notification") {
		checkName(n.Key(), name)
		f := n.Fields("mail", "webhook", "events", "groups", "tenants", "locale")
		r := Receiver{
			Name: name, News: readNews(f.Get("events")), Locale: cmp.Or(readLocale(f.Get("locale")), l.Locales[0]),
			Groups: readNames(f.Get("groups"), "group"), Tenants: readNames(f.Get("tenants"), "tenant"),
		}
		switch {
		case f.Get("webhook") != nil:
			f.Refuse("cannot be used beside `webhook`", "mail")
			r.Webhook = readWebhook(f.Get("webhook"))
			l.Receivers = append(l.Receivers, r)
		case f.Get("mail") != nil:
			settings := f.Get("mail").Fields(append([]string{"to"}, mail.ServerKeys...)...)
			r.Mail = mail.ReadServer(settings)
			for _, to := range atLeastOne(settings.Need("to", "write the address to notify, or a list"), "address") {
				r.To = mail.ReadAddress(to)
				l.Receivers = append(l.Receivers, r)
			}
		case n.IsMap():
			n.Key().Errorf("it has nowhere to go").Hintf("give it `mail` or `webhook`")
		}
	}
}

func readNames(n *yamlfile.Node, what string) (names []string) {
	for _, item := range atLeastOne(n, what) {
		names = append(names, item.Text())
	}
	return names
}

func readNews(n *yamlfile.Node) (news []action.News) {
	if n == nil { // an agent can make drafts all day
		return slices.DeleteFunc(slices.Clone(action.AllNews), func(kind action.News) bool { return kind == action.NewsDraft })
	}
	var choices []string
	for _, kind := range action.AllNews {
		choices = append(choices, string(kind))
	}
	for _, item := range atLeastOne(n, "event") {
		news = append(news, action.News(item.OneOf(choices...)))
	}
	return news
}

// readWebhook quotes no value in a problem: the address of a chat's webhook is its secret.
func readWebhook(n *yamlfile.Node) *Webhook {
	const makeSecret = "make one with `openssl rand -base64 32`, and pass it in a variable"
	f := n.Fields("url", "secret", "payload")
	w := &Webhook{
		URL:     readBaseURL(f.Need("url", "write the address to post to")),
		Payload: cmp.Or(f.Get("payload").OneOf(StandardPayload, ChatPayload, TeamsPayload), StandardPayload),
	}
	if f.Get("payload") == nil || f.Get("payload").Text() == StandardPayload {
		f.Need("secret", makeSecret)
	}
	if text := strings.TrimSpace(f.Get("secret").Text()); text != "" {
		var err error
		if w.Secret, err = base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "whsec_")); err != nil || len(w.Secret) < minWebhookSecret {
			f.Get("secret").Errorf("`secret` must be at least 24 bytes in base64, with or without whsec_ before it").Hintf(makeSecret)
		}
	}
	return w
}
