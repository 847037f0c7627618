package mcpwire

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/aval-gateway/aval/internal/exact"
)

// The headers of streamable HTTP, as net/http spells them.
const (
	HeaderRevision = "Mcp-Protocol-Version"
	HeaderSession  = "Mcp-Session-Id"
	HeaderMethod   = "Mcp-Method"
	HeaderName     = "Mcp-Name"
)

const encodedStart, encodedEnd = "=?base64?", "?="

// EncodeHeader returns text as a header can carry it.
func EncodeHeader(text string) string {
	_, looksEncoded := encodedPart(text)
	if !looksEncoded && strings.TrimSpace(text) == text && isPlain(text) {
		return text
	}
	return encodedStart + base64.StdEncoding.EncodeToString([]byte(text)) + encodedEnd
}

// DecodeHeader returns the text of a header, or false unless it was sent once and well.
func DecodeHeader(values []string) (string, bool) {
	if len(values) != 1 {
		return "", false
	}
	encoded, ok := encodedPart(values[0])
	if !ok {
		return values[0], isPlain(values[0])
	}
	text, err := base64.StdEncoding.Strict().DecodeString(encoded)
	return string(text), err == nil
}

func encodedPart(value string) (string, bool) {
	rest, starts := strings.CutPrefix(value, encodedStart)
	rest, ends := strings.CutSuffix(rest, encodedEnd)
	return rest, starts && ends
}

func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return (r < ' ' || r > '~') && r != '\t' })
}

// A Mirror is an argument that the stateless revision repeats in a header, because its schema has x-mcp-header.
type Mirror struct {
	Header string
	Path   []string
}

// Mirrors returns those that an input schema asks for.
func Mirrors(schema Object, path ...string) []Mirror {
	var mirrors []Mirror
	for name, property := range At[Object](schema, "properties") {
		at := append(slices.Clip(path), name)
		if header := At[string](property, "x-mcp-header"); httpguts.ValidHeaderFieldName(header) {
			mirrors = append(mirrors, Mirror{http.CanonicalHeaderKey("Mcp-Param-" + header), at})
		}
		mirrors = append(mirrors, Mirrors(At[Object](property), at...)...)
	}
	return mirrors
}

// Text returns the argument as its header says it, before encoding, or false if there is to be no header.
func (m Mirror) Text(arguments any) (string, bool) {
	switch v := At[any](arguments, m.Path...).(type) {
	case string:
		return v, true
	case exact.Number, bool:
		return string(exact.ByValue(v)), true
	}
	return "", false
}
