package gate_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
)

func TestAConversationIsOpenedUpToEachLimitAndNoFurther(t *testing.T) {
	s := newShop(t)
	for field, opening := range map[string]func(over int) gate.Opening{
		"tenant":  func(over int) gate.Opening { return gate.Opening{Tenant: strings.Repeat("x", 256+over)} },
		"user.id": func(over int) gate.Opening { return gate.Opening{User: &gate.User{ID: strings.Repeat("x", 256+over)}} },
		"ttl":     func(over int) gate.Opening { return gate.Opening{TTL: time.Duration(365+over) * 24 * time.Hour} },
		"user.attrs": func(over int) gate.Opening {
			attrs := map[string]any{"a": strings.Repeat("x", 16<<10-len(`{"a":""}`)+over)}
			return gate.Opening{User: &gate.User{ID: "ana", Attrs: attrs}}
		},
	} {
		s.Open(opening(0))
		_, err := s.Gate.Open(t.Context(), s.As(s.AppKey), opening(1))
		if _, refused := errors.AsType[*gate.InputError](err); !refused || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAttachmentsAreBoundedEachAndTogether(t *testing.T) {
	d := newDesk(t, "smtp")
	d.write("a.pdf", strings.Repeat("a", 10<<20))
	d.write("b.pdf", strings.Repeat("b", 7<<20))
	d.add("forms.md", "---\nattachments: [a.pdf, b.pdf, map.pdf]\n---\nFill in the forms.")
	d.read("forms.md")
	draft := func(files string) *gate.View {
		return d.Propose(d.ines, "draft", fmt.Sprintf(`{"body": "Forms.", "sources": [{"sheet": "forms.md", "quote": "the forms"}], "attachments": [%s]}`, files))
	}
	d.want(draft(`"a.pdf", "b.pdf"`), action.Drafted, "")
	d.want(draft(`"a.pdf", "b.pdf", "map.pdf"`), action.Invalid, action.InvalidDraft)

	d.write("a.pdf", strings.Repeat("a", 10<<20+1))
	if err := d.sheets(d.head).Validate(t.Context(), "", d.version("forms.md")); err == nil {
		t.Error("a sheet was validated with an attachment over 10 MiB")
	}
}

func TestReadsNestEightDeep(t *testing.T) {
	for depth, want := range map[int]action.Status{8: action.Drafted, 9: action.Suspended} {
		catalogue := `
version: 1
backends: {b: {http: {url: "${B}"}}}
tools:
  r1: &read {purpose: p, effect: read, risk: low, data: public, owner: o, returns: all, input: {properties: {}},
             call: {backend: b, method: GET, path: /}, rules: [{id: ok, then: allow}]}
`
		for i := 2; i <= depth; i++ {
			catalogue += fmt.Sprintf("  r%d: {<<: *read, call: {backend: b, method: GET, path: /, succeeded_when: 'read(\"r%d\", {}) == 1'}}\n", i, i-1)
		}
		catalogue += fmt.Sprintf(`  draft: {purpose: p, effect: prepare, risk: low, data: public, owner: o, input: {properties: {}},
          rules: [{id: ok, when: 'read("r%d", {}) == 1', then: allow}]}`, depth)
		w := gatetest.New(t, catalogue, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("1")) }))
		if got := w.Propose(w.Conversation("ana"), "draft", `{}`); got.Status != want {
			t.Errorf("%d deep: %s (%s)", depth, got.Status, got.Code)
		}
	}
}

func TestADraftIsBounded(t *testing.T) {
	d := newDesk(t, "smtp")
	d.read("hours.md")
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	for _, over := range []int{0, 1} {
		for _, c := range []struct{ body, sources, attachments int }{{50_000 + over, 1, 1}, {1, 20 + over, 1}, {1, 1, 10 + over}} {
			v := d.Propose(d.ines, "draft", fmt.Sprintf(`{"body": %q, "sources": %s, "attachments": %s}`,
				strings.Repeat("é", c.body), list(`{"sheet": "hours.md"}`, c.sources), list(`"map.pdf"`, c.attachments)))
			if v.Status != []action.Status{action.Drafted, action.Invalid}[over] {
				t.Errorf("%+v: %s (%s)", c, v.Status, v.Code)
			}
		}
	}
}
