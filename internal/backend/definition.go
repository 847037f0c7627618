package backend

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aval-gateway/aval/internal/exact"
)

// A Publisher is a Backend that describes its own tools, and could change them under the rules that were written for
// them. It sends a call only while the tool's definition has the digest in [Call.Pin].
type Publisher interface {
	Backend
	// Definitions returns the tools, by the backend's names for them. They are shared: do not change them.
	Definitions(ctx context.Context) (map[string]*Definition, error)
}

// A Definition is what an MCP server says of one tool. It is a claim, not a fact.
type Definition struct {
	Tool   exact.Object // as listed: name, description, inputSchema, annotations and so on
	Digest string       // of Pinned; it is what a catalogue's `pin` holds
}

// Define returns the definition of a tool as it was listed.
func Define(tool exact.Object) *Definition {
	d := &Definition{Tool: tool}
	sum := sha256.Sum256(exact.ByValue(d.Pinned()))
	d.Digest = "sha256:" + hex.EncodeToString(sum[:16])
	return d
}

// Pinned returns the parts of the definition that may not change unseen. It is nil if d is.
func (d *Definition) Pinned() exact.Object {
	if d == nil {
		return nil
	}
	pinned := exact.Object{}
	for _, key := range []string{"name", "description", "inputSchema", "outputSchema"} {
		if value := d.Tool[key]; value != nil {
			pinned[key] = value
		}
	}
	return pinned
}

// A Change is one part of a definition that differs. Its values are JSON, or "" where there is none.
type Change struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Changes lists the differences between two definitions, either of which may be nil.
func Changes(before, after exact.Object, path ...string) []Change {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var changes []Change
	for _, key := range slices.Compact(keys) {
		at := append(slices.Clip(path), strings.Trim(strconv.Quote(key), `"`))
		was, wasObject := before[key].(map[string]any)
		is, isObject := after[key].(map[string]any)
		if wasObject && isObject {
			changes = append(changes, Changes(was, is, at...)...)
		} else if change := (Change{strings.Join(at, "."), member(before, key), member(after, key)}); change.Before != change.After {
			changes = append(changes, change)
		}
	}
	return changes
}

func member(object exact.Object, key string) string {
	if value, ok := object[key]; ok {
		return string(exact.ByValue(value))
	}
	return ""
}
