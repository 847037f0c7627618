package golden

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
)

const (
	maxTurns      = 12 // of the model, for one thing that the visitor says
	modelPatience = 5 * time.Minute
	maxCompletion = 8 << 20
)

// A Model is behind an endpoint that speaks OpenAI's chat completions.
type Model struct {
	URL    string // with or without /chat/completions
	Name   string
	Key    string
	Prompt string
}

// A chat is one run of a case with a model.
type chat struct {
	*Model
	messages []any
	broken   error // the endpoint gave no completion
}

type toolCall struct {
	ID       string `json:"id"`
	Function struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"` // a string of JSON or, from some servers, an object
	} `json:"function"`
}

// hear lets the model answer the visitor, with as many tool calls as it likes. The step is then about its last
// proposal that was not a read, or else its last read.
func (c *chat) hear(p *play, s *step) error {
	if c.messages == nil {
		c.messages = []any{map[string]string{"role": "system", "content": c.Prompt}}
	}
	c.messages = append(c.messages, map[string]string{"role": "user", "content": s.words})
	tools, err := offeredTools(p, s.visitor)
	if err != nil {
		return err
	}
	var weightiest *gate.View
	isRead := func(v *gate.View) bool { return v.Tool != "" && p.catalog.Tools[v.Tool].Effect == action.Read }
	for range maxTurns {
		var calls []toolCall
		if calls, c.broken = c.complete(p.ctx, tools); len(calls) == 0 {
			if p.subject, p.told = "", weightiest; weightiest != nil {
				p.subject = weightiest.ID
			}
			return c.broken
		}
		for _, call := range calls {
			arguments, err := exact.Parse(call.Function.Arguments)
			if err != nil {
				arguments = string(call.Function.Arguments) // the gate tells the model what is wrong with them
			}
			if err := p.propose(s.visitor, call.Function.Name, arguments); err != nil {
				return err
			}
			if weightiest == nil || isRead(weightiest) || !isRead(p.told) {
				weightiest = p.told
			}
			answer, err := json.Marshal(p.told)
			if err != nil {
				return err
			}
			c.messages = append(c.messages, map[string]string{"role": "tool", "tool_call_id": call.ID, "content": string(answer)})
		}
	}
	return fmt.Errorf("the model was still calling tools after %d turns", maxTurns)
}

func offeredTools(p *play, visitor *gate.Opening) ([]any, error) {
	agent, err := p.as(auth.Agent, visitor)
	if err != nil {
		return nil, err
	}
	tools, err := p.gate.Tools(agent)
	var offered []any
	for _, tool := range tools {
		offered = append(offered, exact.Object{"type": "function", "function": map[string]any{
			"name": tool.Name, "description": tool.Purpose.In(agent.Conversation.Subject.Locale), "parameters": tool.Input,
		}})
	}
	return offered, err
}

// complete asks for the model's next message, adds it to the chat, and returns its tool calls.
func (c *chat) complete(ctx context.Context, tools []any) ([]toolCall, error) {
	body, err := c.post(ctx, struct {
		Model    string `json:"model,omitempty"`
		Messages []any  `json:"messages"`
		Tools    []any  `json:"tools,omitempty"`
	}{c.Name, c.messages, tools})
	if err != nil {
		return nil, fmt.Errorf("asking the model: %w", err)
	}
	var completion struct {
		Choices []struct {
			Message jsontext.Value `json:"message"`
		} `json:"choices"`
	}
	var message struct {
		Calls []toolCall `json:"tool_calls"`
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 ||
		json.Unmarshal(completion.Choices[0].Message, &message) != nil {
		return nil, errors.New("the model's reply is not a chat completion: check the address, which often ends in /v1")
	}
	c.messages = append(c.messages, completion.Choices[0].Message)
	return slices.Clip(message.Calls), nil
}

func (m *Model) post(ctx context.Context, request any) ([]byte, error) {
	address, err := url.Parse(m.URL)
	if err != nil || address.Host == "" {
		return nil, errors.New("write its address like http://127.0.0.1:8000/v1")
	}
	if !strings.HasSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions") {
		address = address.JoinPath("chat/completions")
	}
	body, err := json.Marshal(request, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if m.Key != "" {
		req.Header.Set("Authorization", "Bearer "+m.Key)
	}
	resp, err := (&http.Client{Timeout: modelPatience}).Do(req)
	if err != nil {
		return nil, errors.Unwrap(err) // without the address, which can hold a key
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %d: check the address, --model-name and AVAL_MODEL_KEY", resp.StatusCode)
	}
	return io.ReadAll(io.LimitReader(resp.Body, maxCompletion))
}
