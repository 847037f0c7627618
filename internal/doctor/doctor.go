// Package doctor checks that all that a gateway depends on is in order. It causes no effect: it calls no tool, and
// sends no mail.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/aval-gateway/aval/internal/action"
	"github.com/aval-gateway/aval/internal/catalog"
	"github.com/aval-gateway/aval/internal/keyring"
	"github.com/aval-gateway/aval/internal/store"
)

// A Finding is the result of one check.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
}

// A Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning" // Aval works, but something wants attention
	Failure Level = "failure"
)

// A check returns what it found to be in order, or what is not.
type check struct {
	name string
	run  func(context.Context) (string, error)
}

type warning struct{ error }

func warnf(format string, args ...any) error { return warning{fmt.Errorf(format, args...)} }

// Examine makes every check that it can, side by side. The catalogue is nil if it did not load.
func Examine(ctx context.Context, cat *catalog.Catalog, opts store.Options) []Finding {
	opts.Existing = true
	s, err := store.Open(ctx, opts)
	checks := []check{{"store", func(context.Context) (string, error) { return "it opens, with the right keyring", err }}}
	if err == nil {
		defer s.Close()
		d := data{s, cat, opts.Dir}
		checks = append(checks,
			check{"writing", d.writes}, check{"keyring", d.private}, check{"keys", d.holders}, check{"nodes", d.nodes},
			check{"stop switch", d.stops}, check{"outcomes", d.outcomes})
	}
	if cat != nil {
		for _, name := range slices.Sorted(maps.Keys(cat.Backends)) {
			checks = append(checks, check{"backend " + name, reach{s, cat, cat.Backends[name]}.check})
		}
		checks = append(checks, notificationChecks(cat)...)
	}
	findings := make([]Finding, len(checks))
	var checking sync.WaitGroup
	for i, c := range checks {
		checking.Go(func() { findings[i] = c.finding(ctx) })
	}
	checking.Wait()
	return findings
}

func (c check) finding(ctx context.Context) Finding {
	message, err := c.run(ctx)
	switch {
	case err == nil:
		return Finding{c.name, OK, message}
	case errors.As(err, new(warning)):
		return Finding{c.name, Warning, err.Error()}
	}
	return Finding{c.name, Failure, err.Error()}
}

type data struct {
	store   *store.Store
	catalog *catalog.Catalog
	dir     string
}

func (d data) writes(context.Context) (string, error) {
	return "a transaction commits", d.store.Write((*store.Tx).ForgetLapsed)
}

func (d data) private(context.Context) (string, error) {
	path := filepath.Join(d.dir, keyring.FileName)
	info, err := os.Stat(path)
	if err == nil && runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
		err = fmt.Errorf("others can read it: run chmod 600 %s", path)
	}
	return "it is private", err
}

// holders looks for an action that could never be proposed, or never approved.
func (d data) holders(ctx context.Context) (string, error) {
	all, err := d.store.Read(ctx).Principals()
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(all, func(p *store.Principal) bool { return p.Has(store.App, store.Agent) }) {
		return "", warnf("no app or agent has a key: run `aval keys create --role app`")
	}
	for _, need := range d.needs() {
		people := map[string]bool{}
		for _, p := range all {
			if p.Has(store.Approver) && slices.Contains(p.Groups, need.Group) {
				people[p.Name] = true
			}
		}
		if need.Group != "" && len(people) < need.Quorum {
			return "", warnf("the group %s has %d approvers so far, and a rule asks for %d", need.Group, len(people), need.Quorum)
		}
	}
	return "agents can come in, and every group has its approvers", nil
}

func (d data) needs() (needs []action.Need) {
	if d.catalog == nil {
		return nil
	}
	for _, name := range d.catalog.ToolNames {
		for _, rule := range d.catalog.Tools[name].Rules {
			needs = append(needs, rule.Needs...)
		}
	}
	return needs
}

func (d data) nodes(ctx context.Context) (string, error) {
	nodes, err := d.store.Read(ctx).Nodes()
	for _, n := range nodes {
		if d.catalog != nil && n.Catalog != d.catalog.Digest {
			return "", warnf("%s runs another catalogue than this one: see `aval nodes`", n.Name)
		}
	}
	return fmt.Sprintf("%d running", len(nodes)), err
}

func (d data) stops(ctx context.Context) (string, error) {
	stops, err := d.store.Read(ctx).Stops()
	if len(stops) > 0 {
		err = warnf("it is on: `aval resume` lifts it")
	}
	return "it is off", err
}

func (d data) outcomes(ctx context.Context) (string, error) {
	n, err := d.store.Read(ctx).CountOpenIn(action.Unknown)
	if n > 0 {
		err = warnf("%d unknown: see the console's inbox, or `aval resolve`", n)
	}
	return "none is unknown", err
}
