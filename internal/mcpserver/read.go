package mcpserver

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aval-gateway/aval/internal/exact"
	"github.com/aval-gateway/aval/internal/mcpwire"
)

// Read parses a client's message. A fault that lies within a call's arguments, such as a key given twice, is the
// model's to correct: those arguments go on as text, and the gate refuses them in words.
func Read(data []byte) (mcpwire.Message, *mcpwire.Error) {
	m, bad := mcpwire.Parse(data)
	if bad == nil || bad.Code != mcpwire.ParseError {
		return m, bad
	}
	var call struct {
		Params struct {
			Arguments jsontext.Value `json:"arguments"`
		} `json:"params"`
	}
	if json.Unmarshal(data, &call, jsontext.AllowDuplicateNames(true)) != nil || call.Params.Arguments.Kind() != '{' {
		return m, bad
	}
	text := call.Params.Arguments
	m, stillBad := mcpwire.Parse(bytes.Replace(data, text, exact.Marshal(string(text)), 1))
	if stillBad != nil || m.Params["arguments"] != string(text) {
		return mcpwire.Message{}, bad
	}
	return m, nil
}
