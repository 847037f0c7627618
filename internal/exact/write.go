package exact

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Marshal writes a value as canonical JSON: keys sorted, no white space, and every number as it was written.
func Marshal(v any) []byte {
	return appendValue(make([]byte, 0, 128), v, Number.String)
}

// Append adds to out what Marshal would return.
func Append(out []byte, v any) []byte { return appendValue(out, v, Number.String) }

// ByValue is like Marshal, but numbers of equal value are written alike. It is for comparing, never for sending.
func ByValue(v any) []byte {
	return appendValue(make([]byte, 0, 128), v, plain)
}

// Text returns a string as it is, and any other value as Marshal writes it.
func Text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return string(Marshal(v))
}

func appendValue(out []byte, v any, number func(Number) string) []byte {
	switch v := v.(type) {
	case nil:
		return append(out, "null"...)
	case bool:
		return strconv.AppendBool(out, v)
	case Number:
		return append(out, number(v)...)
	case string:
		out, _ = jsontext.AppendQuote(out, v) // bad UTF-8, which Parse never yields, is replaced
		return out
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item, number)
		}
		return append(out, ']')
	case Object:
		return appendValue(out, map[string]any(v), number)
	case map[string]any:
		keys := slices.AppendSeq(make([]string, 0, len(v)), maps.Keys(v))
		slices.Sort(keys)
		out = append(out, '{')
		for i, key := range keys {
			if i > 0 {
				out = append(out, ',')
			}
			out, _ = jsontext.AppendQuote(out, key)
			out = appendValue(append(out, ':'), v[key], number)
		}
		return append(out, '}')
	}
	panic(fmt.Sprintf("exact: %T is not a JSON value", v))
}
