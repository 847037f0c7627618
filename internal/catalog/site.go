package catalog

import (
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// readOrigins keeps each origin as browsers send it, so that a request's can be compared byte for byte.
func (l *loader) readOrigins(key string) {
	for _, n := range l.setting(key).OneOrMore() {
		u := readWebAddress(n, "an origin")
		if u == nil {
			continue
		}
		host, err := u.Hostname(), error(nil)
		if strings.Contains(host, ":") {
			host = "[" + host + "]"
		} else {
			host, err = idna.ToASCII(strings.ToLower(host))
		}
		origin := u.Scheme + "://" + strings.ToLower(host)
		if port := u.Port(); port != "" && port != defaultPorts[u.Scheme] {
			origin += ":" + port
		}
		switch {
		case err != nil || strings.Contains(host, "*"):
			n.Errorf("an origin must name one host").Hintf("list each site, with no wildcard")
		case u.Path != "" && u.Path != "/" || u.RawQuery != "" || u.Fragment != "":
			n.Errorf("an origin has no path").Hintf("browsers send only the scheme, the host and the port")
		default:
			l.Origins = append(l.Origins, origin)
		}
	}
}

func (l *loader) readSite(key string) {
	if u := readWebAddress(l.setting(key), "`site`"); u != nil {
		l.Site = u.String()
	}
}

func readWebAddress(n *yamlfile.Node, what string) *url.URL {
	text := n.Text()
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || u.User != nil {
		n.Errorf("%s must be an http or https address", what).Hintf("write it like https://www.clinic.example")
		return nil
	}
	return u
}
