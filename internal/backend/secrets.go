package backend

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
)

const (
	minSecret = 8 // anything shorter turns up in results by chance
	removed   = "[removed]"
)

// Secrets are what a backend might echo and the model must not see. One that contains another comes before it.
type Secrets []string

var credentialName = regexp.MustCompile(`(?i)key|token|secret|pass|auth($|[^o]|ori[sz])|credential`) // not AUTHOR

// NamesSecret reports whether the name of a variable or a parameter suggests a credential.
func NamesSecret(name string) bool { return credentialName.MatchString(name) }

// SecretsInQuery returns the credentials in the query of an address, each as it is written and as it is read.
func SecretsInQuery(address *url.URL) (found []string) {
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		if name, written, _ := strings.Cut(pair, "="); written != "" && NamesSecret(name) {
			read, _ := url.QueryUnescape(written)
			found = append(found, written, cmp.Or(read, written))
		}
	}
	return found
}

// FindSecrets takes each of a backend's headers for a credential, unless its name says otherwise, and adds those of
// its address.
func FindSecrets(address *url.URL, headers http.Header) Secrets {
	found := SecretsInQuery(address)
	for name, values := range headers {
		if !describesRequest(strings.ToLower(name)) {
			found = append(append(found, values[0]), tokensIn(values[0])...)
		}
	}
	return NewSecrets(found)
}

// NewSecrets keeps those values that are long enough to be told from chance.
func NewSecrets(found []string) Secrets {
	found = slices.DeleteFunc(found, func(s string) bool { return len(s) < minSecret })
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(found)
}

// describesRequest picks out headers whose values, such as "application/json" or a date, results may rightly hold.
func describesRequest(name string) bool {
	return strings.HasPrefix(name, "accept") || strings.HasPrefix(name, "content-") ||
		strings.HasSuffix(name, "version") || name == "user-agent"
}

// tokensIn returns the parts that count in values like `Bearer x`, `Token key="x"`, `a=x; b=y` and `Basic x`.
func tokensIn(value string) []string {
	var tokens []string
	for i, word := range strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == ';' || r == ',' }) {
		if _, token, _ := strings.Cut(strings.TrimRight(word, "="), "="); token != "" {
			tokens = append(tokens, strings.Trim(token, `"`))
		} else if i > 0 { // the first word is the scheme, or the whole value
			tokens = append(tokens, word)
		}
	}
	if encoded, ok := strings.CutPrefix(value, "Basic "); ok {
		pair, _ := base64.StdEncoding.DecodeString(encoded)
		user, password, _ := strings.Cut(string(pair), ":")
		tokens = append(tokens, user, password)
	}
	return tokens
}

// WithGrant adds the grant of one call.
func (s Secrets) WithGrant(token string) Secrets {
	if len(token) < minSecret {
		return s
	}
	return append(Secrets{token}, s...)
}

// Remove takes the secrets out of a parsed reply, where no JSON escape can hide them. It changes v.
func (s Secrets) Remove(v any) any {
	switch v := v.(type) {
	case string:
		if s.in(v) {
			return s.removeFromText(v)
		}
	case exact.Number:
		if s.in(string(v)) {
			return removed
		}
	case []any:
		for i, item := range v {
			v[i] = s.Remove(item)
		}
	case map[string]any:
		renamed := map[string]any{}
		for key, item := range v {
			v[key] = s.Remove(item)
			if s.in(key) {
				renamed[s.removeFromText(key)] = v[key]
				delete(v, key)
			}
		}
		maps.Copy(v, renamed)
	}
	return v
}

func (s Secrets) in(text string) bool {
	return len(text) >= minSecret && slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(text, secret) })
}

func (s Secrets) removeFromText(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, removed)
	}
	return text
}
