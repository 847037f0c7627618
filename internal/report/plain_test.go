package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheClinicInPlainWords(t *testing.T) {
	cat, err := catalog.Load("../../examples/clinic", func(string) (string, bool) { return "http://127.0.0.1:1", true })
	testkit.Check(t, err)
	for locale, wants := range map[string][]string{
		"en": {"Someone in reception approves, within 4\u00a0h", "A late slot is hard to refill.", "sees only: id, start, doctor.", `duration("24h")`},
		"fr": {"Le visiteur confirme, sous 10\u00a0min", "Je ne trouve pas ce rendez-vous."},
		"pt": {"Qualquer visitante", "5 vezes em 10\u00a0min"},
	} {
		told := fmt.Sprint(InPlainWords(cat, locale))
		for _, want := range wants {
			if !strings.Contains(told, want) {
				t.Errorf("no %q in %s", want, told)
			}
		}
		if strings.Contains(told, "get_slot") || strings.Contains(told, "plain.") {
			t.Errorf("an internal tool, or a key with no words, is in %s", told)
		}
	}
	if groups := fmt.Sprint(Groups(cat)); !strings.Contains(groups, "reception") {
		t.Errorf("the groups are %s", groups)
	}
}

func TestWords(t *testing.T) {
	got := fmt.Sprint([]string{Label("late-change"), Label("dueDate"), Label("_id"), Span("en", 49*time.Hour+30*time.Second), Span("en", 0)})
	if want := "[Late change Due Date _id 2\u00a0days 1\u00a0h 30\u00a0s 0\u00a0s]"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}
