package mcpcall

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// judge says what the response to a call proves.
func judge(call backend.Call, response mcpwire.Message, secrets backend.Secrets) backend.Outcome {
	if response.Error != nil {
		return judgeError(call, response.Error, secrets)
	}
	result := secrets.Remove(response.Result)
	if kind := mcpwire.At[any](result, "resultType"); kind != nil && kind != "complete" {
		return call.Unsure(action.InputRequired)
	}
	content, hasContent := mcpwire.At[any](result, "content").([]any)
	structured := mcpwire.At[any](result, "structuredContent")
	isError, isBool := response.Result["isError"].(bool)
	if !hasContent && structured == nil && !isError || !isBool && response.Result["isError"] != nil || !areBlocks(content) {
		return call.Unsure(action.ReplyUnreadable)
	}

	reply := backend.Reply{Status: http.StatusOK, Result: structured}
	if isError {
		reply.Status, reply.FromTool = catalog.MCPErrorStatus, true
	}
	removeEscaped(content, secrets)
	if structured == nil {
		reply.Result = valueOf(textOf(content))
	}
	outcome := backend.Judge(call, reply)
	if outcome.Kind == backend.Succeeded && len(content) > 0 {
		outcome.Content, outcome.Unstructured = content, structured == nil
	}
	return outcome
}

func judgeError(call backend.Call, e *mcpwire.Error, secrets backend.Secrets) backend.Outcome {
	switch e.Code {
	// These come before any tool runs. Invalid params is not among them: servers also say that of a tool's output.
	case mcpwire.ParseError, mcpwire.InvalidRequest, mcpwire.MethodNotFound:
		return failed(action.BackendRefused)
	case mcpwire.MissingCapability:
		// Roots come last, since the Go SDK names them beside whatever it needs.
		for _, code := range []action.Code{action.NeedsSampling, action.NeedsElicitation, action.NeedsRoots} {
			if mcpwire.At[any](e.Data, "requiredCapabilities", action.Capabilities[code]) != nil {
				return call.Unsure(code)
			}
		}
	}
	return backend.Judge(call, backend.Reply{Status: catalog.MCPErrorStatus, Result: secrets.Remove(e.Message), FromTool: true})
}

func areBlocks(content []any) bool {
	for _, block := range content {
		if mcpwire.At[string](block, "type") == "" {
			return false
		}
	}
	return true
}

func textOf(content []any) string {
	var texts []string
	for _, block := range content {
		if mcpwire.At[string](block, "type") == "text" {
			texts = append(texts, mcpwire.At[string](block, "text"))
		}
	}
	return strings.Join(texts, "\n")
}

// valueOf returns the value that a text spells in JSON, or else the text.
func valueOf(text string) any {
	if v, err := exact.Parse([]byte(text)); err == nil {
		return v
	}
	return text
}

// removeEscaped takes out the secrets that a text of JSON hides behind escapes, such as \/ for a slash.
func removeEscaped(content []any, secrets backend.Secrets) {
	for _, block := range content {
		text := mcpwire.At[string](block, "text")
		if !strings.Contains(text, `\/`) && !strings.Contains(text, `\u`) {
			continue
		}
		v := valueOf(text)
		if before, after := exact.Marshal(v), exact.Marshal(secrets.Remove(v)); !bytes.Equal(before, after) {
			block.(object)["text"] = string(after)
		}
	}
}
