package action

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/exact"
)

// A Subject is the person for whom an agent acts, as the app vouched for them.
type Subject struct {
	Tenant       string       `json:"tenant"`
	UserID       string       `json:"user"`     // random if not Verified
	Verified     bool         `json:"verified"` // the app named the user
	Attrs        exact.Object `json:"attrs,omitempty"`
	Conversation string       `json:"conversation"`
	Locale       string       `json:"locale"`
	Timezone     string       `json:"timezone"`
	Exposure     Exposure     `json:"exposure,omitzero"` // of the conversation
}

// A Request is a call with every value filled in. It holds no credential and no address: the backend adds those.
type Request struct {
	Backend string            `json:"backend"`
	Method  string            `json:"method"`
	Path    string            `json:"path"` // escaped, with the query
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Letter  *Letter           `json:"letter,omitempty"` // of a draft, or of the action that sends it
}

// A Summary tells a person what they are asked to consent to.
type Summary struct {
	What         string `json:"what"`
	Object       string `json:"object"`
	Consequences string `json:"consequences"`
	Undo         string `json:"undo"`
}

// Content is all that a person is shown and all that is sent.
type Content struct {
	Arguments exact.Object `json:"arguments"` // final, with defaults and bound values
	Request   Request      `json:"request"`
	Summary   Summary      `json:"summary"`
	Warnings  []string     `json:"warnings,omitempty"`
}

// Hash pins c, for one user and tool. Consent names this hash, so any change needs new consent.
func (c *Content) Hash(who *Subject, tool string) string {
	sum := sha256.New()
	// Strings and exact values cannot fail to encode, nor a hash to take them.
	_ = json.MarshalWrite(sum, []any{who.Tenant, who.UserID, tool, c}, json.Deterministic(true), anyText)
	return hex.EncodeToString(sum.Sum(nil))
}

var anyText = jsontext.AllowInvalidUTF8(true)
