package gate

import (
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/i18n"
)

func TestEveryStatusHasWordsAndANextStep(t *testing.T) {
	for _, status := range action.Statuses {
		told, ok := tellings[situation{status, ""}]
		if !ok || told.next == "" && status != action.Succeeded && status != action.Drafted {
			t.Errorf("%s has no words, or no next step", status)
		}
	}
	for _, told := range tellings {
		for _, key := range []string{told.words, told.advice} {
			if words := i18n.Say("fr", key); key != "" && !strings.Contains(words, " ") {
				t.Errorf("%s has no message: %q", key, words)
			}
		}
	}
}
