package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/expr"
)

var example = regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(must(os.ReadFile("../../docs/catalogue.md"))))[1]

func fromText(text string, env catalog.Env) (*catalog.Catalog, error) {
	return catalog.FromSources(catalog.Sources{Main: "aval.yaml", Files: map[string][]byte{"aval.yaml": []byte(text)}}, env)
}

func loaded(t *testing.T, text string, env catalog.Env) *catalog.Catalog {
	t.Helper()
	c, err := fromText(text, env)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func variables(pairs ...string) catalog.Env {
	return func(name string) (string, bool) {
		if i := slices.Index(pairs, name); i >= 0 {
			return pairs[i+1], true
		}
		return "", false
	}
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func ruleIDs(tool *catalog.Tool) (ids []string) {
	for _, rule := range tool.Rules {
		ids = append(ids, rule.ID)
	}
	return ids
}

func scope(locale string, args map[string]any) *expr.Scope {
	return &expr.Scope{Context: context.Background(), Subject: &action.Subject{Locale: locale}, Args: args}
}

func TestTheManualsExample(t *testing.T) {
	c := loaded(t, example, variables("BOOKING_URL", "http://127.0.0.1:1", "BOOKING_KEY", "a: #b\n"))
	same(t, "tools", c.ToolNames, []string{"get_booking", "cancel_booking"})
	same(t, "retention", c.Retention, catalog.Retention{Payloads: 30 * 24 * time.Hour, Events: 400 * 24 * time.Hour})
	b := c.Backends["booking"]
	same(t, "backend", []any{b.Audience, b.Timeout, *b.HTTP}, []any{"booking", 10 * time.Second, catalog.HTTPBackend{
		URL: "http://127.0.0.1:1", Headers: map[string]string{"Authorization": "Bearer a: #b"}, MaxReply: 4 << 20,
	}})
	same(t, "returns", c.Tools["get_booking"].Returns.Fields, [][]string{{"id"}, {"start"}, {"doctor", "name"}, {"fee"}})

	cancel := c.Tools["cancel_booking"]
	same(t, "rules", ruleIDs(cancel), []string{"not-yours", "ask-patient", "late", "closed-account"})
	same(t, "own", []bool{cancel.Rules[2].Own, cancel.Rules[3].Own}, []bool{true, false})
	same(t, "confirm", cancel.Rules[1].Needs, []action.Need{{Quorum: 1, AnswerWithin: 10 * time.Minute, ValidFor: 5 * time.Minute}})
	same(t, "data", cancel.ArgumentData, map[string]string{"id": "personal", "reason": "sensitive", "patient": "personal"})
	same(t, "fallback", []any{cancel.Fallback.Next, cancel.Fallback.Say.In("fr")}, []any{action.NextCallback, "+33 1 99 00 12 34"})
	same(t, "French", must(cancel.Summary.What.Render(scope("fr-CA", nil))), "Annuler votre rendez-vous")
	same(t, "German", must(cancel.Summary.What.Render(scope("de", nil))), "Cancel your appointment")
}

func TestVariables(t *testing.T) {
	const text = `
version: 1
backends:
  api:
    http:
      url: ${URL}
      timeout: ${TIMEOUT:-3s}
      headers: {X-Key: "$${a} ${KEY}"}`
	b := loaded(t, text, variables("URL", "http://127.0.0.1:1", "KEY", "${URL}")).Backends["api"]
	same(t, "filled in", []any{b.Timeout, b.HTTP.Headers["X-Key"]}, []any{3 * time.Second, "${a} ${URL}"})
	same(t, "digest", loaded(t, text, nil).Digest, loaded(t, text, variables("URL", "http://127.0.0.1:2", "KEY", "k")).Digest)

	_, err := fromText(text, variables("KEY", ""))
	same(t, "unset", fmt.Sprint(err), `aval.yaml:6:12: the variable URL is not set
  hint: set it in Aval's environment
aval.yaml:8:31: the variable KEY is empty
  hint: give it a value in Aval's environment`)

	_, err = fromText(text, variables("URL", "hunter2", "TIMEOUT", "hunter2", "KEY", "hunter2\nb"))
	if problems, _ := errors.AsType[catalog.Problems](err); len(problems) != 3 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("want three problems that quote no value, got:\n%v", err)
	}
}

func TestInputHidesWhatIsBound(t *testing.T) {
	tool := loaded(t, base+`
  a:
    <<: *read
    bind: {owner: user.id}
    input:
      $schema: http://json-schema.org/draft-07/schema#
      required: [owner]
      properties:
        owner: {type: string, data: sensitive}
        id: {$ref: "#/definitions/day"}
        fee: {type: [number, null], default: 1.10, data: public}
      definitions:
        day: {type: string, format: date, default: 2027-01-04}`, nil).Tools["a"]
	same(t, "input", string(exact.Marshal(tool.Input)), `{"$schema":"http://json-schema.org/draft-07/schema#",`+
		`"definitions":{"day":{"default":"2027-01-04","format":"date","type":"string"}},`+
		`"properties":{"fee":{"default":1.10,"type":["number","null"]},"id":{"$ref":"#/definitions/day"}},"type":"object"}`)
	same(t, "data", tool.ArgumentData, map[string]string{"owner": "sensitive", "id": "personal", "fee": "public"})
	for day, valid := range map[string]bool{"2027-02-28": true, "2027-02-30": false} {
		same(t, day, tool.Schema.Validate(map[string]any{"id": day}) == nil, valid)
	}
}

func TestRules(t *testing.T) {
	c := loaded(t, base+`
  a:
    <<: *read
    facts: {mine: facts.owner == user.id, owner: result.owner}
    rules:
      - {id: early, when: size(history("put")) > 3, then: block, say: Too many.}
      - {id: late, when: "!facts.mine", then: block, say: Not found.}
      - {id: later, when: result.old, then: block, say: Old.}
      - {id: told, then: warn, say: "{{ result.note }}"}
rules:
  - {id: open, then: allow}
  - {id: two, then: approve, by: [legal, finance], quorum: 2, answer_within: 2d, on_expiry: handoff}`, nil)
	same(t, "read rules", ruleIDs(c.Tools["get"]), []string{"open"})
	same(t, "execute rules", ruleIDs(c.Tools["put"]), []string{"ask", "two"})
	need := action.Need{Group: "legal", Quorum: 2, AnswerWithin: 48 * time.Hour, ValidFor: 5 * time.Minute, HandoffOnExpiry: true}
	other := need
	other.Group = "finance"
	same(t, "needs", c.Tools["put"].Rules[1].Needs, []action.Need{need, other})
	for i, want := range []bool{false, true, true, true, false} {
		same(t, c.Tools["a"].Rules[i].ID+" needs the result", c.Tools["a"].Rules[i].NeedsResult, want)
	}
	same(t, "concealed", must(c.Tools["a"].Concealed.Render(scope("en", nil))), "Not found.")
	same(t, "remembered", []bool{c.Tools["put"].Remembered, c.Tools["get"].Remembered}, []bool{true, false})
}

func TestBodyAsAMap(t *testing.T) {
	call := loaded(t, base+`
  a:
    <<: *execute
    call:
      backend: api
      method: PUT
      path: /a
      body:
        order: {id: args.id // a comment, "é \"x\"": [1, "true"]}
        source: '"chat"'`, nil).Tools["a"].Call
	body := must(call.Body.Eval(scope("en", map[string]any{"id": "7"})))
	same(t, "body", string(exact.Marshal(body)), `{"order":{"id":"7","é \"x\"":[1,true]},"source":"chat"}`)
}

func TestSourcesLoadAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "café [1]")
	write(t, filepath.Join(dir, "main/aval.yaml"), "version: 1\nlocales: [pt_br]\ninclude: [\"**/*.yaml\", ../tools.yaml]")
	write(t, filepath.Join(dir, "main/deep/er/rules.yaml"), "include: ../../../tools.yaml\nrules: [{id: shut, then: block}]")
	write(t, filepath.Join(dir, "main/empty.yaml"), "# nothing yet")
	write(t, filepath.Join(dir, "main/.#swap.yaml"), "}")
	write(t, filepath.Join(dir, "tools.yaml"), base)
	first, err := catalog.Load(filepath.Join(dir, "main"), nil)
	if err != nil {
		t.Fatal(err)
	}
	again := must(catalog.FromSources(first.Sources, nil))
	same(t, "locales", again.Locales, []string{"pt-BR"})
	same(t, "rules", ruleIDs(again.Tools["put"]), []string{"ask", "shut"})
	same(t, "digest", again.Digest, first.Digest)

	first.Sources.Files["../tools.yaml"] = []byte("\ufeff" + strings.ReplaceAll(base, "\n", "\r\n"))
	same(t, "digest as saved on Windows", must(catalog.FromSources(first.Sources, nil)).Digest, first.Digest)
	first.Sources.Files["../tools.yaml"] = []byte(strings.ReplaceAll(base, "medium", "high"))
	same(t, "digest unchanged by an edit", must(catalog.FromSources(first.Sources, nil)).Digest == first.Digest, false)

	_, err = catalog.Load(dir, nil)
	same(t, "no aval.yaml", errors.Is(err, fs.ErrNotExist), true)
}

