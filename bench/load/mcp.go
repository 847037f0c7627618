package load

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

const (
	statelessRevision = "2026-07-28"

	clientInfo    = `{"name":"load","version":"1"}`
	statelessMeta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + statelessRevision + `",` +
		`"io.modelcontextprotocol/clientInfo":` + clientInfo + `,"io.modelcontextprotocol/clientCapabilities":{}}`
)

// An mcpCaller makes tools/call requests over streamable HTTP.
type mcpCaller struct {
	*conn
	cfg     *Config
	meta    string // appended to each call's params
	session string
	lastID  int
}

type rpcResponse struct {
	ID     int `json:"id"`
	Result *struct {
		ProtocolVersion string `json:"protocolVersion"`
		IsError         bool   `json:"isError"`
		Content         []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"result"`
	Error *struct{} `json:"error"`
}

func newMCPCaller(c *conn, cfg *Config) (caller, error) {
	m := &mcpCaller{conn: c, cfg: cfg}
	c.headers = append(c.headers, "Accept: application/json, text/event-stream")
	if cfg.Revision == statelessRevision {
		m.meta = statelessMeta
		c.headers = append(c.headers,
			"Mcp-Protocol-Version: "+statelessRevision, "Mcp-Method: tools/call", "Mcp-Name: "+cfg.Tool)
		return m, nil
	}
	if err := m.initialize(); err != nil {
		m.close()
		return nil, fmt.Errorf("initialize: %w", err)
	}
	return m, nil
}

func (m *mcpCaller) initialize() error {
	params := fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, m.cfg.Revision, clientInfo)
	resp, r, err := m.request("initialize", params)
	if err != nil {
		return err
	}
	m.headers = append(m.headers, "Mcp-Protocol-Version: "+cmp.Or(resp.Result.ProtocolVersion, m.cfg.Revision))
	if m.session = r.header.Get("Mcp-Session-Id"); m.session != "" {
		m.headers = append(m.headers, "Mcp-Session-Id: "+m.session)
	}
	_, err = m.do(http.MethodPost, m.target, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return err
}

func (m *mcpCaller) call(id string) error {
	params := fmt.Sprintf(`{"name":%q,"arguments":%s%s}`, m.cfg.Tool, expand(m.cfg.Args, id), m.meta)
	resp, r, err := m.request("tools/call", params)
	if err != nil {
		return err
	}
	want := expand(m.cfg.Expect, id)
	for _, c := range resp.Result.Content {
		if strings.Contains(c.Text, want) {
			return nil
		}
	}
	return fmt.Errorf("reply lacks %q: %.300s", want, r.body)
}

// request makes one JSON-RPC call. Anything but a successful result with the
// request's own ID is an error.
func (m *mcpCaller) request(method, params string) (rpcResponse, reply, error) {
	m.lastID++
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, m.lastID, method, params)
	r, err := m.do(http.MethodPost, m.target, body)
	if err != nil {
		return rpcResponse{}, r, err
	}
	for _, msg := range messages(r) {
		var resp rpcResponse
		if json.Unmarshal(msg, &resp) != nil || resp.ID != m.lastID {
			continue // a stream may carry other messages before the response
		}
		if resp.Error == nil && resp.Result != nil && !resp.Result.IsError {
			return resp, r, nil
		}
	}
	return rpcResponse{}, r, fmt.Errorf("no successful result for request %d: %.300s", m.lastID, r.body)
}

// messages returns the JSON-RPC messages in a JSON or event-stream reply.
func messages(r reply) [][]byte {
	if !strings.HasPrefix(r.header.Get("Content-Type"), "text/event-stream") {
		return [][]byte{r.body}
	}
	var msgs [][]byte
	var event []byte
	for line := range bytes.Lines(r.body) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			event = append(event, data...)
		} else if event != nil && len(bytes.TrimSpace(line)) == 0 {
			msgs, event = append(msgs, event), nil
		}
	}
	return msgs
}

func (m *mcpCaller) close() {
	if m.session != "" {
		// Best effort: a server is free to refuse to end a session.
		_, _ = m.do(http.MethodDelete, m.target, "")
	}
	m.conn.close()
}
