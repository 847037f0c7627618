package policy

import (
	"slices"

	"github.com/aval-gateway/aval/internal/catalog"
)

// Release returns the part of a result that the model may see, or false if tool has no `returns`. A list of fields
// applies to each item of a list, and releases nothing of a value that has no fields.
func Release(tool *catalog.Tool, result any) (any, bool) {
	switch {
	case tool.Returns == nil:
		return nil, false
	case tool.Returns.All:
		return result, true
	}
	return keep(result, tool.Returns.Fields, nil), true
}

// keep returns what fields name within v, which lies at the path at; or nil if v has no fields.
func keep(v any, fields [][]string, at []string) any {
	switch v := v.(type) {
	case map[string]any:
		return keepMembers(v, fields, at)
	case []any:
		kept := make([]any, 0, len(v))
		for _, item := range v {
			if part := keep(item, fields, at); part != nil {
				kept = append(kept, part)
			}
		}
		if len(kept) > 0 || len(v) == 0 { // a list that was withheld must not read as an empty one
			return kept
		}
	}
	return nil
}

func keepMembers(object map[string]any, fields [][]string, at []string) map[string]any {
	kept, depth := map[string]any{}, len(at)
	for _, path := range fields {
		if len(path) <= depth || !slices.Equal(path[:depth], at) {
			continue
		}
		key := path[depth]
		member, present := object[key]
		if present && len(path) == depth+1 {
			kept[key] = member
		} else if kept[key] == nil {
			if part := keep(member, fields, path[:depth+1]); part != nil {
				kept[key] = part
			}
		}
	}
	return kept
}
