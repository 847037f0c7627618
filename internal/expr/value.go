package expr

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/aval-gateway/aval/internal/exact"
)

// adapter converts the items of lists and maps when they are looked at, and no sooner.
type adapter struct{}

func (adapter) NativeToValue(v any) ref.Val { return wrap(v) }

// wrap turns a value of package exact into one of the language.
func wrap(v any) ref.Val {
	switch v := v.(type) {
	case nil:
		return types.NullValue
	case bool:
		return types.Bool(v)
	case string:
		return types.String(v)
	case exact.Number:
		return number(v)
	case []any:
		return types.NewList(adapter{}, v)
	case map[string]any:
		return types.NewStringInterfaceMap(adapter{}, v)
	case exact.Object:
		return types.NewStringInterfaceMap(adapter{}, v)
	case ref.Val:
		return v
	}
	panic(&Failure{reason: "a value is not JSON"})
}

// toLibrary gives a whole number the form in which CEL's functions, lists and maps take one.
func toLibrary(v ref.Val) ref.Val {
	if n, ok := v.(number); ok {
		if i, ok := n.small(); ok {
			return types.Int(i)
		}
		if r := n.rat(); r.IsInt() && r.Num().IsInt64() {
			return types.Int(r.Num().Int64())
		}
	}
	return v
}

func fromLibrary(v ref.Val) ref.Val {
	switch v.(type) {
	case types.Int, types.Uint:
		return number(textOf(v.ConvertToType(types.StringType)))
	}
	return v
}

// export turns a value of the language into one of package exact, or returns a failure.
func (s *Scope) export(v ref.Val) (_ any, failed ref.Val) {
	s.weigh(v)
	return plain(v)
}

func plain(v ref.Val) (_ any, failed ref.Val) {
	switch v := v.(type) {
	case types.Null:
		return nil, nil
	case types.Bool, types.String:
		return v.Value(), nil
	case number:
		if v.isFraction() {
			return nil, endless()
		}
		if !exact.InRange(exact.Number(v)) {
			return nil, fail(string(exact.NumberRange))
		}
		return exact.Number(v), nil
	case types.Timestamp:
		return v.UTC().Format(time.RFC3339Nano), nil
	case types.Duration:
		return v.String(), nil
	case *types.Optional:
		return plain(orNull(v))
	case traits.Mapper:
		object := make(map[string]any, length(v))
		for _, key := range sorted(keysOf(v)) { // so that the same failure is always the first
			name, ok := key.(types.String)
			if !ok {
				return nil, mismatch("a key in JSON", key)
			}
			if object[string(name)], failed = plain(v.Get(key)); failed != nil {
				return nil, failed
			}
		}
		return object, nil
	case traits.Lister:
		list := make([]any, length(v))
		for i := range list {
			if list[i], failed = plain(v.Get(types.Int(i))); failed != nil {
				return nil, failed
			}
		}
		return list, nil
	}
	return nil, mismatch("JSON", v)
}

func newList(items []ref.Val) traits.Lister { return types.NewRefValList(adapter{}, items) }

func items(list traits.Lister) []ref.Val {
	all := make([]ref.Val, length(list))
	for i := range all {
		all[i] = list.Get(types.Int(i))
	}
	return all
}

func keysOf(object traits.Mapper) []ref.Val {
	keys := make([]ref.Val, 0, length(object))
	for it := object.Iterator(); it.HasNext() == types.True; {
		keys = append(keys, it.Next())
	}
	return keys
}

// sortedKeys fixes the order of a walk over a map: summaries are hashed, so the same values must give the same text.
func (s *Scope) sortedKeys(object traits.Mapper) []ref.Val {
	keys := keysOf(object)
	s.spend(s.weigh(keys...) * bits.Len(uint(len(keys))) / 2)
	return sorted(keys)
}

func sorted(keys []ref.Val) []ref.Val {
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if a.Type() != b.Type() {
			return cmp.Compare(a.Type().TypeName(), b.Type().TypeName())
		}
		return int(a.(traits.Comparer).Compare(b).(types.Int))
	})
	return keys
}

// length is the size of a list, map or string, and zero for anything else.
func length(v ref.Val) int {
	if sizer, ok := v.(traits.Sizer); ok {
		return int(sizer.Size().(types.Int))
	}
	return 0
}

// textOf is a string's text, and empty for anything else.
func textOf(v ref.Val) string {
	s, _ := v.(types.String)
	return string(s)
}

func orNull(o *types.Optional) ref.Val {
	if o.HasValue() {
		return o.GetValue()
	}
	return types.NullValue
}

func typeNames(values []ref.Val) string {
	names := make([]string, len(values))
	for i, v := range values {
		name := strings.TrimPrefix(fromLibrary(v).Type().TypeName(), "google.protobuf.")
		names[i] = strings.ToLower(strings.TrimSuffix(name, "_type"))
	}
	return strings.Join(names, " and ")
}
