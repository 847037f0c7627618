package exact_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aval-gateway/aval/internal/exact"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestCanonicalFormKeepsEveryDigit(t *testing.T) {
	forty := "-" + strings.Repeat("9", 20) + "." + strings.Repeat("9", 20)
	for input, want := range map[string]string{
		` { "b" : 19.10, "a" : [9007199254740993, -0, 1E+400, 1e-400] } `: `{"a":[9007199254740993,-0,1E+400,1e-400],"b":19.10}`,
		`"\u00e9\/<\ud83d\ude00\u0000"`:                                   `"é/<😀\u0000"`,
		`[{}, [], null, true, false, {"":""}]`:                            `[{},[],null,true,false,{"":""}]`,
		forty:                                                             forty,
		nested(64):                                                        nested(64),
	} {
		v, err := exact.Parse([]byte(input))
		if got := string(exact.Marshal(v)); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", input, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for want, inputs := range map[exact.Fault][]string{
		exact.Malformed: {
			``, ` `, `{`, `[`, `]`, `}`, `[1,]`, `[1}`, `{"a":}`, `{"a":1,}`, `{1:2}`, `1 2`, `{}x`, `01`, `+1`, `1.`, `NaN`,
			"\"\xff\"", `"\ud800"`, "\"\n\"", `"SECRET`,
		},
		exact.DuplicateKey: {`{"SECRET":1,"SECRET":1}`, `[{"a":1,"\u0061":2}]`},
		exact.TooDeep:      {nested(65), strings.Repeat(`{"a":`, 100_000)},
		exact.NumberRange:  {strings.Repeat("1", 41), "0." + strings.Repeat("1", 40), `1e401`, `1e-401`, `1e99999999999999999999`},
	} {
		for _, input := range inputs {
			v, err := exact.Parse([]byte(input))
			got, ok := errors.AsType[*exact.Error](err)
			if !ok || v != nil || got.Fault != want || strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%.50q: got %v, %v; want %s", input, v, err, want)
			}
		}
	}
}

func TestErrorGivesThePlaceOfTheFault(t *testing.T) {
	for input, want := range map[string]int64{`{"a": 1,      "a": 2}`: 14, `["abcdefgh\q"]`: 10, `[1,      x]`: 9} {
		_, err := exact.Parse([]byte(input))
		if got, ok := errors.AsType[*exact.Error](err); !ok || got.Offset != want {
			t.Errorf("%s: got %v, want byte %d", input, err, want)
		}
	}
}

func TestObjectInAStruct(t *testing.T) {
	var v struct{ Args exact.Object }
	const text = `{"Args":{"a":19.10,"b":9007199254740993}}`
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(v); string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
	if got := exact.Text([]any{v.Args}); got != `[{"a":19.10,"b":9007199254740993}]` {
		t.Errorf("as a value: got %s", got)
	}
	for _, bad := range []string{`{"Args":[]}`, `{"Args":{"a":1,"a":2}}`} {
		if json.Unmarshal([]byte(bad), &v) == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

func numbers(pattern string) *rapid.Generator[exact.Number] {
	return rapid.Map(rapid.StringMatching(pattern), func(s string) exact.Number { return exact.Number(s) })
}

var anyNumber = numbers(`-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,20})?([eE][-+]?[0-3]?[0-9]{1,2})?`)

func values(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.String().AsAny(), anyNumber.AsAny()}
	if depth > 0 {
		inner := values(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(rapid.String(), inner, 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := values(3).Draw(t, "v")
		if got, err := exact.Parse(exact.Marshal(v)); err != nil || !reflect.DeepEqual(got, v) {
			t.Fatalf("got %#v, %v", got, err)
		}
	})
}

func TestByValueIsEqualExactlyWhenNumbersAre(t *testing.T) {
	oftenEqual := numbers(`-?(0|1|10)(\.[01]0?)?([eE][-+]?[01])?`)
	value := func(n string) *big.Rat {
		r, _ := new(big.Rat).SetString(n)
		return r
	}
	rapid.Check(t, func(t *rapid.T) {
		list := append(rapid.SliceOfN(oftenEqual, 10, 10).Draw(t, "small"), anyNumber.Draw(t, "large"))
		for _, a := range list {
			if value(string(exact.ByValue(a))).Cmp(value(string(a))) != 0 {
				t.Fatalf("%s became %s", a, exact.ByValue(a))
			}
			for _, b := range list {
				if bytes.Equal(exact.ByValue(a), exact.ByValue(b)) != (value(string(a)).Cmp(value(string(b))) == 0) {
					t.Fatalf("%s and %s became %s and %s", a, b, exact.ByValue(a), exact.ByValue(b))
				}
			}
		}
	})
}

func TestByValueStaysAsSmallAsItsInput(t *testing.T) {
	for _, n := range []exact.Number{"1e400", "-1e-400"} {
		if got := exact.ByValue(n); len(got) > 2*len(n) {
			t.Errorf("%s took %d bytes", n, len(got))
		}
	}
}

// FuzzParse holds that what Parse accepts means the same to the standard library, and survives being written.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1.10,null,"\u00e9"],"b":{}}`, `-1e400`, `{"a":1,"a":2}`, nested(65)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := exact.Parse(data)
		if err != nil {
			return
		}
		var theirs any
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		if err := decoder.Decode(&theirs); err != nil || !json.Valid(data) || !reflect.DeepEqual(v, theirs) {
			t.Fatalf("got %#v; encoding/json got %#v, %v", v, theirs, err)
		}
		if again, err := exact.Parse(exact.Marshal(v)); err != nil || !reflect.DeepEqual(v, again) {
			t.Fatalf("got %#v, then %#v, %v", v, again, err)
		}
	})
}
