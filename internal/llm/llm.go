// Package llm chats with a model through OpenAI's chat completions. Only the demo and trials use it: the gateway itself
// asks no model anything.
package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxTurns is how many completions to allow a model for one thing that the visitor says.
	MaxTurns = 12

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

// A Chat is one conversation with a model.
type Chat struct {
	*Model
	messages []any
}

// A Call is a tool call that the model asks for.
type Call struct {
	ID       string `json:"id"`
	Function struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"` // a string of JSON or, from some servers, an object
	} `json:"function"`
}

// Hear adds what the visitor says.
func (c *Chat) Hear(words string) {
	if c.messages == nil {
		c.messages = []any{map[string]string{"role": "system", "content": c.Prompt}}
	}
	c.messages = append(c.messages, map[string]string{"role": "user", "content": words})
}

// Answer adds the result of a call.
func (c *Chat) Answer(call Call, result []byte) {
	c.messages = append(c.messages, map[string]string{"role": "tool", "tool_call_id": call.ID, "content": string(result)})
}

// Complete asks for the model's next message, adds it to the chat, and returns its words and its tool calls.
func (c *Chat) Complete(ctx context.Context, tools []any) (string, []Call, error) {
	body, err := c.post(ctx, struct {
		Model    string `json:"model,omitempty"`
		Messages []any  `json:"messages"`
		Tools    []any  `json:"tools,omitempty"`
	}{c.Name, c.messages, tools})
	if err != nil {
		return "", nil, fmt.Errorf("asking the model: %w", err)
	}
	var completion struct {
		Choices []struct {
			Message jsontext.Value `json:"message"`
		} `json:"choices"`
	}
	var message struct {
		Content any    `json:"content"`
		Calls   []Call `json:"tool_calls"`
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 ||
		json.Unmarshal(completion.Choices[0].Message, &message) != nil {
		return "", nil, errors.New("the model's reply is not a chat completion: check the address, which often ends in /v1")
	}
	c.messages = append(c.messages, completion.Choices[0].Message)
	words, _ := message.Content.(string) // null beside tool calls
	return words, message.Calls, nil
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
