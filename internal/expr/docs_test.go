package expr_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/aval-gateway/aval/internal/exact"
)

func TestManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	env := newEnv(t)
	rows := regexp.MustCompile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|$").FindAllStringSubmatch(string(page), -1)
	blocks := regexp.MustCompile("(?s)```cel\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(rows) == 0 || len(blocks) == 0 {
		t.Fatal("found no examples")
	}
	for _, row := range rows {
		v, err := compile(t, env, row[1]).Eval(newScope(t))
		if got := string(exact.Marshal(v)); got != row[2] || err != nil {
			t.Errorf("%s: got %s, %v; the manual says %s", row[1], got, err, row[2])
		}
	}
	for _, block := range blocks {
		compile(t, env, block[1])
	}
}
