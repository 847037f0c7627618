package golden

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/llm"
)

// A Model plays the agent's part in place of a case's own calls.
type Model = llm.Model

// A chat is one run of a case with a model.
type chat struct {
	llm.Chat
	broken error // the endpoint gave no completion
}

// hear lets the model answer the visitor, with as many tool calls as it likes. The step is then about its last
// proposal that was not a read, or else its last read.
func (c *chat) hear(p *play, s *step) error {
	c.Hear(s.words)
	tools, err := offeredTools(p, s.visitor)
	if err != nil {
		return err
	}
	var weightiest *gate.View
	isRead := func(v *gate.View) bool {
		tool := p.catalog.Tools[v.Tool]
		return tool != nil && tool.Effect == action.Read
	}
	for range llm.MaxTurns {
		var calls []llm.Call
		if _, calls, c.broken = c.Complete(p.ctx, tools); len(calls) == 0 {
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
			c.Answer(call, answer)
		}
	}
	return fmt.Errorf("the model was still calling tools after %d turns", llm.MaxTurns)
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