// BenchmarkLoad loads 1,000 tools with five rules each. No two conditions are alike.
func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	text.WriteString(base)
	for i := range 1000 {
		fmt.Fprintf(&text, "  t%d:\n    <<: *execute\n    facts: {o: 'read(\"get\", {\"id\": args.id})'}\n    rules:\n", i)
		for j := range 5 {
			fmt.Fprintf(&text, "      - {id: r%d, when: facts.o.total > %d && facts.o.owner == user.id, then: confirm}\n", j, 5*i+j)
		}
	}
	for b.Loop() {
		must(fromText(text.String(), nil))
	}
}

func TestAFallbackCanBeAnAddressOrAPhrase(t *testing.T) {
	with := func(text string) string { return strings.Replace(example, `{callback: "+33 1 99 00 12 34"}`, text, 1) }
	for text, next := range map[string]action.Next{
		"https://clinic.example/contact": action.NextForm, "/contact": action.NextForm, "Ask at reception": action.NextHuman,
	} {
		f := loaded(t, with(text), nil).Tools["cancel_booking"].Fallback
		same(t, text, []any{f.Next, f.Say.In("en")}, []any{next, text})
	}
	if _, err := fromText(with("calback"), nil); err == nil {
		t.Error("a misspelt kind was taken for a person")
	}
}

func TestATemplateInPlaceOfAnExpressionGetsAHint(t *testing.T) {
	_, err := fromText(strings.Replace(example, "target: args.id", `target: "{{ args.id }}"`, 1), nil)
	if err == nil || !strings.Contains(err.Error(), "not a template") {
		t.Errorf("got %v", err)
	}
}
