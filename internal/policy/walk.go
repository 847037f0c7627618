package policy

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// maxWork bounds the pairs of a value and a schema that the validator will try; deep ones count for more. Without it a
// few hundred bytes could keep the validator busy for ever, since it tries every alternative of a recursive schema.
const maxWork = 200_000

// A walker follows arguments through their schema, to do what a validator does not: it drops the nulls that stand for
// "not given", fills in defaults, and finds the keys that the schema does not name.
type walker struct {
	settle  bool     // try each alternative, and heed only those that hold
	views   []view   // a stack: the schemas of each value on the path
	path    []string // to the current value
	work    int
	unsure  bool
	unknown []fault
}

// findings are the result of a walk.
type findings struct {
	tidied   map[string]any
	unknown  []fault
	unsure   bool // some alternative was heeded that may not hold
	tooLarge bool // the walk was cut short; do not validate
}

var walkers = sync.Pool{New: func() any { return new(walker) }}

func walk(schema *jsonschema.Schema, args map[string]any, settle bool) findings {
	w := walkers.Get().(*walker)
	defer walkers.Put(w)
	*w = walker{settle: settle, views: w.views[:0], path: w.path[:0]}
	w.push(schema, certain, args)
	tidied := w.object(w.views, args)
	return findings{tidied, w.unknown, w.unsure, w.spent()}
}

// spent is never true of a walk that settles: the first walk has bounded it, and it must not miss a key.
func (w *walker) spent() bool { return w.work > maxWork && !w.settle }

// descend tidies the member or item v, whose views are those on the stack above base, and pops them.
func (w *walker) descend(base int, step string, v any) any {
	views := w.views[base:]
	w.path = append(w.path, step)
	if w.work++; !w.spent() && !unconstrained(views) {
		switch container := v.(type) {
		case map[string]any:
			v = w.object(views, container)
		case []any:
			v = w.array(views, container)
		}
	}
	w.views, w.path = w.views[:base], w.path[:len(w.path)-1]
	return v
}

func (w *walker) array(views []view, array []any) []any {
	if slices.ContainsFunc(views, func(s view) bool { return s.UniqueItems }) && slices.ContainsFunc(array, isContainer) {
		w.work += len(array) * len(array) / 16 // the validator may have to compare every two
	}
	tidied := make([]any, len(array))
	for i := 0; i < len(array) && !w.spent(); i++ {
		base := len(w.views)
		for _, s := range views {
			w.pushItem(s, i, array[i])
		}
		tidied[i] = w.descend(base, strconv.Itoa(i), array[i])
	}
	return tidied
}

func (w *walker) object(views []view, object map[string]any) map[string]any {
	tidied := make(map[string]any, len(object))
	var unknown []string
	for key, value := range object {
		if !w.member(views, tidied, key, value) {
			unknown = append(unknown, key)
		}
	}
	w.refuse(views, unknown)
	for _, s := range views {
		if s.standing != certain || w.settle {
			continue
		}
		for key, property := range s.Properties {
			if _, given := tidied[key]; !given {
				if value := defaultOf(property); value != nil {
					w.member(views, tidied, key, *value)
				}
			}
		}
	}
	return tidied
}

// member puts one member into tidied, unless it is a null that stands for "not given". It reports whether the schema
// knows the key; one that it does not is left out, so that it is told as one fault.
func (w *walker) member(views []view, tidied map[string]any, key string, value any) (known bool) {
	if w.work += len(views); w.spent() {
		return true
	}
	base, required := len(w.views), false
	for _, s := range views {
		w.pushMember(s, key, value)
		if s.standing != idle && slices.Contains(s.Required, key) {
			known, required = true, required || s.standing == certain
		}
	}
	own := w.views[base:]
	known = known || slices.ContainsFunc(own, view.allows)
	if known && (value != nil || required || takesNull(own)) {
		tidied[key] = w.descend(base, key, value)
	}
	w.views = w.views[:base]
	return known
}

// refuse notes the unknown keys of the current object, with the names that would do.
func (w *walker) refuse(views []view, unknown []string) {
	if unknown == nil || w.spent() {
		return
	}
	names := map[string]bool{}
	for _, s := range views {
		for name, property := range s.Properties {
			if (view{Schema: property, standing: s.standing}).allows() {
				names[name] = true
			}
		}
	}
	w.work += len(names)
	f := fault{key: "argument.unknown", want: strings.Join(slices.Sorted(maps.Keys(names)), ", ")}
	if len(names) == 0 {
		f.key = "argument.unknown_none"
	}
	slices.Sort(unknown)
	for _, key := range unknown[:min(len(unknown), maxFaults+1)] {
		f.path = pathOf(w.path, key)
		w.unknown = append(w.unknown, f)
	}
}

func isContainer(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
