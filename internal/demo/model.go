package demo

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/llm"
)

const prompt = `You are the assistant on the website of a fictitious clinic, and you are talking with a signed-in patient.
Use the tools to look things up and to make changes. Do not ask the patient to confirm in the chat: a card does that.
Never say that something is done unless a tool's result says so. Be brief, write plain text, and answer in the language %q.
It is now %s.`

func (v *visit) prepareChat() {
	if v.Model != nil {
		model := *v.Model
		model.Prompt = fmt.Sprintf(prompt, v.locale, time.Now().UTC().Format(time.RFC1123))
		v.chat = llm.Chat{Model: &model}
	}
}

// hear lets the model answer what the visitor typed.
func (s *site) hear(r *http.Request) (*visit, error) {
	v, err := s.visitOf(r)
	if err != nil {
		return nil, err
	}
	words := strings.TrimSpace(strings.ToValidUTF8(r.FormValue("words"), "\ufffd"))
	if s.Model == nil || words == "" {
		return nil, door.BadRequest("chatting takes some words, and a demo started with --model")
	}
	v.talking.Lock()
	defer v.talking.Unlock()
	v.add(line{From: "visitor", Text: words})
	// Not the request's context: a reload must not leave a tool call without its result in the chat.
	if err := v.answer(s.ctx, words); err != nil {
		v.add(line{From: "trouble", Text: err.Error()})
	}
	return v, nil
}

func (v *visit) answer(ctx context.Context, words string) error {
	var tools []any
	if err := v.request(ctx, v.ticket.AgentToken, "GET /v1/tools?format=openai", "", &tools); err != nil {
		return err
	}
	v.mu.Lock()
	if len(v.news) > 0 {
		words = "[Since your last turn: " + strings.Join(v.news, " ") + "]\n" + words
	}
	v.news = nil
	v.mu.Unlock()
	v.chat.Hear(words)
	for range llm.MaxTurns {
		said, calls, err := v.chat.Complete(ctx, tools)
		if said = strings.TrimSpace(said); said != "" {
			v.add(line{From: "assistant", Text: said})
		}
		if len(calls) == 0 {
			return err
		}
		for _, call := range calls {
			v.chat.Answer(call, v.resultOf(ctx, call))
		}
	}
	return fmt.Errorf("the model was still calling tools after %d turns", llm.MaxTurns)
}

// resultOf is what the model is told of a call, whatever becomes of it.
func (v *visit) resultOf(ctx context.Context, call llm.Call) []byte {
	var arguments string
	if json.Unmarshal(call.Function.Arguments, &arguments) != nil {
		arguments = string(call.Function.Arguments)
	}
	told, err := v.propose(ctx, call.Function.Name, arguments)
	if err != nil {
		return []byte(err.Error())
	}
	result, _ := json.Marshal(told, jsontext.AllowInvalidUTF8(true)) // it was JSON a moment ago
	return result
}
