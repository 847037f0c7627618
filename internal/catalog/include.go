package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

const (
	maxFiles     = 5000
	maxTotalSize = 16 << 20
)

// addFile parses the last file of a chain of includes, and then the files that it includes.
func (l *loader) addFile(from fileSource, chain []string, data []byte) {
	name := chain[len(chain)-1]
	l.Sources.Files[name] = data
	l.size += len(data)
	root := l.report.Parse(from.display(name), data)
	if root != nil && root.IsEmpty() && len(chain) > 1 {
		return
	}
	file := root.Fields(sectionKeys()...)
	l.files = append(l.files, file)
	l.incomplete = l.incomplete || !root.IsMap()
	for _, n := range file.Get("include").OneOrMore() {
		if !l.include(from, chain, n) {
			l.incomplete = true
		}
	}
}

// include adds the files that n names, and reports whether it could.
func (l *loader) include(from fileSource, chain []string, n *yamlfile.Node) bool {
	written := n.Text()
	if written == "" {
		return false
	}
	if path.IsAbs(written) || strings.ContainsAny(written, `\:`) {
		n.Errorf("cannot include %q", written).Hintf("write a path from this file's folder, with / between its parts")
		return false
	}
	name := path.Join(path.Dir(chain[len(chain)-1]), written)
	names := []string{name}
	if strings.ContainsAny(written, "*?[{") {
		if names = from.glob(name); len(names) == 0 {
			n.Errorf("no file matches %q", written).Hintf("paths start from this file's folder")
			return false
		}
	} else if slices.Contains(chain, name) {
		n.Errorf("files include each other: %s", circle(chain, name))
	}
	for _, name := range names {
		if _, added := l.Sources.Files[name]; added {
			continue
		}
		data, err := from.read(name)
		if err != nil {
			n.Errorf("cannot include %q: %v", name, err).Hintf("paths start from this file's folder")
			return false
		}
		if len(l.Sources.Files) >= maxFiles || l.size+len(data) > maxTotalSize {
			n.Errorf("the catalogue is too large").
				Hintf("the limits are %d files and %d MiB", maxFiles, maxTotalSize>>20)
			return false
		}
		l.addFile(from, append(slices.Clip(chain), name), data)
	}
	return true
}

// circle spells out the cycle that closes when name follows trail.
func circle(trail []string, name string) string {
	return strings.Join(trail[slices.Index(trail, name):], " → ") + " → " + name
}
