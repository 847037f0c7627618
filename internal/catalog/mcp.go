package catalog

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

// An MCPBackend is an MCP server: one at a URL, or one that Aval starts with a Command.
type MCPBackend struct {
	URL     string
	Headers map[string]string

	Command []string
	Env     map[string]string // the whole of the server's environment
	Dir     string

	MaxReply int64         // bytes
	Relist   time.Duration // the greatest age of the definitions that a call goes by
}

// MCPErrorStatus is the `status` that expressions see when an MCP tool answers with an error. Otherwise it is 200.
const MCPErrorStatus = http.StatusInternalServerError

const defaultRelist = 30 * time.Second

var (
	mcpCallKeys = []string{"tool", "arguments", "pin"}
	pinForm     = regexp.MustCompile(`^sha256:[0-9a-f]{32}$`)
)

// NewMCPBackend returns a backend with the default settings, for a server that no catalogue describes yet.
func NewMCPBackend(name string, server MCPBackend) *Backend {
	server.MaxReply, server.Relist = cmp.Or(server.MaxReply, defaultMaxReply), cmp.Or(server.Relist, defaultRelist)
	return &Backend{Name: name, Audience: name, Timeout: defaultTimeout, MCP: &server, kind: "mcp"}
}

func readMCPBackend(b *Backend, n *yamlfile.Node) {
	f := n.Fields("url", "headers", "command", "env", "dir", "timeout", "relist", "max_reply", "audience")
	server := MCPBackend{MaxReply: f.Get("max_reply").Size(maxMaxReply), Relist: f.Get("relist").Duration()}
	if command := f.Get("command"); command != nil {
		f.Refuse("cannot be used beside `command`", "url", "headers")
		server.Command, server.Env = readCommand(command), readEnvironment(f.Get("env"))
		server.Dir = f.Get("dir").Text()
	} else {
		f.Refuse("goes with `command`", "env", "dir")
		server.URL = readBaseURL(f.Need("url", "write the server's address, or the `command` that starts it"))
		server.Headers = readHeaders(f.Get("headers"))
		for name, value := range f.Get("headers").Pairs() {
			if strings.HasPrefix(strings.ToLower(name), "mcp-") {
				value.Key().Errorf("the header %s is for Aval to set", name).Hintf("remove it")
			}
		}
	}
	*b = *NewMCPBackend(b.Name, server)
	b.readCommon(f)
}

// placeServer makes a command run in the catalogue's folder, or in its `dir` from there.
func (l *loader) placeServer(server *MCPBackend) {
	if server.Command != nil && !filepath.IsAbs(server.Dir) {
		server.Dir = filepath.Join(l.from.display("."), server.Dir)
	}
}

func readCommand(n *yamlfile.Node) []string {
	if !n.IsList() || len(n.List()) == 0 {
		n.Key().Errorf("`command` must be a list of the program and its arguments").
			Hintf("write it like [node, server.js, --verbose]; no shell reads it")
		return nil
	}
	var command []string
	for _, word := range n.List() {
		command = append(command, word.Text())
	}
	return command
}

func readEnvironment(n *yamlfile.Node) map[string]string {
	env := map[string]string{}
	for name, value := range n.Pairs() {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			value.Key().Errorf("%q cannot be a variable's name", name)
		}
		env[name] = value.Text()
	}
	return env
}

func (d *draft) readMCPCall(f yamlfile.Fields) {
	call := d.tool.Call
	d.readNamedCall(f)
	if call.Pin = f.Get("pin").Text(); call.Pin != "" && !pinForm.MatchString(call.Pin) {
		f.Get("pin").Errorf("`pin` must be sha256: and 32 hexadecimal digits").Hintf("`aval check --live` prints it")
	}
}

// readMCPStatus makes an entry of `errors` apply to errors alone, or a file that holds the words "not found" would
// pass for a refusal.
func readMCPStatus(n *yamlfile.Node) int {
	if text := n.Text(); text != "" && text != strconv.Itoa(MCPErrorStatus) {
		n.Errorf("an MCP tool's errors have no status of their own").
			Hintf(`list them like [{when: 'result.contains("no such")', say: ...}]`)
	}
	return MCPErrorStatus
}
