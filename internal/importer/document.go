package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

const (
	maxDocument = 128 << 20
	maxAliased  = 5_000_000 // values that aliases may add
	maxNesting  = 200
	filesKey    = "x-aval-files" // where a document keeps the files that it refers to
)

// Read returns a document's bytes, unless there are too many.
func Read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxDocument+1))
	if len(data) > maxDocument {
		return nil, fmt.Errorf("the document is larger than %d MiB", maxDocument>>20)
	}
	return data, err
}

// parse reads JSON or YAML as a value of package exact. It is more lenient than a catalogue's reader, since the
// document is someone else's, and most of it is never used.
func parse(data []byte) (any, error) {
	data = yamlfile.Clean(data)
	if v, err := exact.Parse(data); err == nil {
		return v, nil
	}
	var root yaml.Node
	if err := yaml.NewDecoder(bytes.NewReader(data)).Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("the document is empty")
	} else if err != nil {
		return nil, fmt.Errorf("the document is neither JSON nor YAML: %s", oneLine(err.Error()))
	}
	r := &yamlReader{}
	v := r.value(&root, 0, false)
	return v, r.err
}

type yamlReader struct {
	aliased int
	err     error
}

func (r *yamlReader) value(n *yaml.Node, depth int, inAlias bool) any {
	if inAlias {
		r.aliased += 1 + len(n.Value)/64
	}
	if r.err == nil && (depth > maxNesting || r.aliased > maxAliased) {
		r.err = fmt.Errorf("line %d: the document nests too deeply, or its aliases expand to too much", n.Line)
	}
	switch {
	case r.err != nil:
		return nil
	case n.Kind == yaml.DocumentNode && len(n.Content) > 0:
		return r.value(n.Content[0], depth, inAlias)
	case n.Kind == yaml.AliasNode:
		return r.value(n.Alias, depth+1, true)
	case n.Kind == yaml.MappingNode:
		return r.mapping(n, depth+1, inAlias)
	case n.Kind == yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = r.value(item, depth+1, inAlias)
		}
		return list
	case n.Style != 0:
		return n.Value
	}
	return yamlfile.Plain(n.Value)
}

func (r *yamlReader) mapping(n *yaml.Node, depth int, inAlias bool) object {
	own, merged := object{}, object{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], r.value(n.Content[i+1], depth, inAlias)
		if key.Value != "<<" || key.Style != 0 {
			if _, twice := own[key.Value]; twice && r.err == nil {
				r.err = fmt.Errorf("line %d: the key %q appears twice", key.Line, key.Value)
			}
			own[key.Value] = value
			continue
		}
		others, ok := value.([]any)
		if !ok {
			others = []any{value}
		}
		for i := len(others) - 1; i >= 0; i-- { // the earlier ones win
			other, _ := others[i].(object)
			maps.Copy(merged, other)
		}
	}
	if len(merged) == 0 {
		return own
	}
	maps.Copy(merged, own)
	return merged
}

// A binder puts the files that a document refers to inside it. A reference to anything but a readable file of the
// folder is left as it is, and fails the operations that need it.
type binder struct {
	folder fs.FS
	main   string
	files  object
}

var escapeStep = strings.NewReplacer("~", "~0", "/", "~1", "%", "%25")

func (b *binder) bind(v any, file string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			b.bind(item, file)
		}
	case object:
		if ref, ok := v["$ref"].(string); ok {
			v["$ref"] = b.rewrite(ref, file)
		}
		for _, member := range v {
			b.bind(member, file)
		}
	}
}

func (b *binder) rewrite(ref, file string) string {
	name, pointer, _ := strings.Cut(ref, "#")
	if name != "" {
		u, err := url.Parse(name)
		if err != nil || u.IsAbs() || u.Host != "" || path.IsAbs(u.Path) {
			return ref
		}
		file = path.Join(path.Dir(file), u.Path)
	}
	if file == b.main {
		return "#" + pointer
	}
	if _, tried := b.files[file]; !tried {
		b.files[file] = b.read(file)
		b.bind(b.files[file], file)
	}
	if b.files[file] == nil {
		return file + "#" + pointer
	}
	return "#/" + filesKey + "/" + escapeStep.Replace(file) + pointer
}

// read returns nil if the file cannot be had.
func (b *binder) read(name string) any {
	if b.folder == nil {
		return nil
	}
	f, err := b.folder.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	if data, err := Read(f); err == nil {
		if v, err := parse(data); err == nil {
			return v
		}
	}
	return nil
}
