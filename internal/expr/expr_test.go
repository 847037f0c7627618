package expr_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

func parse(t testing.TB, text string) map[string]any {
	t.Helper()
	v, err := exact.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v.(map[string]any)
}

func newEnv(t testing.TB) *expr.Env {
	t.Helper()
	env, mistakes := expr.NewEnv(parse(t, `{"bag_fee": 50, "free_bags": {"gold": {"economy": 3}}}`), map[string]expr.Function{
		"bag_cost":   {Params: []string{"bags"}, Body: `math.greatest(0, bags - included()) * bag_fee`},
		"included":   {Body: `free_bags[user.attrs.tier][args.cabin]`},
		"later":      {Params: []string{"t"}, Body: `t + duration("1h")`},
		"is_past":    {Params: []string{"t"}, Body: `timestamp(t) < now`},
		"age":        {Params: []string{"t"}, Body: `now - timestamp(t)`},
		"the_flight": {Body: `read("flight", {"id": facts.id})`},
	})
	if len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	return env
}

var errDown = errors.New("backend SECRET is down")

// world echoes what it is asked, and counts the questions.
type world struct{ asked int }

func (w *world) Read(_ context.Context, tool string, args map[string]any) (any, error) {
	w.asked++
	switch tool {
	case "down":
		return nil, errDown
	case "missing":
		return nil, nil
	}
	return args, nil
}

func (w *world) History(context.Context, string) ([]any, error) {
	w.asked++
	return []any{map[string]any{"id": "a"}}, nil
}

func newScope(t testing.TB) *expr.Scope {
	return &expr.Scope{
		Context: t.Context(),
		Subject: &action.Subject{
			Tenant: "north", UserID: "u1", Verified: true, Attrs: exact.Object{"tier": "gold"},
			Conversation: "c1", Locale: "en", Timezone: "Europe/Paris",
		},
		Tool: "book",
		Args: parse(t, `{"price": 19.10, "n": 25, "one": 1.0, "big": 9007199254740993, "list": [40, 2.50], "cabin": "economy",
			"map": {"b": 2, "c": 3, "a": 1}, "nothing": null, "s": "SECRET", "huge": 1234567890123456789012345678901234567890}`),
		Now:    time.Date(2027, 3, 1, 8, 30, 0, 0, time.UTC),
		World:  &world{},
		Result: parse(t, `{"owner": "u1"}`),
		Status: 200,
	}
}

