package mail

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	gomail "github.com/wneessen/go-mail"
)

// A Message is plain text for one recipient.
type Message struct {
	// Key names the message, as an action's id does. The same key and sender give the same Message-ID.
	Key         string
	Date        time.Time
	From, To    Address
	ReplyTo     Address // optional
	Subject     string
	Body        string
	Attachments []Attachment
	Automatic   bool // no person wrote or checked it, so out-of-office replies are unwanted (RFC 3834)
	Unsent      bool // it is a file that a mail program should open ready to send
}

// An Attachment is a file in a message. Its type follows from its name.
type Attachment struct {
	Name string
	Data []byte
}

// MaxSubject is the length of the longest subject, in characters.
const MaxSubject = 250

// ErrSubject means that a subject would not reach its reader as it is written.
var ErrSubject = errors.New("a subject is one line of plain text, of at most 250 characters")

// encodedWord is text that a mail program would decode into other text (RFC 2047).
var encodedWord = regexp.MustCompile(`=\?[^?]*\?[bBqQ]\?`)

func isLine(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, breaksLine) && !encodedWord.MatchString(text)
}

// CheckSubject returns ErrSubject, or nil.
func CheckSubject(subject string) error {
	if !isLine(subject) || utf8.RuneCountInString(subject) > MaxSubject {
		return ErrSubject
	}
	return nil
}

// ID returns the Message-ID, without its angle brackets.
func (m Message) ID() string { return m.Key + "@" + m.From.Domain() }

var messageKey = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

func (m Message) check() error {
	switch {
	case !messageKey.MatchString(m.Key) || m.Date.IsZero():
		return errors.New("a message needs a date, and a key of letters, digits, dots, _ and -")
	case !m.From.valid() || !m.To.valid() || m.ReplyTo != Address{} && !m.ReplyTo.valid():
		return ErrAddress
	}
	return CheckSubject(m.Subject)
}

// Bytes returns the message as it is sent, which is also the form of an .eml file. The same message always gives the
// same bytes.
func (m Message) Bytes() ([]byte, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	// Whoever wrote the content could not know the key, so the content cannot hold the boundary.
	sum := sha256.Sum256([]byte(m.ID()))
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent(), gomail.WithBoundary("_"+hex.EncodeToString(sum[:24])))
	msg.SetMessageIDWithValue(m.ID())
	msg.SetDateWithValue(m.Date)
	msg.SetAddrHeaderFromMailAddress(gomail.HeaderFrom, m.From.header())
	msg.SetAddrHeaderFromMailAddress(gomail.HeaderTo, m.To.header())
	if m.ReplyTo.Email != "" {
		msg.SetAddrHeaderFromMailAddress(gomail.HeaderReplyTo, m.ReplyTo.header())
	}
	if m.Automatic {
		msg.SetGenHeader("Auto-Submitted", "auto-generated")
	}
	if m.Unsent {
		msg.SetGenHeader("X-Unsent", "1")
	}
	msg.Subject(m.Subject)
	msg.SetBodyString(gomail.TypeTextPlain, m.Body)
	for _, file := range m.Attachments {
		if err := msg.AttachReader(file.Name, bytes.NewReader(file.Data)); err != nil {
			return nil, fmt.Errorf("attaching a file: %w", err)
		}
	}
	var out bytes.Buffer
	if _, err := msg.WriteTo(&out); err != nil {
		return nil, fmt.Errorf("writing a message: %w", err)
	}
	return out.Bytes(), nil
}
