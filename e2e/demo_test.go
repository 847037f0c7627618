package e2e

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

func TestTheDemoPlaysItsStoryAndItsCommandsWork(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "curl")
	demo := start(t, nil, "demo", "--listen", "127.0.0.1:0")
	demo.prints("Serving on")
	if !strings.Contains(demo.output.String(), "changes received: 1\n") {
		t.Error("the double click did not have one effect")
	}
	out, err := exec.Command("sh", "-ec", demo.prints(`(?s)(AVAL=.*audit explain[^\n]*)`)).Output()
	testkit.Check(t, err)
	inOrder := regexp.MustCompile(`(?s)"succeeded".*"awaiting_confirmation".*"awaiting_approval".*"succeeded".*Demo reception`)
	if !inOrder.Match(out) {
		t.Errorf("the pasted commands printed:\n%s", out)
	}
}
