package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/testkit"
)

// scriptedModel takes "TOOL ARGUMENTS" for a wish to call that tool, and repeats its result. Otherwise it recites the chat.
func scriptedModel(w http.ResponseWriter, r *http.Request) {
	var chat struct {
		Messages []struct{ Role, Content string }
		Tools    []any
	}
	if err := json.NewDecoder(r.Body).Decode(&chat); err != nil || len(chat.Tools) < 2 || r.URL.Path != "/v1/chat/completions" {
		http.Error(w, "not a chat with the shop's tools", http.StatusBadRequest)
		return
	}
	last, answer := chat.Messages[len(chat.Messages)-1], map[string]any{"role": "assistant"}
	if tool, arguments, ok := strings.Cut(last.Content, " "); ok && last.Role == "user" {
		answer["tool_calls"] = []any{map[string]any{"id": "c", "type": "function", "function": map[string]string{"name": tool, "arguments": arguments}}}
	} else if last.Role == "tool" {
		answer["content"] = last.Content
	} else {
		answer["content"] = fmt.Sprint(chat.Messages)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": answer}}})
}

func TestTheExampleChatbotsWork(t *testing.T) {
	t.Parallel()
	for language, install := range map[string]func(*testing.T) *exec.Cmd{
		"node":   func(t *testing.T) *exec.Cmd { return withNodeClient(t, "../examples/node-chatbot", "site.js") },
		"python": func(t *testing.T) *exec.Cmd { return withPythonClient(t, "../examples/python-chatbot/website.py") },
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			program, model := install(t), httptest.NewServer(http.HandlerFunc(scriptedModel))
			t.Cleanup(model.Close)
			s := newServer(t, textOf(t, "../examples/bookshop/aval.yaml")).serve()
			site := launch(t, program, []string{
				"PORT=0", "AVAL_URL=" + s.url, "AVAL_APP_KEY=" + s.appKey, "MODEL_URL=" + model.URL + "/v1", "MODEL=scripted", "MODEL_KEY=none",
				"AVAL_RUNNER_KEY=" + s.aval("keys", "create", "--role", "runner", "--backend", "shop"),
			}).prints(`(http://127\.0\.0\.1:\d+)\n`)
			jar, _ := cookiejar.New(nil)
			visit := func(method, path, body string) string {
				req, _ := http.NewRequestWithContext(t.Context(), method, site+path, strings.NewReader(body))
				resp, err := (&http.Client{Jar: jar}).Do(req)
				testkit.Check(t, err)
				defer resp.Body.Close()
				text, _ := io.ReadAll(resp.Body)
				return string(text)
			}
			chat := func(text string) string { return visit(http.MethodPost, "/chat", text) }

			wantPrinted(t, chat("hello"), "Reload")
			page := visit(http.MethodGet, "/", "")
			wantPrinted(t, page+visit(http.MethodGet, "/chat.js", ""), s.url+"/widget.js", `fetch("/chat"`)
			userToken := regexp.MustCompile(`<aval-card token="(.+?)"`).FindStringSubmatch(page)[1]
			eventually(t, "the runner", func() bool { return strings.Contains(chat("list_orders {}"), `"state":"placed"`) })
			wantPrinted(t, chat(`cancel_order {"id": "A3"}`), `"status":"blocked"`)
			var proposed struct{ ID, Status string }
			testkit.Check(t, json.Unmarshal([]byte(chat(`cancel_order {"id": "A1"}`)), &proposed))
			if orders := chat("list_orders {}"); proposed.Status != "awaiting_confirmation" || strings.Contains(orders, "cancelled") {
				t.Fatalf("before any consent it is %s, and the orders are %s", proposed.Status, orders)
			}
			wantStatus(t, s.answer(userToken, "confirm", proposed.ID), "succeeded")
			wantPrinted(t, chat("list_orders {}"), `"state":"cancelled"`)
			eventually(t, "the model to hear of it", func() bool { return strings.Contains(chat("news?"), proposed.ID+" is now succeeded") })
			if strings.Contains(chat("news?"), userToken) {
				t.Error("the model was given the user token")
			}
		})
	}
}

func TestTheIntegrationGuideIsTheExamples(t *testing.T) {
	t.Parallel()
	guide := func(language string) string { return blocks(t, "../docs/integrate.md", language)[0] }
	wantPrinted(t, textOf(t, "clients/ai-sdk.js"), blocks(t, "../docs/clients.md", "js")[0])
	card := guide("html")
	wantPrinted(t, textOf(t, "../examples/bookshop/index.html"), card)
	for language, path := range map[string]string{"js": "node-chatbot/aval.js", "python": "python-chatbot/gateway.py", "yaml": "bookshop/aval.yaml"} {
		source := textOf(t, "../examples/"+path)
		if guide(language) != source {
			t.Errorf("the guide differs from %s", path)
		}
		if lines := len(regexp.MustCompile(`(?m)^.+$`).FindAllString(source+card, -1)); language != "yaml" && lines >= 30 {
			t.Errorf("%s and the card take %d lines", path, lines)
		}
	}
}
