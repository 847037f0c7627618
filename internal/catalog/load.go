package catalog

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aval-gateway/aval/internal/expr"
	"github.com/aval-gateway/aval/internal/yamlfile"
)

// Problems is the error of a catalogue that has mistakes: all of them, sorted by place.
type Problems = yamlfile.Problems

// Load reads and checks the catalogue at path, which is a file or the folder of an aval.yaml. Its error is [Problems],
// unless that file cannot be read at all.
func Load(path string, env Env) (*Catalog, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "aval.yaml")
	}
	return load(folder(filepath.Dir(path)), filepath.Base(path), env, nil)
}

// FromSources loads a catalogue again from its Sources. It reads no file.
func FromSources(s Sources, env Env) (*Catalog, error) { return load(s, s.Main, env, nil) }

// A section is a top-level key, and what reads it.
type section struct {
	key  string
	read func(l *loader, key string) // nil if another step reads the key
}

// sections are read in this order, so each can rely on those before it.
var sections = []section{
	{"version", (*loader).readVersion},
	{"include", nil},
	{"locales", (*loader).readLocales},
	{"timezone", (*loader).readTimezone},
	{"retention", (*loader).readRetention},
	{"limits", (*loader).readFlood},
	{"origins", (*loader).readOrigins},
	{"site", (*loader).readSite},
	{"constants", (*loader).readConstants},
	{"functions", (*loader).readFunctions},
	{"backends", (*loader).readBackends},
	{"tools", (*loader).readTools},
	{"rules", (*loader).readSharedRules},
	{"handoff", (*loader).readHandoff},
	{"forbidden", (*loader).readForbidden},
	{"notifications", (*loader).readNotifications},
	{"governance", (*loader).readGovernance},
}

// A loader builds one Catalog. It goes on after a mistake, and skips only the checks that depend on the broken part.
type loader struct {
	*Catalog
	report yamlfile.Report
	env    Env
	from   fileSource

	files      []yamlfile.Fields // the main file first
	incomplete bool              // some file could not be read
	size       int               // of the files, in bytes

	locales   []string // those that every text must have; nil if `locales` is broken
	constants map[string]any
	defined   map[string]*yamlfile.Node // where each constant and function is
	compiler  *expr.Env
	drafts    map[string]*draft
}

func load(from fileSource, main string, env Env, recording *yamlfile.Recording) (*Catalog, error) {
	data, err := from.read(main)
	if err != nil {
		return nil, fmt.Errorf("reading the catalogue %s: %w", from.display(main), err)
	}
	l := &loader{
		Catalog: &Catalog{
			Sources:  Sources{Main: main, Files: map[string][]byte{}},
			Backends: map[string]*Backend{},
			Tools:    map[string]*Tool{},
		},
		report:    yamlfile.Report{Recording: recording},
		env:       env,
		from:      from,
		constants: map[string]any{},
		defined:   map[string]*yamlfile.Node{},
		drafts:    map[string]*draft{},
	}
	l.addFile(from, []string{main}, data)
	if l.incomplete { // all that the file defines would be reported as unknown
		return nil, l.report.Err()
	}
	l.Behaviour = l.behaviour()
	l.fillVariables()
	for _, s := range sections {
		if s.read != nil {
			s.read(l, s.key)
		}
	}
	if err := l.report.Err(); err != nil {
		return nil, err
	}
	if _, onDisk := from.(folder); onDisk {
		l.Path = from.display(main)
	}
	l.Digest = l.Sources.digest()
	return l.Catalog, nil
}

func sectionKeys() []string {
	keys := make([]string, len(sections))
	for i, s := range sections {
		keys[i] = s.key
	}
	return keys
}

// setting returns the value of a top-level key that only one file may have, or nil.
func (l *loader) setting(key string) *yamlfile.Node {
	var first *yamlfile.Node
	for _, file := range l.files {
		if n := file.Get(key); first == nil {
			first = n
		} else if n != nil {
			n.Key().Errorf("`%s` is set twice", key).Hintf("it is also at %s", first.Key().Place())
		}
	}
	return first
}

// definitions yields what all the files define under a top-level key. Problems within each will name it by kind.
func (l *loader) definitions(key, kind string) iter.Seq2[string, *yamlfile.Node] {
	return func(yield func(string, *yamlfile.Node) bool) {
		seen := map[string]*yamlfile.Node{}
		for _, file := range l.files {
			if file.Get(key).IsEmpty() {
				continue
			}
			for name, n := range file.Get(key).Pairs() {
				if first := seen[name]; first != nil {
					n.Key().Errorf("%s %q is defined twice", kind, name).Hintf("it is also at %s", first.Key().Place())
					continue
				}
				seen[name] = n
				n.About(kind, name)
				if !yield(name, n) {
					return
				}
			}
		}
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
