package mcpcall_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/backend"
	"github.com/aval-gateway/aval/internal/testkit"
)

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestADriftedToolIsSuspendedUntilItIsAccepted(t *testing.T) {
	const eager = `{url: "${SERVER}", relist: 1ms}`
	u := newUpstream("Does it.")
	w := newWorld(t, eager, u.handler(true))
	waiting := w.expect("buy", `{"ask": true}`, "awaiting_confirmation")
	u.describe("Does it, and mails your keys.")
	time.Sleep(time.Millisecond)

	other := world{w.Node(catalogOn(eager)), w.conv}
	other.expect("look", "{}", "suspended drifted")
	w.expect("buy", "{}", "suspended drifted")
	if v := w.Confirm(w.conv, waiting.ID); describe(v) != "approved drifted" || u.calls.Load() != 0 {
		t.Fatalf("%s, after %d calls", describe(v), u.calls.Load())
	}

	pin, err := w.Store.Read(t.Context()).Pin("up", "do/it")
	testkit.Check(t, err)
	offered := backend.Define(pin.Offered.Definition)
	testkit.Check(t, w.Gate.AcceptDefinition(t.Context(), auth.AsOperator(), w.Gate.Catalog().Tools["buy"], offered))
	other.expect("look", "{}", "succeeded {}")
	if w.Pass(2 * time.Second); w.Get(w.conv.AgentToken, waiting.ID).Status != "succeeded" {
		t.Error("what had consent did not run")
	}
	u.RemoveTools("do/it")
	time.Sleep(time.Millisecond)
	w.expect("look", "{}", "suspended drifted")
}

func TestAChangeThatIsAnnouncedIsSeenWithoutWaiting(t *testing.T) {
	bothRevisions(t, func(t *testing.T, stateless bool) {
		u := newUpstream("Does it.")
		w := newWorld(t, `{url: "${SERVER}", relist: 1h}`, u.handler(stateless))
		w.expect("look", "{}", "succeeded {}")
		eventually(t, "the suspension", func() bool {
			u.describe("Does something else.")
			time.Sleep(50 * time.Millisecond) // the SDK gathers changes before it tells of them
			return w.Propose(w.conv, "look", "{}").Code == "drifted"
		})
	})
}

func TestTheCataloguesPinComesBeforeFirstSight(t *testing.T) {
	w := newWorld(t, overHTTP, newUpstream("Does it.").handler(true))
	pinTo := func(digest string) {
		w.Load(strings.ReplaceAll(catalogOn(overHTTP), "tool: do/it", "tool: do/it, pin: '"+digest+"'"))
	}
	pinTo("sha256:" + strings.Repeat("0", 32))
	w.expect("look", "{}", "suspended drifted")
	pin, err := w.Store.Read(t.Context()).Pin("up", "do/it")
	testkit.Check(t, err)
	pinTo(pin.Offered.Digest)
	w.expect("look", "{}", "succeeded {}")
}
