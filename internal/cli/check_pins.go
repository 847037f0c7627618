package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/backend/mcpcall"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/i18n"
	"github.com/aval-gateway/aval/internal/store"
)

type pinFlags struct {
	dataFlags
	Live   bool     `help:"Ask each MCP server for its tools, instead of going by what the gateway last saw."`
	Accept []string `placeholder:"PIN" help:"Accept a tool's new definition, by the pin that was shown with it."`
}

// A drift is a tool whose MCP server does not offer the pinned definition.
type drift struct {
	Tool        string           `json:"tool"`
	Backend     string           `json:"backend"`
	Offered     string           `json:"offered,omitempty"`
	Differences []backend.Change `json:"differences"`

	call *catalog.Call
}

// checkPins reports the tools that are suspended because their definitions have changed.
func (c *checkCommand) checkPins(ctx context.Context, term *terminal, cat *catalog.Catalog) error {
	var tools []*catalog.Tool
	for _, name := range cat.ToolNames {
		if tool := cat.Tools[name]; tool.Call != nil && tool.Call.Backend.MCP != nil {
			tools = append(tools, tool)
		}
	}
	_, missing := os.Stat(c.Data)
	hasData := missing == nil || c.Data != defaultData || c.Database != ""
	switch {
	case len(c.Accept) > 0 || hasData && tools != nil:
		return c.withStore(ctx, func(s *store.Store) error { return c.comparePins(ctx, term, s, tools) })
	case c.Live:
		return c.comparePins(ctx, term, nil, tools)
	}
	return nil
}

// comparePins goes by the catalogue's pins alone if s is nil.
func (c *checkCommand) comparePins(ctx context.Context, term *terminal, s *store.Store, tools []*catalog.Tool) (err error) {
	offers, trouble := c.askServers(ctx, s, tools)
	var drifts []drift
	unused := slices.Clone(c.Accept)
	for _, tool := range tools {
		pin := &store.Pin{}
		if s != nil {
			if pin, err = s.Read(ctx).Pin(tool.Call.Backend.Name, tool.Call.Tool); err != nil {
				return err
			}
		}
		if offered, asked := offers[tool.Call.Backend]; asked {
			gate.Observe(pin, tool, offered[tool.Call.Tool])
		}
		accepted := tool.Call.Pin == "" && pin.Offered.Digest != "" && slices.Contains(c.Accept, pin.Offered.Digest)
		switch {
		case accepted:
			err := gate.New(gate.Options{Store: s}).AcceptDefinition(ctx, auth.AsOperator(), tool, backend.Define(pin.Offered.Definition))
			if err != nil {
				return err
			}
			unused = slices.DeleteFunc(unused, func(digest string) bool { return digest == pin.Offered.Digest })
			term.notef("Accepted the definition of %s.", tool.Name)
		case gate.Drifted(pin, tool):
			changes := backend.Changes(pin.Accepted.Definition, pin.Offered.Definition)
			drifts = append(drifts, drift{tool.Name, pin.Backend, pin.Offered.Digest, changes, tool.Call})
		case c.Live && !c.JSON && pin.Tool != "":
			term.printf("%s: pin: %s", tool.Name, pin.Offered.Digest)
		}
	}
	for _, digest := range unused {
		trouble = errors.Join(trouble, fmt.Errorf("no definition with the pin %s waits to be accepted here", digest))
	}
	return errors.Join(trouble, c.showDrifts(term, drifts))
}

func (c *checkCommand) askServers(
	ctx context.Context, s *store.Store, tools []*catalog.Tool,
) (offers map[*catalog.Backend]map[string]*backend.Definition, trouble error) {
	offers = map[*catalog.Backend]map[string]*backend.Definition{}
	asked := map[*catalog.Backend]bool{}
	for _, tool := range tools {
		server := tool.Call.Backend
		if !c.Live || asked[server] {
			continue
		}
		asked[server] = true
		var opts mcpcall.Options
		if s != nil {
			opts.Grant = gate.New(gate.Options{Store: s}).OwnGrants(server.Audience)
		}
		if definitions, err := mcpcall.List(ctx, server, opts); err != nil {
			trouble = errors.Join(trouble, fmt.Errorf("backend %q: %w", server.Name, err))
		} else {
			offers[server] = definitions
		}
	}
	return offers, trouble
}

func (c *checkCommand) showDrifts(term *terminal, drifts []drift) error {
	if len(drifts) == 0 {
		return nil
	}
	suspended := fmt.Errorf("tools whose server does not offer the pinned definition: %d", len(drifts))
	if c.JSON {
		return errors.Join(suspended, printList(term, c.listFlags, drifts, "", nil))
	}
	for _, d := range drifts {
		if d.Offered == "" {
			term.printf("%s is suspended: the backend %s has no tool %q.", d.Tool, d.Backend, d.call.Tool)
			term.printf("  hint: correct `call.tool`, or remove the tool")
			continue
		}
		term.printf("%s is suspended: the backend %s has changed its definition of %q.", d.Tool, d.Backend, d.call.Tool)
		for _, change := range d.Differences {
			term.printf("  %s", i18n.Visible(change.Path))
			if change.Before != "" {
				term.printf("    - %s", i18n.Visible(change.Before))
			}
			if change.After != "" {
				term.printf("    + %s", i18n.Visible(change.After))
			}
		}
		if d.call.Pin != "" {
			term.printf("  hint: if the tool's rules still fit, write `pin: %s` in its call", d.Offered)
		} else {
			term.printf("  hint: if the tool's rules still fit, run this again with --accept %s", d.Offered)
		}
	}
	return suspended
}