func compile(t testing.TB, env *expr.Env, src string) *expr.Expr {
	t.Helper()
	x, mistake := env.Compile(src)
	if mistake != nil {
		t.Fatalf("%s: %+v", src, *mistake)
	}
	return x
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

const values = `
0.1 + 0.2 == 0.3 → true
19.10 * 3 → 57.30
9007199254740993 != 9007199254740992 && args.big != 9007199254740992.0 → true
[40 == 40.0, 40.0 in args.list, args.one in [1], [40.0, 2.5] == args.list, args.list == [4e1, 2.5]] → [true,true,true,true,true]
{"a": 1.0, "b": 2, "c": 3} == args.map && args.one in {1: "x"} && {1.0: "x"}[1] == "x" → true
size(args.list) * 0.5 → 1.0
[args.n / 2, 25.0 / 2, 1 / 3 * 3, -7 % 2, 7.5 % 2] → [12.5,12.5,1,-1,1.5]
[args.price, -args.price, - 1.50, -(2.50), .5, 007.50, 1e3, 0x10, 3u] → [19.10,-19.10,-1.50,-2.50,0.5,7.50,1e3,16,3]
["é日本", 1.10, "1.5", 2.20] → ["é日本",1.10,"1.5",2.20]
args.huge + 1 → 1234567890123456789012345678901234567891
9223372036854775807 + 1 → 9223372036854775808
999999999999999999 * 999999999999999999 → 999999999999999998000000000000000001
[args.list[args.one], "abc".substring(args.one), args.list.slice(0, 1.0)] → [2.50,"bc",[40]]
[sum(args.list), args.list.sum(), sum([])] → [42.50,42.50,0]
[math.least(2, 1.5, 3), math.greatest(args.list), math.abs(-1.10), math.sign(-0.1), math.bitAnd(6, 3.0)] → [1.5,40,1.10,-1,2]
[math.round(2.5), math.round(-2.5), math.round(1.005, 2), math.round(2 / 3, 2), math.ceil(-1.5), math.floor(-1.5), math.trunc(-1.9)] → [3,-3,1.01,0.67,-1,-2,-1]
[int(2.9), int("12"), double("12.50"), string(args.price), type(1) == number, type("") == string] → [2,12,12.50,"19.10",true,true]
[[3, 1.50, 2].sort(), [1, 1.0, 2].distinct(), [[1], [2.0]].flatten(), [1, 2].reverse(), lists.range(2)] → [[1.50,2,3],[1,2],[1,2.0],[2,1],[0,1]]
lists.range(300).map(i, i % 2 == 0 ? 1 : 1.0).distinct() → [1]
args.list.sortBy(x, x * 1.5) → [2.50,40]
sets.contains(args.list, [40.0]) && sets.equivalent([1], [1.0]) && !sets.intersects([1], [2]) && [1, 2].hasAll([2.0]) → true
args.map.map(k, k) → ["a","b","c"]
args.map.transformList(k, v, k + string(v)) → ["a1","b2","c3"]
args.map.transformMap(k, v, v > 1, v * 2) → {"b":4,"c":6}
["x"].transformMap(i, v, v)[0] + ["y"].transformMapEntry(i, v, {v: "z"}).y → "xz"
[args.list.all(i, v, i < v), args.list.exists_one(x, x > 3), args.list.filter(x, x > 3), [[1], [2]].map(l, l.map(x, x + 1))] → [true,true,[40],[[2],[3]]]
cel.bind(x, [1], [x + [2], x + [3]]) → [[1,2],[1,3]]
[1].map(args, args + 1) → [2]
[args.?no.orValue(1), args.?no.deeper.hasValue(), args.nothing.?x.orValue(2), args.list[?5].or(args.list.first()).value()] → [1,false,2,40]
[has(args.n), has(args.no), has(args.nothing.x), has(user.attrs.tier), args.?n.optMap(x, x + 1), optional.of(1.0)] → [true,false,false,true,26,1.0]
[[?args.?no, ?args.?n], {?"a": args.?no, ?"b": args.?n}, optional.ofNonZeroValue(0.0)] → [[25],{"b":25},null]
[args.no == 1 || true, false && args.no, [0, 1].exists(x, 1 / x == 1)] → [true,false,true]
[user.id, user.verified, tenant, tool, conversation, status, result.owner] → ["u1",true,"north","book",{"data":[],"id":"c1","locale":"en","timezone":"Europe/Paris","untrusted":false},200,"u1"]
[bag_fee, constants.bag_fee, constants[args.?no.orValue("bag_fee")], bag_cost(5), later(now)] → [50,50,50,100,"2027-03-01T09:30:00Z"]
[now.getHours("Europe/Paris") + 0.5, now - timestamp("2027-03-01T08:00:00Z"), duration("90m").getMinutes()] → [9.5,"30m0s",90]
[time("2024-05-15T15:00:00", "EST"), time("2027-07-01 09:00", "Europe/Paris"), time("2027-10-31 03:00", "Europe/Paris")] → ["2024-05-15T20:00:00Z","2027-07-01T07:00:00Z","2027-10-31T02:00:00Z"]
["a,b".split(",").join("-"), "ab".indexOf("b"), "ab".replace("a", "c"), "ab".matches("^a"), "ab".matches("b" + "$")] → ["a-b",1,"cb",true,true]
"%s: %d, %.2f%%".format([args.price, 2.0, 1.005]) → "19.10: 2, 1.01%"
[read("missing"), args.list.map(x, read("echo", {"x": x}).x), history("book")[0].id] → [null,[40,2.50],"a"]
`

func TestValues(t *testing.T) {
	env := newEnv(t)
	for _, line := range lines(values) {
		src, want, _ := strings.Cut(line, " → ")
		v, err := compile(t, env, src).Eval(newScope(t))
		if got := string(exact.Marshal(v)); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", src, got, err, want)
		}
	}
}

func TestExpressionsAreSharedBetweenGoroutines(t *testing.T) {
	env := newEnv(t)
	var running sync.WaitGroup
	for bags := range 8 {
		s := newScope(t)
		s.Status = bags + 3
		x := compile(t, env, `sum(free_bags.map(tier, bag_cost(status)))`)
		running.Go(func() {
			if got, err := x.Eval(s); got != exact.Number(strconv.Itoa(50*bags)) {
				t.Errorf("%d extra bags: got %v, %v", bags, got, err)
			}
		})
	}
	running.Wait()
}

