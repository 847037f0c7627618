package mcpserver

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
)

// MetaAction is the key of a result's _meta under which a program finds the action's id, status, url and next step.
// A plain success, whose result says it all, has none.
const MetaAction = "aval/action"

// result writes the agent's view of an action as a tool's result.
func (c *Client) result(v *gate.View) []byte {
	out := append(make([]byte, 0, 256+len(v.Content)+3*len(v.Result)), `{"content":[`...)
	hasResult := v.Result != nil || v.Content != nil
	switch {
	case v.Content != nil:
		out = append(out, v.Content[1:len(v.Content)-1]...)
	case v.Result.Kind() == '"':
		out = append(append(append(out, `{"type":"text","text":`...), v.Result...), '}')
	case hasResult:
		out, _ = jsontext.AppendQuote(append(out, `{"type":"text","text":`...), v.Result) // exact wrote it, as UTF-8
		out = append(out, '}')
	}
	var fields object
	if plain := v.Status == action.Succeeded && hasResult && len(v.Warnings) == 0 && !v.Replayed; !plain {
		if hasResult {
			out = append(out, ',')
		}
		out = exact.Append(out, text(c.tell(v)))
		fields = object{"isError": isError(v), "_meta": object{MetaAction: facts(v)}}
	}
	out = append(out, ']')
	// Some clients show the model nothing but the structured content, so there is none beside words of Aval's.
	if fields == nil && v.Result.Kind() == '{' && !v.Unstructured {
		out = append(append(out, `,"structuredContent":`...), v.Result...)
	}
	return c.finish(out, fields)
}

func text(words string) object { return object{"type": "text", "text": words} }

// isError holds for all that is neither done nor on its way. An unknown outcome must not read as a success.
func isError(v *gate.View) bool {
	asAsked := v.Status == action.Succeeded || v.Status == action.Drafted || v.Code == action.AskedForPerson
	return !asAsked && v.Status.Settled()
}

// tell adds, to the gate's message, how to go on over MCP. Of a refusal it tells no id, so that two read alike.
func (c *Client) tell(v *gate.View) string {
	lines := []string{v.Message}
	say := func(key string, pairs ...any) { lines = append(lines, i18n.Say(c.locale(), key, pairs...)) }
	switch {
	case v.Status != action.AwaitingConfirmation && v.Status != action.NeedsInfo:
	case c.local == nil:
		say("mcp.link", "URL", v.URL)
	case v.Status == action.AwaitingConfirmation && c.takesForms():
		say("desktop.asked_in_client")
	default:
		say("desktop.asked_on_page")
	}
	switch {
	case v.Status.Open():
		say("mcp.follow", "Action", v.ID)
	case v.ReplacedBy != "":
		say("mcp.follow", "Action", v.ReplacedBy)
	case v.Replayed && v.Status == action.Succeeded:
		say("mcp.repeat", "Action", v.ID)
	}
	status := string(v.Status)
	if v.Status.Waiting() || v.Status == action.Running {
		status = "pending (" + status + ")"
	}
	return strings.Join(append(lines, "status: "+status), "\n")
}

func facts(v *gate.View) object {
	known := object{"id": v.ID, "status": string(v.Status)}
	for key, value := range map[string]string{"url": v.URL, "next": string(v.Next), "replaced_by": v.ReplacedBy} {
		if value != "" {
			known[key] = value
		}
	}
	if v.Replayed {
		known["replayed"] = true
	}
	return known
}
