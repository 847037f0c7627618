package expr_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/expr"
)

func TestMistakesHaveAPlaceAndAHint(t *testing.T) {
	env := newEnv(t)
	for _, line := range lines(`
"é日" == ^usr.id → did you mean 'user'?
^user.idd == 1 → did you mean 'id'?
^tenant.id == "a" → write 'tenant' alone
^tool.name == "a" → write 'tool' alone
args.s == ^reception → put text in quotes
now > now - duration(^"2d") → '48h'
^constants.bag_fe == 1 → did you mean 'bag_fee'?
1 == ^bag_cots(1) → did you mean 'bag_cost'?
args.s.^startWith("a") → did you mean 'startsWith'?
math.^flor(1) == 1 → did you mean 'math.floor'?
^bag_cost() == 1 → bag_cost(bags)
^money(1) == "" → money(x, a)
args.list.^all(true) → wrong use of the macro
read(^args.s, {}) == null → string literal
history(^tool) == [] → string literal
^facts[args.s] → by name
has(^facts.x) → != null
args.s.matches(^"(") → missing closing
args.a ^= 1 → did you mean '=='?
true ^and false → did you mean '&&'?
"é" == ^) → syntax error
1 < ^0.12345678901234567890123456789012345678901 → over 40 digits
1 < ^12345678901234567890123 → '.0'
^size(args.s) → true or false
^args.n + 1 → true or false
^bag_cost(1) → true or false
^args.list.filter(x, true) → true or false
true && ^"yes" → true or false
^ → empty`) {
		marked, want, _ := strings.Cut(line, " → ")
		before, after, _ := strings.Cut(marked, "^")
		_, got := env.Condition(before + after)
		if got == nil || got.Offset != len([]rune(before)) || !strings.Contains(got.Message+got.Hint, strings.ReplaceAll(want, "'", "`")) {
			t.Errorf("%s: got %#v, want %q", marked, got, want)
		}
	}
	for src, offset := range map[string]int{"é {{ 1 }} {{ usr }}": 13, "é {{ 1 }": 2, "{{ true &&\n usr }}": 12} {
		if _, got := env.Template(src); got == nil || got.Offset != offset {
			t.Errorf("%s: got %#v, want offset %d", src, got, offset)
		}
	}
}

func TestFaultyFunctionsLeaveTheEnvUsable(t *testing.T) {
	env, mistakes := expr.NewEnv(nil, map[string]expr.Function{
		"ping": {Body: `pong()`}, "pong": {Body: `ping()`}, "self": {Body: `self()`}, "size": {Body: `1`},
		"twice": {Params: []string{"a", "a"}, Body: `a`}, "a-b": {Body: `1`}, "good": {Body: `true`},
	})
	for _, name := range []string{"pong", "self", "size", "twice", "a-b"} {
		if mistakes[name] == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	if ok, err := compile(t, env, `good()`).Bool(&expr.Scope{}); !ok {
		t.Error(err)
	}
	if _, err := compile(t, env, `ping()`).Eval(&expr.Scope{}); err == nil {
		t.Error("a faulty function ran")
	}
}

func TestUses(t *testing.T) {
	template, mistake := newEnv(t).Template(`é{{ has(args.a) ? args["b"].?c : args.d[0].e }}{{ the_flight() }}{{ history("h") == [status] }}`)
	if mistake != nil {
		t.Fatal(mistake)
	}
	want := expr.Uses{
		Args:      []expr.ArgUse{{Path: []string{"a"}, Offset: 8}, {Path: []string{"b", "c"}, Offset: 18}, {Path: []string{"d"}, Offset: 33}},
		Facts:     []expr.FactUse{{Name: "id", Offset: 50}},
		Reads:     []expr.ToolUse{{Tool: "flight", Offset: 50, Keys: []string{"id"}, AllKeys: true}},
		Histories: []expr.ToolUse{{Tool: "h", Offset: 76}},
		Status:    true,
	}
	if got := template.Uses(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestPrintingIsToldFromComparing(t *testing.T) {
	env := newEnv(t)
	for src, prints := range map[string]bool{
		`X`: true, `datetime(later(X))`: true, `[X].map(t, string(t))`: true, `cel.bind(t, X, {"t": t}.t)`: true,
		`true ? "" : X`: true, `args.?t.orValue(X)`: true, `args.list[X.getHours()]`: true,
		`X > args.t ? "late" : "early"`: false, `is_past(X)`: false, `args.list.filter(t, t < X)`: false, `cel.bind(t, X, t < args.t)`: false,
	} {
		if got := compile(t, env, strings.ReplaceAll(src, "X", "now")).Uses(); !got.Now || got.PrintsNow != prints {
			t.Errorf("%s with now: got %+v", src, got)
		}
		if got := compile(t, env, strings.ReplaceAll(src, "X", "facts.t")).Uses(); got.Facts[0].Printed != prints {
			t.Errorf("%s with a fact: got %+v", src, got)
		}
	}
	if !compile(t, env, `age(args.t)`).Uses().PrintsNow {
		t.Error("now was not followed through a function")
	}
}

func BenchmarkCompile5000(b *testing.B) {
	for b.Loop() {
		env := newEnv(b)
		for i := range 5000 {
			compile(b, env, fmt.Sprintf(`facts.booking.owner == user.id && args.amount < %d.50`, i))
		}
	}
}

// FuzzExpression holds that no source crashes the compiler or the evaluator.
func FuzzExpression(f *testing.F) {
	for _, line := range lines(values) {
		src, _, _ := strings.Cut(line, " → ")
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		x, mistake := newEnv(t).Compile(src)
		if mistake != nil {
			return
		}
		if _, err := x.Eval(newScope(t)); err != nil && strings.Contains(err.Error(), "could not be evaluated") {
			t.Error(err.(*expr.Failure).Detail()) //nolint:errorlint // Eval promises this type
		}
	})
}
