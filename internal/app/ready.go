package app

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/aval-gateway/aval/internal/door"
	"github.com/aval-gateway/aval/internal/store"
)

// readiness is told to anyone, so it names no host and no cause.
type readiness struct {
	Status         string `json:"status"`
	Catalog        string `json:"catalog"`
	ReloadRefused  bool   `json:"reload_refused"`
	CatalogsDiffer bool   `json:"catalogs_differ"`
}

var notReady = door.Problem{
	Status: http.StatusServiceUnavailable, Code: "store_unavailable", Detail: "the store cannot write, so nothing runs",
}

// serveReady answers from memory: polling it puts no load on the database.
func (s *Server) serveReady(w http.ResponseWriter, _ *http.Request) {
	if s.Store.Failure() != nil {
		notReady.Write(w)
		return
	}
	body, _ := json.Marshal(readiness{ // its text is Aval's own
		Status: "ready", Catalog: s.Gate.Catalog().Digest,
		ReloadRefused: s.reloadRefused.Load(), CatalogsDiffer: s.catalogsDiffer.Load(),
	})
	door.WriteJSON(w, body)
}

// announce keeps this node in the list of nodes. Being a write, it also shows an idle node that its store has failed.
func (s *Server) announce(ctx context.Context) {
	host, _ := os.Hostname() // the address alone will do
	name := host + "/" + s.config.Listener.Addr().String()
	tick := time.NewTicker(store.Heartbeat)
	defer tick.Stop()
	for {
		// The store logs its own failure.
		if s.Store.Announce(name, s.Gate.Catalog().Digest) == nil && s.config.Attends == nil {
			s.compareCatalogs(ctx)
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			_ = s.Store.Withdraw(name) // or it drops out of the list by its silence
			return
		}
	}
}

func (s *Server) compareCatalogs(ctx context.Context) {
	nodes, err := s.Store.Read(ctx).Nodes()
	if err != nil || s.catalogsDiffer.Swap(nodes.Differ()) == nodes.Differ() {
		return
	}
	if !nodes.Differ() {
		s.config.Log.Info("all nodes have the same catalogue again")
		return
	}
	var others []string
	for _, n := range nodes {
		if n.Catalog != s.Gate.Catalog().Digest {
			others = append(others, n.Name)
		}
	}
	s.config.Log.Warn("other nodes have another catalogue: see `aval nodes`", "nodes", others)
}
