package httpcall

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

// Resolve gives the same bytes for the same values, since they are hashed and compared at the re-check.
func (c *client) Resolve(tool *catalog.Tool, scope *expr.Scope) (action.Request, error) {
	call := tool.Call
	path, rest, err := fillPath(call.Path, scope.Args)
	if err != nil {
		return action.Request{}, err
	}
	var restInQuery, restInBody map[string]any
	if takesBody(call.Method) {
		restInBody = rest
	} else {
		restInQuery = rest
	}
	query, err := resolveQuery(tool, scope, restInQuery)
	if err != nil {
		return action.Request{}, err
	}
	if query != "" {
		path += "?" + query
	}
	headers, err := resolveHeaders(call, scope)
	if err != nil {
		return action.Request{}, err
	}
	body, err := resolveBody(call, scope, restInBody)
	if err != nil {
		return action.Request{}, err
	}
	return action.Request{Backend: c.name, Method: call.Method, Path: path, Headers: headers, Body: body}, nil
}

func takesBody(method string) bool {
	return method != http.MethodGet && method != http.MethodHead && method != http.MethodDelete
}

// fillPath puts arguments in a path's placeholders, and returns the others too.
func fillPath(template string, args map[string]any) (string, map[string]any, error) {
	rest := make(map[string]any, len(args))
	maps.Copy(rest, args)
	var path strings.Builder
	for {
		literal, after, found := strings.Cut(template, "{")
		path.WriteString(escapeLiteral(literal))
		if !found {
			return path.String(), rest, nil
		}
		var name string
		name, template, _ = strings.Cut(after, "}")
		text, ok := scalar(args[name])
		if !ok || !staysInPlace(text) {
			return "", nil, &backend.ArgumentError{Name: name}
		}
		path.WriteString(escape(text))
		delete(rest, name)
	}
}

// staysInPlace reports whether a path segment names something inside its parent, even to a proxy that decodes %2F
// before it tidies the path.
func staysInPlace(segment string) bool {
	parts := strings.FieldsFunc(segment, func(r rune) bool { return r == '/' || r == '\\' })
	return len(parts) > 0 && !slices.Contains(parts, ".") && !slices.Contains(parts, "..")
}

// escape leaves nothing that means anything in an address. url.PathEscape would leave ":", as in "/jobs/7:cancel".
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// escapeLiteral escapes what the catalogue's author left unescaped, such as the "é" of "/créneaux".
func escapeLiteral(literal string) string {
	u := url.URL{RawPath: literal}
	var err error
	if u.Path, err = url.PathUnescape(literal); err != nil {
		u.Path = literal
	}
	return u.EscapedPath()
}

func resolveQuery(tool *catalog.Tool, scope *expr.Scope, params map[string]any) (string, error) {
	if tool.Call.Query != nil {
		var err error
		if params, err = evalAll(tool.Call.Query, scope); err != nil {
			return "", fmt.Errorf("query %w", err)
		}
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values, isList := params[name].([]any)
		if !isList && params[name] != nil {
			values = []any{params[name]}
		}
		// An empty list would vanish, and "delete none of these" would arrive as "delete".
		if isList && len(values) == 0 && tool.Effect != action.Read {
			return "", blame(scope.Args, params[name], name)
		}
		for _, value := range values {
			text, ok := scalar(value)
			if !ok {
				return "", blame(scope.Args, params[name], name)
			}
			pairs = append(pairs, escape(name)+"="+escape(text))
		}
	}
	return strings.Join(pairs, "&"), nil
}

func resolveHeaders(call *catalog.Call, scope *expr.Scope) (map[string]string, error) {
	if len(call.Headers) == 0 {
		return nil, nil
	}
	values, err := evalAll(call.Headers, scope)
	if err != nil {
		return nil, fmt.Errorf("header %w", err)
	}
	headers := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] == nil {
			continue
		}
		text, ok := scalar(values[name])
		// Space at either end would be trimmed on the way, so what arrived would not be what was hashed.
		if !ok || strings.ContainsFunc(text, unicode.IsControl) || strings.Trim(text, " ") != text {
			return nil, blame(scope.Args, values[name], name)
		}
		headers[http.CanonicalHeaderKey(name)] = text
	}
	return headers, nil
}

func resolveBody(call *catalog.Call, scope *expr.Scope, rest map[string]any) (string, error) {
	if call.Body == nil {
		if rest == nil {
			return "", nil
		}
		return string(exact.Marshal(rest)), nil
	}
	body, err := call.Body.Eval(scope)
	if err != nil {
		return "", fmt.Errorf("body: %w", err)
	}
	if body == nil {
		return "", nil
	}
	return string(exact.Marshal(body)), nil
}

func evalAll(exprs map[string]*expr.Expr, scope *expr.Scope) (map[string]any, error) {
	values := make(map[string]any, len(exprs))
	for name, x := range exprs {
		var err error
		if values[name], err = x.Eval(scope); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return values, nil
}

// scalar returns the text of a string, a number or a boolean.
func scalar(v any) (string, bool) {
	switch v.(type) {
	case string, exact.Number, bool:
		return exact.Text(v), true
	}
	return "", false
}

// blame names the argument that makes up most of a value that cannot be sent, so that the model can correct it. If
// there is none, it names the parameter or header.
func blame(args map[string]any, value any, name string) error {
	whole, longest := exact.Text(value), 0
	for _, arg := range slices.Sorted(maps.Keys(args)) {
		if part := exact.Text(args[arg]); len(part) > longest && strings.Contains(whole, part) {
			name, longest = arg, len(part)
		}
	}
	return &backend.ArgumentError{Name: name}
}