func TestFailuresQuoteNoValues(t *testing.T) {
	env := newEnv(t)
	for _, line := range lines(`
args.no → no such field no
args.map[args.s] → no such key
args.list[2] → no such key
args.list[0.5] → cannot take list and number
args.nothing.x → null has no field x
args.s < 1 → string and number
1 < args.s → number and string
args.no == 1 || false → no such field
args.n && true → cannot take number
args.n ? 1 : 2 → cannot take number
args.list.all(x, x.y) → cannot take number
args.list.map(x, 1 / (x - 40)) → division by zero
1 / 3 → no exact decimal form
string(1 / 3) → no exact decimal form
money(1 / 3, "EUR") → no exact decimal form
args.huge * 100 → over 40 digits
timestamp(args.s) → timestamp failed
int(args.s) → int failed
double(args.s) → not a number
sum([1, args.s]) → sum cannot take string
[1, args.s].sort() → sort failed
{args.s: 1, "SECRET": 2} → appears twice
[1, 2].transformMapEntry(i, v, {args.s: v}) → failed
"a".matches("(" + args.s) → bad regular expression
money(1, args.s) → currency code
money(0.00000001, "EUR") → millionth
now.getHours("Local") → unknown time zone
datetime(args.s) → RFC 3339
datetime(null) → cannot take null
now.getHours(args.s) → unknown time zone
time("2027-01-01", args.s) → unknown time zone
time("2027-10-31T02:30:00", "Europe/Paris") → ambiguous
time("2027-03-28T02:30:00", "Europe/Paris") → does not exist
time("2027-03-01T02:30:00Z", "Europe/Paris") → no zone in it
read("down") → the read of down failed
read("echo", 1) → needs a map
facts.none → no fact none`) {
		src, want, _ := strings.Cut(line, " → ")
		_, err := compile(t, env, src).Eval(newScope(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(fmt.Sprintf("%+v", err), "SECRET") {
			t.Errorf("%s: got %v, want %q and no value", src, err, want)
		}
	}
}

func TestBoolRefusesOtherValues(t *testing.T) {
	for _, src := range []string{`args.n`, `args.nothing`, `args.?no`, `"true"`} {
		if got, err := compile(t, newEnv(t), src).Bool(newScope(t)); got || err == nil {
			t.Errorf("%s: got %v, %v", src, got, err)
		}
	}
}

func TestFactsAndReadsAreLazyAndRemembered(t *testing.T) {
	env, s := newEnv(t), newScope(t)
	s.Facts = map[string]*expr.Expr{}
	for name, src := range map[string]string{
		"id": `40`, "flight": `the_flight()`, "unused": `read("other")`, "broken": `read("down")`, "a": `facts.b`, "b": `facts.a`,
	} {
		s.Facts[name] = compile(t, env, src)
	}
	for range 2 {
		if ok, err := compile(t, env, `facts.flight == read("flight", {"id": 40.0}) && history("x") != []`).Bool(s); !ok {
			t.Errorf("got false, %v", err)
		}
		_, err := compile(t, env, `[1].all(x, facts.broken.y)`).Bool(s)
		if failure, ok := errors.AsType[*expr.Failure](err); !ok || !errors.Is(err, errDown) || !strings.Contains(failure.Detail(), "SECRET") {
			t.Errorf("got %v, want the World's error as the cause", err)
		}
	}
	if asked := s.World.(*world).asked; asked != 3 {
		t.Errorf("the World was asked %d times, want 3", asked)
	}
	if _, err := compile(t, env, `facts.a`).Eval(s); err == nil || !strings.Contains(err.Error(), "depends on itself") {
		t.Errorf("a cycle gave %v", err)
	}
}

func TestReadsAreCapped(t *testing.T) {
	s := newScope(t)
	_, err := compile(t, newEnv(t), `lists.range(101).map(i, read("echo", {"i": i}))`).Eval(s)
	if asked := s.World.(*world).asked; !errors.Is(err, expr.ErrTooManyReads) || asked != 100 {
		t.Errorf("got %v after %d reads", err, asked)
	}
}

func TestTemplates(t *testing.T) {
	env := newEnv(t)
	render := func(src string) (string, error) {
		template, mistake := env.Template(src)
		if mistake != nil {
			t.Fatalf("%s: %v", src, mistake)
		}
		return template.Render(newScope(t))
	}
	for _, line := range lines(`
plain }} text → plain }} text
{{args.s}} <{{ args.price }}> {{ args.list }} {{ true }}. → SECRET <19.10> 40, 2.50 true.
{{ {"a": {"b": 1}}.a.b }}{{{"a": 2}.a}} → 12
{{ "}}" + '{{' + "\"}}" + r'\' + """ "}} """ }}! → }}{{"}}\ "}} !
{{ money(args.price, "EUR") }} {{ money("1e3", "EUR") }} {{ money(0.00105, "EUR") }} → €19.10 €1,000.00 €0.00105`) {
		src, want, _ := strings.Cut(line, " → ")
		if got, err := render(src); got != want {
			t.Errorf("%s: got %q, %v; want %q", src, got, err, want)
		}
	}
	for _, src := range []string{`{{ now }}`, `{{ datetime("2027-03-01T03:30:00-05:00") }}`} {
		if got, err := render(src); !strings.Contains(got, "9:30") || !strings.Contains(got, "Paris") {
			t.Errorf("%s: got %q, %v; want the time in Paris, and the zone", src, got, err)
		}
	}
	if got, err := render(`{{ date("2027-03-01T23:30:00Z") == date("2027-03-02", "America/Lima") }}`); got != "true" {
		t.Errorf("dates: got %q, %v", got, err)
	}
	for _, src := range []string{`{{ args.nothing }}`, `{{ [1, null] }}`, `{{ args.?no }}`, `{{ args.map }}`, `{{ 1 / 3 }}`, `{{ "%s".format([null]) }}`, `{{ string(args.nothing) }}`} {
		if got, err := render(src); err == nil {
			t.Errorf("%s printed %q", src, got)
		}
	}
}

func BenchmarkOwnerCheck(b *testing.B) {
	x, s := compile(b, newEnv(b), `result.owner == user.id`), newScope(b)
	for b.Loop() {
		fresh := *s
		if ok, err := x.Bool(&fresh); !ok {
			b.Fatal(err)
		}
	}
}
