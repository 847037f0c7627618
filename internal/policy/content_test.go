package policy_test

import (
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/policy"
)

func TestATargetIsOneHoweverItIsSpelt(t *testing.T) {
	objects := [][]string{{`7`, `7.0`, `"7"`, `0.7e1`}, {`"007"`}, {`9007199254740993`}, {`9007199254740992`}, {`[7,"a"]`, `["7","a"]`}, {`"[7,\"a\"]"`}}
	for _, target := range []string{"", "    target: args.id\n"} {
		tool := load(t, execute+summary+confirmed+anyID+target)
		keys := map[string]int{}
		for i, spellings := range objects {
			for _, id := range spellings {
				_, key, err := policy.Target(tool, scopeOf(tool, object(t, `{"id":`+id+`}`)))
				if keys[string(key)] = i; err != nil || len(keys) != i+1 {
					t.Fatalf("%q, id %s: keys %v, %v", target, id, keys, err)
				}
			}
		}
	}
}

func TestTargetNames(t *testing.T) {
	tool := load(t, execute+summary+confirmed+anyID+"    target: args.id\n")
	for args, want := range map[string]string{
		`{"id":"B1"}`: "B1", `{"id":9007199254740993}`: "9007199254740993", `{"id":0}`: "0",
		`{"id":null}`: "", `{"id":""}`: "", `{"id":[]}`: "", `{}`: "",
	} {
		if name, _, err := policy.Target(tool, scopeOf(tool, object(t, args))); name != want || (err != nil) != (want == "") {
			t.Errorf("%s: %q, %v", args, name, err)
		}
	}
	tool = load(t, execute+summary+confirmed+anyID)
	if name, _, err := policy.Target(tool, scopeOf(tool, object(t, `{"id":1}`))); name != "subject" || err != nil {
		t.Errorf("by default: %q, %v", name, err)
	}
}

func TestASummaryHasNoGap(t *testing.T) {
	tool := load(t, execute+confirmed+anyID+
		`    summary: {what: {en: Refund, fr: Rembourser, pt: Reembolsar}, object: "{{ args.id }}", consequences: Paid., undo: None.}`)
	want := action.Summary{What: "Rembourser", Object: "B1", Consequences: "Paid.", Undo: "None."}
	if got, err := policy.Summarize(tool, scopeOf(tool, object(t, `{"id":"B1"}`))); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, args := range []string{`{"id":" "}`, `{}`} {
		if got, err := policy.Summarize(tool, scopeOf(tool, object(t, args))); err == nil || !strings.Contains(err.Error(), "summary.object") {
			t.Errorf("%s: %+v, %v", args, got, err)
		}
	}
	tool = withInput(t, `{type: object}`)
	if got, err := policy.Summarize(tool, scopeOf(tool, nil)); got != (action.Summary{}) || err != nil {
		t.Errorf("no summary: %+v, %v", got, err)
	}
}

func TestOnlyWhatReturnsNamesIsReleased(t *testing.T) {
	for _, c := range []struct{ returns, result, want string }{
		{`all`, `"text"`, `"text"`},
		{`[a, b, c]`, `{"a":19.10,"b":null,"z":1}`, `{"a":19.10,"b":null}`},
		{`[a]`, `[{"a":1,"z":1},"z",[{"z":1}]]`, `[{"a":1},[{}]]`},
		{`[a]`, `[]`, `[]`},
		{`[a]`, `"z"`, `null`},
		{`[a]`, `["z"]`, `null`},
		{`[a.b, a.c, d.z]`, `{"a":[{"b":1,"c":2,"z":3}],"b":4}`, `{"a":[{"b":1,"c":2}]}`},
		{`[a.b, c.b]`, `{"a":"z","c":["z"]}`, `{}`},
		{`[a.b, a, c, c.b]`, `{"a":{"z":1},"c":{"z":1}}`, `{"a":{"z":1},"c":{"z":1}}`},
	} {
		tool := load(t, read+allowed+anyID+"    returns: "+c.returns+"\n")
		result := parse(t, c.result)
		if got, ok := policy.Release(tool, result); !ok || written(got) != c.want || written(result) != c.result {
			t.Errorf("%s of %s: %s, %t; want %s", c.returns, c.result, written(got), ok, c.want)
		}
	}
	if got, ok := policy.Release(load(t, execute+summary+confirmed+anyID), "z"); ok || got != nil {
		t.Errorf("no returns: %v, %t", got, ok)
	}
}
