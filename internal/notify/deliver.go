package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/mail"
	"github.com/aval-gateway/aval/internal/store"
)

// deliver sends one notification. Its error quotes no address and none of the receiver's words.
func (n *Notifier) deliver(ctx context.Context, r *catalog.Receiver, name string, batch []*store.Notice) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	last := batch[len(batch)-1]
	// With the time in it, a number that comes round again after a restore does not pass for a duplicate.
	id := "msg_" + n.Store.Keys.Digest("notification", name, fmt.Sprint(batch[0].Seq, last.Seq, last.Time.UnixMicro()))
	if r.Webhook != nil {
		return n.post(ctx, r.Webhook, id, n.payload(r, batch))
	}
	subject, body := n.letter(r.Locale, batch)
	_, err := r.Mail.Send(ctx, mail.Message{Key: id, Date: last.Time, To: r.To, Subject: subject, Body: body, Automatic: true})
	return err
}

func (n *Notifier) post(ctx context.Context, to *catalog.Webhook, id string, payload any) error {
	body, err := json.Marshal(payload)
	if err != nil {
		return errors.New("the notification cannot be written as JSON")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's address is not usable")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "aval")
	if to.Secret != nil {
		if err := n.sign(request.Header, to.Secret, id, body); err != nil {
			return err
		}
	}
	reply, err := client.Do(request)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the webhook's certificate is not trusted")
	} else if err != nil {
		return errors.New("the webhook could not be reached, or did not answer in time")
	}
	if _ = reply.Body.Close(); reply.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered %d", reply.StatusCode)
	}
	return nil
}

// client follows no redirect: that would turn the POST into a GET, and its 200 would pass for a delivery.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (n *Notifier) sign(header http.Header, secret []byte, id string, body []byte) error {
	signer, err := webhooks.NewWebhookRaw(secret)
	if err != nil {
		return err
	}
	now := n.Store.Now() // of this attempt, since receivers refuse old ones
	signature, err := signer.Sign(id, now, body)
	header.Set(webhooks.HeaderWebhookID, id)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, signature)
	return err
}
