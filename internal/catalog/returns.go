package catalog

import (
	"slices"
	"strings"

	"github.com/aval-gateway/aval/internal/action"
)

// Returns is the part of a result that the model gets to see.
type Returns struct {
	All    bool
	Fields [][]string // paths of keys
}

func (d *draft) readReturns() {
	n := d.fields.Get("returns")
	if d.tool.Effect == action.Read {
		n = d.fields.Need("returns", "list the fields that the model may see, or write `returns: all`")
	}
	if n == nil {
		return
	}
	returns := &Returns{}
	d.tool.Returns = returns
	if !n.IsList() {
		text := n.Text()
		if returns.All = text == "all"; !returns.All && text != "" {
			n.Errorf("`returns` must be a list of fields, or `all`").Hintf("did you mean `[%s]`?", text)
		}
		return
	}
	for _, item := range n.List() {
		text := item.Text()
		path := strings.Split(text, ".")
		if text != "" && (slices.Contains(path, "") || strings.ContainsAny(text, "[]*")) {
			item.Errorf("%q is not a path of fields", text).
				Hintf("write it like doctor.name; a path goes through lists")
		}
		returns.Fields = append(returns.Fields, path)
	}
}
