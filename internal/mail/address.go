// Package mail builds and sends plain messages. It keeps two promises: no text can add a header or a recipient, and
// one Send is at most one delivery, whose outcome is told as delivered, certainly not sent, or unknown.
package mail

import (
	"errors"
	netmail "net/mail"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// An Address is one mailbox.
type Address struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email"` // in ASCII, with its domain in lower case
}

// The errors of ParseAddress. None quotes the text.
var (
	ErrAddress          = errors.New("not a mail address such as name@example.org")
	ErrSeveralAddresses = errors.New("more than one mail address")
)

const maxAddress = 254 // RFC 5321, section 4.5.3.1.3, less the angle brackets

// plainEmail leaves out quoted names, address literals, and the % and ! by which some servers route mail onwards.
var plainEmail = regexp.MustCompile("^[\\w#$&'*+/=?^`{|}~.-]{1,64}@([a-z0-9-]+\\.)*[a-z0-9-]+$")

// ParseAddress reads exactly one address as people type or paste it: with a name, spaces around, mailto:, a separator
// left at the end, capitals or an accented domain.
func ParseAddress(text string) (Address, error) {
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
	if len(text) > 4*maxAddress || strings.ContainsFunc(text, breaksLine) {
		return Address{}, ErrAddress
	}
	if scheme, rest, _ := strings.Cut(text, ":"); strings.EqualFold(scheme, "mailto") {
		text = rest
	}
	list, err := netmail.ParseAddressList(text)
	if strings.Contains(text, ";") && err != nil { // as Outlook separates them
		list, err = netmail.ParseAddressList(strings.ReplaceAll(text, ";", ","))
	}
	switch {
	case err != nil || len(list) == 0:
		return Address{}, ErrAddress
	case len(list) > 1:
		return Address{}, ErrSeveralAddresses
	}
	local, domain, _ := strings.Cut(list[0].Address, "@")
	domain, err = idna.Lookup.ToASCII(domain)
	a := Address{Name: list[0].Name, Email: local + "@" + domain}
	if err != nil || !a.valid() {
		return Address{}, ErrAddress
	}
	return a, nil
}

func (a Address) valid() bool {
	return len(a.Email) <= maxAddress && plainEmail.MatchString(a.Email) && !strings.Contains(a.Email, "=?") &&
		isLine(a.Name)
}

// Domain returns what follows the @.
func (a Address) Domain() string {
	_, domain, _ := strings.Cut(a.Email, "@")
	return domain
}

// String returns the address for a person to read.
func (a Address) String() string {
	if a.Name == "" {
		return a.Email
	}
	return a.Name + " <" + a.Email + ">"
}

func (a Address) header() *netmail.Address { return &netmail.Address{Name: a.Name, Address: a.Email} }

func breaksLine(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
