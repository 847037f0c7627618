package audit

import (
	"bytes"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Field is the start of a string member of an event's JSON. Looking for it is many times quicker than decoding, and
// as exact: a quote inside a value is always escaped. No object nested in an Event may reuse one of these names.
type Field []byte

// The fields by which the log is searched.
var (
	TimeField     = Field(`"time":`)
	KindField     = Field(`"kind":`)
	TenantField   = Field(`"tenant":`)
	UserField     = Field(`"user":`)
	ActionField   = Field(`"action":`)
	ToolField     = Field(`"tool":`)
	StatusField   = Field(`"status":`)
	DecisionField = Field(`"decision":`)
)

// In returns the field's value in an event's body, or nil.
func (f Field) In(body []byte) []byte {
	_, rest, _ := bytes.Cut(body, f)
	if len(rest) < 2 || rest[0] != '"' {
		return nil
	}
	value, _, _ := bytes.Cut(rest[1:], []byte{'"'})
	if bytes.IndexByte(value, '\\') < 0 {
		return value
	}
	token, _ := jsontext.NewDecoder(bytes.NewReader(rest)).ReadToken()
	return []byte(token.String())
}

// TimeOf returns the time in an event's body, or the zero time.
func TimeOf(body []byte) (t time.Time) {
	_ = t.UnmarshalText(TimeField.In(body))
	return t
}

// seqOf returns the number in an event's body, or 0.
func seqOf(body []byte) int64 {
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(body, []byte(`{"seq":`)), []byte{','})
	seq, _ := strconv.ParseInt(string(digits), 10, 64)
	return seq
}
