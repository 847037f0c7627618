package catalog

import (
	"encoding/json"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
)

// The names of the built-in tools through which a model reaches staff.
const (
	AskForPerson = "aval_ask_for_person"
	AnswerStaff  = "aval_answer_staff"
)

// StaffTool returns the one of StaffTools with this name, or nil.
func (c *Catalog) StaffTool(name string) *Tool {
	for _, t := range c.StaffTools {
		if t.Name == name {
			return t
		}
	}
	return nil
}

func (l *loader) staffTools() []*Tool {
	purpose := "Pass the user's request to a member of staff. Use it when the user asks for a person, or when no other " +
		"tool can help. It carries nothing out."
	ask := map[string]any{"request": textArgument("What the user needs, in a few sentences, so that they do not have to " +
		"repeat it. Never the whole conversation.")}
	if len(l.Forbidden) > 0 {
		var names []any
		var topics []string
		for _, f := range l.Forbidden {
			names = append(names, f.Name)
			topics = append(topics, f.Name+" ("+strings.TrimSuffix(f.What.In(l.Locales[0]), ".")+")")
		}
		purpose += " You must never do the following, and must pass such a request on with its topic: " +
			strings.Join(topics, "; ") + "."
		ask["topic"] = map[string]any{"type": "string", "enum": names, "description": "Leave it out if none fits."}
	}
	return []*Tool{
		staffTool(AskForPerson, purpose, ask, "request"),
		staffTool(AnswerStaff, "Pass the user's answer to staff who asked a question about an action, or who have a case "+
			"open. An answer confirms nothing.", map[string]any{
			"action": map[string]any{"type": "string", "description": "The id of that action."},
			"answer": textArgument("What the user answered. Add nothing of your own."),
		}, "action", "answer"),
	}
}

func textArgument(description string) map[string]any {
	return map[string]any{"type": "string", "maxLength": json.Number("4000"), "description": description}
}

func staffTool(name, purpose string, arguments map[string]any, required ...any) *Tool {
	t := &Tool{
		Name: name, Purpose: Text{localized[string]{values: []string{purpose}}}, Effect: action.Prepare,
		Risk: "low", Data: "personal", Owner: "aval", Public: true, ArgumentData: map[string]string{},
		Input: map[string]any{"type": "object", "properties": arguments, "required": required},
	}
	for argument := range arguments {
		t.ArgumentData[argument] = t.Data
	}
	t.Schema = compileSchema(nil, t.Input)
	return t
}
