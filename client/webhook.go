package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// ErrWebhook means that a post is not one that Aval signed in the last five minutes.
var ErrWebhook = errors.New("aval: the webhook's signature does not hold")

// A Notification is the body of a webhook.
type Notification struct {
	Type      string
	Timestamp time.Time
	Data      struct {
		Action, Tenant, Tool, URL string
		Groups                    []string
	}
}

// VerifyWebhook checks a post's signature, and returns its notification. body is the bytes as they arrived.
func VerifyWebhook(secret string, header http.Header, body []byte) (*Notification, error) {
	hook, err := standardwebhooks.NewWebhook(secret)
	if err != nil || strings.TrimPrefix(secret, "whsec_") == "" { // anyone can sign with an empty one
		return nil, errors.New("aval: the webhook's secret is empty, or not base64")
	}
	if err := hook.Verify(body, header); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrWebhook, err)
	}
	n := new(Notification)
	return n, json.Unmarshal(body, n)
}
