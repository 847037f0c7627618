package app

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/aval-gateway/aval/internal/catalog"
)

// settleTime is how often the files are looked at, and how long a change must stand before it is believed.
const settleTime = time.Second

// A reloader puts a changed catalogue in force. One that is broken leaves the old one.
type reloader struct {
	*Server
	stamps  map[string]string // of the files, when they last held the catalogue in force
	seen    string            // what the last look found, if not that catalogue: a digest, or the mistakes
	refusal string            // the last that was logged
	asked   bool              // by a signal, and the store has not yet taken it
}

func (s *Server) followCatalog(ctx context.Context) {
	r := &reloader{Server: s}
	tick := time.NewTicker(settleTime)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.config.Reload:
			r.asked, r.refusal = true, ""
		case <-tick.C:
		}
		if r.asked {
			cat, err := s.config.Catalog()
			r.asked = !r.apply(ctx, cat, err)
		} else if s.config.Watch != "" {
			r.look(ctx)
		}
	}
}

// look reloads once two looks in a row have found the same thing. A file that is cut off between two rules is a valid
// catalogue that permits more than was meant, so a first sight is never enough.
func (r *reloader) look(ctx context.Context) {
	stamps := stamp(r.config.Watch, r.Gate.Catalog().Sources)
	if maps.Equal(stamps, r.stamps) {
		return
	}
	// Until the files are in force they are read at every look: the mistake can be in one that is not yet known.
	cat, err := r.config.Catalog()
	found := fmt.Sprint(err)
	if err == nil {
		found = cat.Digest
	}
	before := r.seen
	r.stamps, r.seen = nil, found
	switch found {
	case r.Gate.Catalog().Digest:
		r.stamps = stamps
		r.noteRefusal("")
	case before:
		r.apply(ctx, cat, err)
	}
}

// apply reports whether the matter is settled. It is not while the store, which logs its own failure, cannot write.
func (r *reloader) apply(ctx context.Context, cat *catalog.Catalog, mistakes error) bool {
	if mistakes != nil {
		r.noteRefusal(mistakes.Error())
		return true
	}
	if r.Gate.Load(ctx, cat) != nil {
		return false
	}
	r.noteRefusal("")
	r.config.Log.Info("catalogue reloaded", "catalog", cat.Digest, "tools", len(cat.Tools))
	return true
}

func (r *reloader) noteRefusal(why string) {
	r.reloadRefused.Store(why != "")
	if why != "" && why != r.refusal {
		r.config.Log.Error("catalogue not reloaded; the old one stays in force", "error", why)
	}
	r.refusal = why
}

// stamp describes a catalogue's files, and their folders, which change when a file is added.
func stamp(config string, sources catalog.Sources) map[string]string {
	root := config
	if info, err := os.Stat(config); err != nil || !info.IsDir() {
		root = filepath.Dir(config)
	}
	stamps := map[string]string{}
	for name := range sources.Files {
		for ; stamps[name] == ""; name = path.Dir(name) {
			stamps[name] = "missing"
			if info, err := os.Stat(filepath.Join(root, filepath.FromSlash(name))); err == nil {
				stamps[name] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return stamps
}
