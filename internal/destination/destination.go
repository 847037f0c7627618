// Package destination says whether a mail address or a URL is on a list. It compares what it has parsed, and refuses
// any spelling that another parser could take for another place.
package destination

import (
	"net/mail"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// A List is the places that something may go to. The zero List allows none.
type List struct {
	addresses []address
	domains   []string // one that starts with a dot stands for all below it
	urls      []location
}

// AddAddress allows one mail address. It reports whether text is one.
func (l *List) AddAddress(text string) bool {
	found, ok := parseAddresses(text)
	if ok = ok && len(found) == 1; ok {
		l.addresses = append(slices.Clip(l.addresses), found[0])
	}
	return ok
}

// AddDomain allows the addresses and the https URLs of a domain or, written *.domain, of those below it.
func (l *List) AddDomain(text string) bool {
	name, below := strings.CutPrefix(strings.TrimPrefix(text, "@"), "*.")
	domain, ok := parseDomain(name)
	if below {
		domain = "." + domain
	}
	if ok {
		l.domains = append(l.domains, domain)
	}
	return ok
}

// AddURL allows a URL and those below its path.
func (l *List) AddURL(text string) bool {
	at, ok := parseURL(text)
	if ok = ok && !strings.ContainsAny(text, "?#"); ok {
		l.urls = append(l.urls, at)
	}
	return ok
}

// Allows reports whether text is an allowed URL, or one or more addresses that are all allowed.
func (l *List) Allows(text string) bool {
	if at, ok := parseURL(text); ok {
		return at.scheme == "https" && at.port == "443" && l.hasDomain(at.host) || slices.ContainsFunc(l.urls, at.within)
	}
	found, ok := parseAddresses(text)
	return ok && !slices.ContainsFunc(found, func(a address) bool {
		return !slices.Contains(l.addresses, a) && !l.hasDomain(a.domain)
	})
}

func (l *List) hasDomain(name string) bool {
	return slices.ContainsFunc(l.domains, func(domain string) bool {
		return name == domain || domain[0] == '.' && strings.HasSuffix(name, domain)
	})
}

type address struct{ local, domain string }

func parseAddresses(text string) ([]address, bool) {
	list, err := mail.ParseAddressList(text)
	// An @ in a display name or a comment, or a group, is where parsers disagree.
	if err != nil || len(list) == 0 || strings.Count(text, "@") != len(list) || strings.ContainsAny(text, "\r\n:;") {
		return nil, false
	}
	found := make([]address, len(list))
	for i, a := range list {
		local, name, _ := strings.Cut(a.Address, "@")
		domain, ok := parseDomain(name)
		// With % or !, a mail server can be asked to pass a message on.
		if !ok || strings.ContainsAny(local, "%!,<>\" \t") {
			return nil, false
		}
		found[i] = address{lowerASCII(local), domain}
	}
	return found, true
}

// parseDomain returns a name in ASCII. It refuses one that only looks like that name, or is mapped to it.
func parseDomain(name string) (string, bool) {
	name = lowerASCII(name)
	ascii, err := idna.Lookup.ToASCII(name)
	if err != nil || slices.Contains(strings.Split(ascii, "."), "") {
		return "", false
	}
	unicode, err := idna.Lookup.ToUnicode(ascii)
	return ascii, err == nil && (name == ascii || name == unicode)
}

// lowerASCII leaves other letters alone: Unicode lowers the Kelvin sign to k.
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}

type location struct{ scheme, host, port, path string }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func parseURL(text string) (location, bool) {
	u, err := url.Parse(text)
	if err != nil || defaultPorts[u.Scheme] == "" || u.User != nil || strings.ContainsAny(text, "\\ ") {
		return location{}, false
	}
	at := location{scheme: u.Scheme, port: u.Port(), path: strings.TrimSuffix(u.EscapedPath(), "/") + "/"}
	if at.port == "" {
		at.port = defaultPorts[u.Scheme]
	}
	for _, segment := range strings.FieldsFunc(u.Path, func(r rune) bool { return strings.ContainsRune(`/\;`, r) }) {
		if segment == ".." || strings.Contains(lowerASCII(segment), "%2e") {
			return location{}, false
		}
	}
	var ok bool
	at.host, ok = parseDomain(u.Hostname())
	return at, ok
}

func (at location) within(allowed location) bool {
	return at.scheme == allowed.scheme && at.host == allowed.host && at.port == allowed.port &&
		strings.HasPrefix(at.path, allowed.path)
}
