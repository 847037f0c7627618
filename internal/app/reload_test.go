package app

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/gate/gatetest"
	"github.com/aval-gateway/aval/internal/testkit"
)

func TestAFileThatIsStillGrowingIsNotLoaded(t *testing.T) {
	const head = "version: 1\ntools:\n  draft:\n    {purpose: Draft., effect: prepare, risk: low, data: public, owner: me, input: {type: object}}\nrules:\n"
	const permit, forbid = "  - {id: any, then: allow}\n", "  - {id: none, when: tenant == 'x', then: block}\n"
	path := filepath.Join(t.TempDir(), "aval.yaml")
	w := gatetest.New(t, head+forbid, nil)
	r := &reloader{Server: &Server{Gate: w.Gate, config: Config{
		Watch: path, Log: slog.New(slog.DiscardHandler),
		Catalog: func() (*catalog.Catalog, error) { return catalog.Load(path, os.LookupEnv) },
	}}}
	inForce := head + forbid
	for _, onDisk := range []string{head + forbid, "", head + permit, head + permit + forbid} {
		testkit.Check(t, os.WriteFile(path, []byte(onDisk), 0o600))
		if r.look(t.Context()); string(w.Gate.Catalog().Sources.Files["aval.yaml"]) != inForce || r.reloadRefused.Load() {
			t.Fatalf("it was believed at first sight:\n%s", onDisk)
		}
	}
	if r.look(t.Context()); string(w.Gate.Catalog().Sources.Files["aval.yaml"]) != head+permit+forbid {
		t.Error("the whole file was not loaded at second sight")
	}
}
