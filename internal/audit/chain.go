package audit

import (
	"crypto/sha256"

	"github.com/go-json-experiment/json"
)

// A Hash stands for the whole log up to and including one event. That of the empty log is all zeros.
type Hash [sha256.Size]byte

// A Head is the end of a log.
type Head struct {
	Seq  int64
	Hash Hash
}

// A Record is an event as it is stored. The chain covers the bytes of Body, so events can gain fields in later
// releases and old ones still verify.
type Record struct {
	Seq  int64
	Body []byte // the event, as JSON
	Hash Hash
}

// Link returns the hash of the log that is h followed by body.
func (h Hash) Link(body []byte) Hash {
	sum := sha256.New()
	sum.Write(h[:])
	sum.Write(body)
	sum.Sum(h[:0])
	return h
}

// Append numbers ev as the event after h, and moves h on to it.
func (h *Head) Append(ev *Event) (Record, error) {
	ev.Seq = h.Seq + 1
	body, err := json.Marshal(ev)
	if err != nil {
		return Record{}, err
	}
	h.Seq, h.Hash = ev.Seq, h.Hash.Link(body)
	return Record{h.Seq, body, h.Hash}, nil
}

// Event decodes the record's body.
func (r *Record) Event() (Event, error) {
	var ev Event
	err := json.Unmarshal(r.Body, &ev)
	return ev, err
}
