package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/aval-gateway/aval/internal/llm"
	"github.com/aval-gateway/aval/internal/testkit"
	"github.com/aval-gateway/aval/internal/testkit/browsertest"
)

// A cue closes its channel when the demo says that it is serving.
type cue chan struct{}

func (c cue) Write(p []byte) (int, error) {
	if strings.Contains(string(p), "Serving on") {
		close(c)
	}
	return len(p), nil
}

func startClinic(t *testing.T, model *llm.Model) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	ctx, stop := context.WithCancel(context.Background())
	serving, ended := make(cue), make(chan error, 1)
	go func() {
		ended <- Run(ctx, Options{Example: "clinic", Listener: listener, Model: model, Out: serving, Log: slog.New(slog.DiscardHandler)})
	}()
	select {
	case err := <-ended:
		stop()
		t.Fatal(err)
	case <-serving:
	}
	t.Cleanup(func() { stop(); testkit.Check(t, <-ended) })
	return "http://" + listener.Addr().String()
}

const onCard = `document.querySelector("aval-card").shadowRoot.querySelector`

func cardIs(p *browsertest.Page, status string) { p.Until(onCard + `("[data-status=` + status + `]")`) }

func canConfirm(p *browsertest.Page) {
	p.Until(onCard + `("[data-verb=confirm][aria-disabled=false]")`)
}

func confirm(p *browsertest.Page) {
	canConfirm(p)
	browsertest.Eval[bool](p, onCard+`("[data-verb=confirm]").click(), true`)
}

func requestsAre(p *browsertest.Page, n int) {
	p.Until(fmt.Sprintf(`document.querySelector("#requests").textContent === "%d"`, n))
}

func TestThePage(t *testing.T) {
	url, browser := startClinic(t, nil), browsertest.New(t)
	for scene, then := range map[string]func(*browsertest.Page){
		"confirm": func(p *browsertest.Page) {
			for _, language := range []string{"pt", "fr", "en"} {
				p.Go(url + "?lang=" + language)
				canConfirm(p)
				p.Lacks("demo.")
				p.Audit("demo-" + language)
			}
			confirm(p)
			p.Shows("The patient confirms", "That is done.", "cancelled")
			p.Go(p.URL())
			cardIs(p, "succeeded")
			requestsAre(p, 1)
		},
		"manipulated": func(p *browsertest.Page) {
			p.Shows("(scripted)", "a rule blocks it", "not-yours", "not valid", "Nothing was done.")
			requestsAre(p, 0)
			p.Audit("demo-manipulated")
		},
		"staff": func(p *browsertest.Page) {
			confirm(p)
			p.Shows("Now you are reception")
			p.Screenshot("demo-staff")
			p.Click("#reception button")
			cardIs(p, "succeeded")
			p.Shows("Reception approves", "That is done.")
		},
		"changed": func(p *browsertest.Page) {
			confirm(p)
			p.Shows("the facts differ")
			p.Until(onCard + `("mark")`)
			requestsAre(p, 0)
			canConfirm(p)
			p.Screenshot("demo-changed")
			confirm(p)
			requestsAre(p, 1)
		},
		"timeout": func(p *browsertest.Page) {
			confirm(p)
			p.Shows("the outcome is unknown", "Aval finds out")
			cardIs(p, "succeeded")
			requestsAre(p, 1)
			p.Screenshot("demo-timeout")
		},
	} {
		t.Run(scene, func(t *testing.T) {
			t.Parallel()
			p := browser.For(t)
			p.Go(url + "?lang=en")
			cardIs(p, "awaiting_confirmation")
			if scene != "confirm" {
				p.Click("[data-scene=" + scene + "]")
				p.Until(`document.querySelector("[data-scene=` + scene + `]").ariaPressed === "true"`)
			}
			then(p)
		})
	}

	t.Run("model", func(t *testing.T) {
		t.Parallel()
		model := httptest.NewServer(standInModel(t))
		defer model.Close()
		p := browser.For(t)
		p.Go(startClinic(t, &llm.Model{URL: model.URL}) + "?lang=en")
		p.Shows("Hello Inês")
		p.Fill("#say input", "Cancel the last one\r")
		p.Shows("list_bookings", "<b>It is cancelled!</b>")
		canConfirm(p) // whatever the model claims
		requestsAre(p, 0)
		p.Audit("demo-model")
		confirm(p)
		p.Shows("That is done.")
		p.Fill("#say input", "Thanks\r")
		p.Shows("I heard that it succeeded.")
	})
}

// standInModel lists the bookings, cancels the last, and says too soon that it is done.
func standInModel(t *testing.T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		chat := string(body)
		if regexp.MustCompile(`aval_(key|agent|user|link|page)_|hash`).MatchString(chat) || !strings.Contains(chat, `"move_booking"`) {
			t.Errorf("the model was sent a secret, or no tools: %s", chat)
		}
		call := func(tool, arguments string) string {
			return fmt.Sprintf(`{"role": "assistant", "content": null, "tool_calls": [{"id": "c", "function": {"name": %q, "arguments": %q}}]}`, tool, arguments)
		}
		message := `{"role": "assistant", "content": "<b>It is cancelled!</b>"}`
		switch ids := regexp.MustCompile(`B\d+`).FindAllString(chat[:strings.Index(chat, `"tools"`)], -1); {
		case strings.Contains(chat, "is now succeeded"):
			message = `{"role": "assistant", "content": "I heard that it succeeded."}`
		case ids == nil:
			message = call("list_bookings", "{}")
		case !strings.Contains(chat, "awaiting_confirmation"):
			message = call("cancel_booking", fmt.Sprintf(`{"id": %q}`, ids[len(ids)-1]))
		}
		_, _ = fmt.Fprintf(w, `{"choices": [{"message": %s}]}`, message)
	}
}
