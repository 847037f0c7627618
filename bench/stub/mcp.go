package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
)

const (
	statelessRevision = "2026-07-28"
	sessionRevision   = "2025-11-25" // the newest one that has initialize

	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
)

var revisions = []string{statelessRevision, sessionRevision, "2025-06-18", "2025-03-26"}

type object = map[string]any

type rpcRequest struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		ProtocolVersion string `json:"protocolVersion"`
		Name            string `json:"name"`
		Arguments       struct {
			ID   string `json:"id"`
			Text string `json:"text"` // comes back as the description, for large calls
		} `json:"arguments"`
	} `json:"params"`
}

type rpcResponse struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type toolResult struct {
	ResultType string        `json:"resultType,omitempty"`
	Content    []textContent `json:"content"`
}

var (
	serverInfo   = object{"name": "stub", "version": "1"}
	capabilities = object{"tools": object{}}
	inputSchema  = object{
		"type":       "object",
		"properties": object{"id": object{"type": "string"}},
		"required":   []string{"id"},
	}
	tools = []object{
		{"name": "get_item", "description": "Read an item.", "inputSchema": inputSchema},
		{"name": "touch_item", "description": "Touch an item.", "inputSchema": inputSchema},
	}
)

// serveMCP answers one streamable HTTP POST with a JSON reply. It hands out
// session IDs but keeps no state, so it accepts any session ID, or none.
func (s *stub) serveMCP(w http.ResponseWriter, r *http.Request) {
	var req rpcRequest
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		s.count("malformed")
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.count(req.Method)
	if req.ID == nil { // a notification
		w.WriteHeader(http.StatusAccepted)
		return
	}

	stateless := r.Header.Get("Mcp-Protocol-Version") == statelessRevision
	if s.sessionsOnly && (stateless || req.Method == "server/discover") {
		http.Error(w, "unsupported protocol version", http.StatusBadRequest)
		return
	}
	resp := rpcResponse{JSONRPC: "2.0", ID: req.ID}
	switch req.Method {
	case "tools/call":
		resp.Result, resp.Error = callTool(req.Params.Name, req.Params.Arguments.ID, req.Params.Arguments.Text, stateless)
	case "tools/list":
		resp.Result = listing(object{"tools": tools}, stateless)
	case "ping":
		resp.Result = object{}
	case "initialize":
		revision := req.Params.ProtocolVersion
		if revision == statelessRevision || !slices.Contains(revisions, revision) {
			revision = sessionRevision
		}
		w.Header().Set("Mcp-Session-Id", rand.Text())
		resp.Result = object{"protocolVersion": revision, "capabilities": capabilities, "serverInfo": serverInfo}
	case "server/discover":
		resp.Result = listing(object{
			"supportedVersions": revisions,
			"capabilities":      capabilities,
			"_meta":             object{"io.modelcontextprotocol/serverInfo": serverInfo},
		}, true)
	default:
		resp.Error = &rpcError{codeMethodNotFound, "method not found"}
	}
	writeJSON(w, resp)
}

// listing adds the fields that the stateless revision requires of a cacheable
// result. The list never changes, so a gateway may keep it for an hour.
func listing(result object, stateless bool) object {
	if stateless {
		result["resultType"] = "complete"
		result["ttlMs"] = 3_600_000
		result["cacheScope"] = "public"
	}
	return result
}

func callTool(name, id, description string, stateless bool) (any, *rpcError) {
	var value any
	switch {
	case id == "":
		return nil, &rpcError{codeInvalidParams, "missing argument: id"}
	case name == "get_item":
		item := getItem(id)
		item.Description = cmp.Or(description, item.Description)
		value = item
	case name == "touch_item":
		value = touchItem(id)
	default:
		return nil, &rpcError{codeInvalidParams, "unknown tool"}
	}
	text, _ := json.Marshal(value) // plain structs: cannot fail
	result := toolResult{Content: []textContent{{Type: "text", Text: string(text)}}}
	if stateless {
		result.ResultType = "complete"
	}
	return result, nil
}
