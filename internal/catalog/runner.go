package catalog

import (
	"cmp"

	"github.com/aval-gateway/aval/internal/yamlfile"
)

func readRunnerBackend(b *Backend, n *yamlfile.Node) {
	if b.Runner = true; !n.IsEmpty() {
		b.readCommon(n.Fields("timeout", "audience"))
	}
}

// readNamedCall reads a call that is a function's name and an object of arguments.
func (d *draft) readNamedCall(f yamlfile.Fields) {
	d.tool.Call.Tool = cmp.Or(f.Get("tool").Text(), d.tool.Name)
	d.tool.Call.Body = d.structure(f.Get("arguments"), d.sending())
}
