package console

import (
	"net/http"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/gate"
	"github.com/aval-gateway/aval/internal/store"
)

type stopPage struct {
	Stops   []shownStop
	Held    int
	Tools   []string
	Tenants []string // those that she is limited to
	Typed   store.Stop
}

type shownStop struct {
	*store.Stop
	MayLift bool
}

func (c *Console) stopRoutes() {
	c.page("GET /console/stop", c.showStop)
	c.page("POST /console/stop", func(v *visit) (err error) {
		switch stop := v.stop(); {
		case v.field("verb") == "resume":
			err = c.Gate.Resume(v.Context(), v.caller, stop.Tenant, stop.Tool)
		case stop.Reason == "":
			v.object(http.StatusUnprocessableEntity, v.say("console.stop_needs_reason"))
			return c.showStop(v)
		default:
			err = c.Gate.Suspend(v.Context(), v.caller, stop)
		}
		if v.objects(err) {
			return c.showStop(v)
		} else if err != nil {
			return err
		}
		return v.redirect(root + "stop")
	})
}

func (v *visit) stop() store.Stop {
	return store.Stop{Tenant: v.field("tenant"), Tool: v.field("tool"), Reason: v.field("reason")}
}

func (c *Console) showStop(v *visit) error {
	counts, err := c.Gate.InboxCounts(v.Context(), v.caller, gate.InboxFilter{})
	if err != nil {
		return err
	}
	stops, err := c.Gate.Stops(v.Context(), v.caller)
	if err != nil {
		return err
	}
	me := v.caller.Principal
	page := stopPage{Held: counts[action.Held], Tools: c.Gate.Catalog().ToolNames, Tenants: me.Tenants, Typed: v.stop()}
	for _, stop := range stops {
		page.Stops = append(page.Stops, shownStop{stop, me.Serves(stop.Tenant)})
	}
	return v.show("stop", heading{Title: v.say("console.menu.stop"), Section: "stop", Live: true}, page)
}
