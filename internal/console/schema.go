package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/report"
)

// A schema is part of a tool's JSON Schema, read for labels and for the kind of field to offer. It validates nothing,
// and the zero schema says nothing.
type schema struct{ node, root map[string]any }

func (c *Console) schemaOf(tool string) schema {
	if t := c.Gate.Catalog().Tools[tool]; t != nil {
		return schema{root: t.Input}.at(t.Input)
	}
	return schema{}
}

// at returns the schema of a node, with what its $ref names filled in.
func (s schema) at(node any) schema {
	object, _ := node.(map[string]any)
	if ref, ok := object["$ref"].(string); ok {
		target := s.root
		for _, step := range strings.Split(ref, "/")[1:] {
			target, _ = target[step].(map[string]any)
		}
		merged := map[string]any{}
		maps.Copy(merged, target)
		maps.Copy(merged, object)
		object = merged
	}
	return schema{object, s.root}
}

func keyword[T any](s schema, name string) T {
	value, _ := s.node[name].(T)
	return value
}

func (s schema) properties() map[string]any  { return keyword[map[string]any](s, "properties") }
func (s schema) property(name string) schema { return s.at(s.properties()[name]) }
func (s schema) item() schema                { return s.at(s.node["items"]) }
func (s schema) requires(name string) bool {
	return slices.Contains(keyword[[]any](s, "required"), any(name))
}
func (s schema) label(name string) string {
	return cmp.Or(keyword[string](s, "title"), report.Label(name))
}

// kind is the schema's one type, leaving null aside, or "".
func (s schema) kind() string {
	types := slices.DeleteFunc(slices.Clone(keyword[[]any](s, "type")), func(t any) bool { return t == "null" })
	if len(types) == 1 {
		name, _ := types[0].(string)
		return name
	}
	return keyword[string](s, "type")
}

// names lists the properties that the schema or the object has: the required ones first, in the order written.
func (s schema) names(object map[string]any) (names []string) {
	for _, name := range keyword[[]any](s, "required") {
		if name, ok := name.(string); ok {
			names = append(names, name)
		}
	}
	others := slices.AppendSeq(slices.Collect(maps.Keys(object)), maps.Keys(s.properties()))
	slices.Sort(others)
	return append(names, slices.DeleteFunc(slices.Compact(others), s.requires)...)
}
