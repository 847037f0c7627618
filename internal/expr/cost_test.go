package expr_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

func largeArgs() map[string]any {
	list, powers, object := make([]any, 100_000), make([]any, 100_000), map[string]any{}
	for i := range list {
		list[i], powers[i] = exact.Number(strconv.Itoa(i)), exact.Number("1e400")
	}
	for i := range 50_000 {
		object[strconv.Itoa(i)] = true
	}
	return map[string]any{"list": list, "powers": powers, "map": object, "s": strings.Repeat("a", 1<<20)}
}

var costly = lines(`
args.list.all(a, args.list.all(b, true)) || true
args.list.all(a, a in args.list)
args.list.all(a, args.list == args.list)
args.list.all(a, args.map.exists(k, true))
args.list.all(a, size(args.s) > 0)
args.list.map(a, args.s + "b")
args.list.map(a, args.list)
args.list.map(a, args.list + args.list)
args.list.map(a, string(a)).join(args.s)
args.list.distinct()
sets.contains(args.list, args.list)
args.s.replace("a", args.s)
args.s.indexOf(args.s.substring(500000) + "b")
args.s.matches("(a?){500}b")
"a".matches(args.s)
sum(args.powers)
lists.range(1000000000000)`)

func TestCostIsLimited(t *testing.T) {
	env, args := newEnv(t), largeArgs()
	for _, src := range costly {
		s := &expr.Scope{Args: args}
		if _, err := compile(t, env, src).Eval(s); !errors.Is(err, expr.ErrTooCostly) {
			t.Errorf("%s: got %v", src, err)
		}
		if _, err := compile(t, env, `true`).Bool(s); !errors.Is(err, expr.ErrTooCostly) {
			t.Errorf("%s: the Scope has a new budget", src)
		}
	}
}

func TestOnePassOverLargeArgumentsIsAffordable(t *testing.T) {
	env, args := newEnv(t), largeArgs()
	for _, src := range []string{
		`sum(args.list.map(x, x * 2)) > 0`, `args.map.all(k, k in args.map)`, `args.s.matches("^a+$")`, `args.list.all(x, args.list != null)`,
	} {
		if ok, err := compile(t, env, src).Bool(&expr.Scope{Args: args}); !ok {
			t.Errorf("%s: got false, %v", src, err)
		}
	}
}

// BenchmarkCostLimit shows how long each kind of costly expression runs before it is stopped.
func BenchmarkCostLimit(b *testing.B) {
	env, args := newEnv(b), largeArgs()
	for _, src := range costly {
		b.Run(src, func(b *testing.B) {
			for b.Loop() {
				if _, err := compile(b, env, src).Eval(&expr.Scope{Args: args}); err == nil {
					b.Fatal("not stopped")
				}
			}
		})
	}
}
