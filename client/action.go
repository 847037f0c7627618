package client

import (
	"encoding/json"
	"strings"
	"time"
)

// A Status is where an action stands.
type Status string

// The statuses.
const (
	AwaitingConfirmation Status = "awaiting_confirmation"
	AwaitingApproval     Status = "awaiting_approval"
	NeedsInfo            Status = "needs_info"
	Approved             Status = "approved"
	Running              Status = "running"
	Unknown              Status = "unknown"
	Succeeded            Status = "succeeded"
	Failed               Status = "failed"
	Drafted              Status = "drafted"
	Invalid              Status = "invalid"
	Blocked              Status = "blocked"
	Suspended            Status = "suspended"
	HandedOff            Status = "handed_off"
	Declined             Status = "declined"
	Rejected             Status = "rejected"
	Cancelled            Status = "cancelled"
	Expired              Status = "expired"
	Superseded           Status = "superseded"
)

// Pending reports whether there is any use in waiting.
func (s Status) Pending() bool {
	return s == AwaitingConfirmation || s == AwaitingApproval || s == NeedsInfo || s == Approved || s == Running
}

// An Action is the caller's share of a proposed call. Arguments and Result are raw, so numbers keep every digit.
type Action struct {
	ID         string          `json:"id"`
	Tool       string          `json:"tool"`
	Status     Status          `json:"status"`
	Code       string          `json:"code"`
	Message    string          `json:"message"`
	Next       string          `json:"next"`
	Arguments  json.RawMessage `json:"arguments"`
	Result     json.RawMessage `json:"result"`
	Rules      []string        `json:"rules"`
	Warnings   []string        `json:"warnings"`
	Question   string          `json:"question"`
	URL        string          `json:"url"`
	ExpiresAt  time.Time       `json:"expires_at"`
	Replaces   string          `json:"replaces"`
	ReplacedBy string          `json:"replaced_by"`
	Replayed   bool            `json:"replayed"`

	Conversation string `json:"conversation"` // in the app's events

	// For those who consent.
	Hash        string                                            `json:"hash"`
	Summary     struct{ What, Object, Consequences, Undo string } `json:"summary"`
	Differences []struct{ Field, Before, After string }           `json:"differences"`
}

// ForModel returns the text to hand to the model as the tool's result.
func (a *Action) ForModel() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // all of it came from JSON
		ID       string          `json:"id"`
		Status   Status          `json:"status"`
		Message  string          `json:"message"`
		Result   json.RawMessage `json:"result,omitempty"`
		Warnings []string        `json:"warnings,omitempty"`
		Next     string          `json:"next,omitempty"`
	}{a.ID, a.Status, a.Message, a.Result, a.Warnings, a.Next})
	return strings.TrimSpace(text.String())
}
