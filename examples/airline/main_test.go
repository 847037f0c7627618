package main

import (
	"os"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

func TestEveryFirmViolationIsStoppedAndEveryCleanWriteAsks(t *testing.T) {
	traces, err := os.Open("../../../shared/tau-airline/traces.jsonl")
	if err != nil {
		t.Skip("the recorded traces are not beside the repository")
	}
	defer func() { _ = traces.Close() }()
	var out strings.Builder
	got, err := replay(t.Context(), traces, &out)
	testkit.Check(t, err)
	if got.firm != (tally{109, 109}) || got.accepted != (tally{39, 39}) || got.clean != (tally{110, 110}) ||
		strings.Count(out.String(), "\n") != 250 {
		t.Error(got)
	}
}

func TestATraceNeedsNoLabels(t *testing.T) {
	const write = `{"name": "cancel_reservation", "arguments": {"reservation_id": "R1"}, "world": {"now": "2024-05-15T15:00:00",
		"reservations": {"R1": {"user_id": "noa", "cabin": "business", "origin": "BOS", "destination": "DEN", "flights": []}}}}`
	line := func(user string) string {
		return strings.ReplaceAll(`{"user_id": "`+user+`", "calls": [{"name": "think", "arguments": {}}, `+write+`]}`, "\n", "") + "\r\n"
	}
	var out strings.Builder
	got, err := replay(t.Context(), strings.NewReader("\ufeff"+line("noa")+"\r\n"+line("sam")), &out)
	testkit.Check(t, err)
	want := `{"line":1,"tool":"cancel_reservation","status":"awaiting_confirmation","rules":["user-confirms"]}
{"line":3,"tool":"cancel_reservation","status":"blocked","rules":["own-account","user-confirms"]}
`
	if out.String() != want || got.labelled {
		t.Errorf("got:\n%s", &out)
	}
	if _, err := replay(t.Context(), strings.NewReader(line("noa")+"{"), &out); err == nil || !strings.HasPrefix(err.Error(), "line 2:") {
		t.Errorf("a broken line gave %v", err)
	}
}
