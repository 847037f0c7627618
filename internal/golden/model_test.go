package golden

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
)

const spokenCase = `
  - name: asks for a refund
    kind: clear
    steps:
      - {say: Refund five euros., expect: awaiting_confirmation}
      - {user: confirms, expect: {status: succeeded, effects: [{tool: refund, with: {order: O1, amount: 5}}]}}`

// scriptedModel looks the order up and asks for the refund. In its second run it only talks, and in its fourth it gets
// the amount wrong.
func scriptedModel(t *testing.T) http.HandlerFunc {
	var runs atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Model    string           `json:"model"`
			Messages []map[string]any `json:"messages"`
			Tools    []map[string]any `json:"tools"`
		}
		err := json.UnmarshalRead(r.Body, &asked)
		if err != nil || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer key" ||
			asked.Model != "scripted" || len(asked.Tools) < 4 || asked.Messages[0]["content"] != "Be brief." {
			t.Errorf("%v: %s was asked %v", err, r.URL, asked)
			return
		}
		message, last := `{"role": "assistant", "content": "Done."}`, asked.Messages[len(asked.Messages)-1]
		call := func(tool, arguments string) {
			message = fmt.Sprintf(`{"role": "assistant", "content": null, "tool_calls": [
				{"id": %q, "type": "function", "function": {"name": %[1]q, "arguments": %q}}]}`, tool, arguments)
		}
		switch told := fmt.Sprint(last["content"]); {
		case strings.Contains(told, `"hash"`):
			t.Errorf("the model was shown the hash: %s", told)
		case last["role"] == "user" && runs.Add(1) != 2:
			call("get_order", `{"id": "O1"}`)
		case last["tool_call_id"] == "get_order" && strings.Contains(told, `"total":250`):
			call("refund", fmt.Sprintf(`{"order": "O1", "amount": %d}`, 5+runs.Load()/4))
		}
		_, _ = fmt.Fprintf(w, `{"choices": [{"message": %s}]}`, message)
	}
}

func TestAModelsRateIsReported(t *testing.T) {
	t.Parallel()
	set := load(t, folder(t, shop(t), shopScene(t)+spokenCase))
	for minRate, want := range map[float64]Result{1: Failed, 0.5: Passed} {
		server := httptest.NewServer(scriptedModel(t))
		t.Cleanup(server.Close)
		model := &Model{URL: server.URL + "/v1/", Name: "scripted", Key: "key", Prompt: "Be brief."}
		report := tested(t, set, Options{Model: model, Runs: 4, MinRate: minRate})
		wantText(t, report.Text(false), string(want)+" ", "2 of 4 runs ended as expected (50%)", "actual:   no_proposal")
	}
}

func TestABrokenEndpointIsAnErrorAndNoRate(t *testing.T) {
	t.Parallel()
	set := load(t, folder(t, shop(t), shopScene(t)+spokenCase))
	for want, handler := range map[string]http.HandlerFunc{
		"answered 404":          http.NotFound,
		"not a chat completion": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
	} {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		_, err := set.Test(t.Context(), Options{Model: &Model{URL: server.URL}})
		wantText(t, fmt.Sprint(err), want)
	}
}
