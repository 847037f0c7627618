package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/aval-gateway/aval/bench/load"
	"github.com/aval-gateway/aval/internal/auth"
	"github.com/aval-gateway/aval/internal/store"
	"github.com/aval-gateway/aval/internal/store/storetest"
)

// A gateway is one run of `aval serve`, with its default settings.
type gateway struct {
	*rig
	setting
	url, appKey string
	store       *store.Store // the same data, to count events in
	undo        []func() error
}

func (g *gateway) close() (err error) {
	for i := len(g.undo) - 1; i >= 0; i-- {
		err = errors.Join(err, g.undo[i]())
	}
	return err
}

func (g *gateway) time(work *load.Config) (report *load.Report, err error) {
	server, err := g.serve()
	if err != nil {
		return nil, err
	}
	work.URL, work.PIDs = g.url+work.URL, []int{server.Process.Pid}
	if g.stored > 0 { // a server that finds such a log first counts it for the console's charts
		if err := load.AwaitIdle(work.PIDs); err != nil {
			return nil, err
		}
	}
	eventsPerCall := 1
	if work.Mode == "write" {
		work.Tokens, eventsPerCall = []string{g.appKey}, 4 // proposed, confirmed, dispatched, finished
	} else if work.Tokens, err = g.openConversations(); err != nil {
		return nil, err
	}
	if g.minutes > 0 {
		work.Duration, work.Warmup = time.Minute, 0
	}
	for minute := range max(g.minutes, 1) {
		before, errBefore := g.store.Read(context.Background()).Head()
		if report, err = load.Run(work); err != nil {
			return nil, err
		}
		after, errAfter := g.store.Read(context.Background()).Head()
		if logged := int(after.Seq - before.Seq); logged < report.Attempts*eventsPerCall {
			return nil, errors.Join(fmt.Errorf("%d calls left only %d events", report.Attempts, logged), errBefore, errAfter)
		}
		if g.minutes > 0 {
			log.Printf("minute %d: %.0f calls/s, %.1f MiB of heap", minute+1, report.CallsPerSec, report.HeapMiB)
		}
	}
	return report, nil
}

func (g *gateway) serve() (*exec.Cmd, error) {
	opts, err := g.prepareData()
	if err != nil {
		return nil, err
	}
	config, err := g.writeCatalog()
	if err != nil {
		return nil, err
	}
	command := []string{g.program("aval"), "serve", "--config", config, "--data", opts.Dir, "--database", opts.Database, "--listen"}
	if g.slowDisk { // -D keeps the server as the process that is measured
		delay := "strace -D -f --seccomp-bpf -o /dev/null -e trace=fsync,fdatasync -e inject=fsync,fdatasync:delay_exit=2000"
		command = append(strings.Fields(delay), command...)
	}
	server, url, err := g.start("127.0.0.1:0", command...)
	if err != nil {
		return nil, err
	}
	g.url = url
	g.undo = append(g.undo, func() error { stop(server); return nil })
	return server, nil
}

func (g *gateway) prepareData() (opts store.Options, err error) {
	ctx := context.Background()
	if opts.Dir = g.filled[g.stored]; opts.Dir == "" {
		opts.Dir = filepath.Join(g.dir, rand.Text())
	}
	if g.stored == 0 {
		g.undo = append(g.undo, func() error { return os.RemoveAll(opts.Dir) })
	}
	if g.postgres {
		var drop func() error
		if opts.Database, drop, err = storetest.NewSchema(*postgres); err != nil {
			return opts, err
		}
		g.undo = append(g.undo, drop)
	}
	if g.store, err = store.Open(ctx, opts); err != nil {
		return opts, err
	}
	g.undo = append(g.undo, g.store.Close)
	if g.stored > 0 && g.filled[g.stored] == "" {
		g.filled[g.stored] = opts.Dir
		if err := fill(g.store, g.stored); err != nil {
			return opts, err
		}
	}
	g.appKey, err = auth.CreateKey(ctx, g.store, auth.AsOperator(), &store.Principal{Roles: []store.Role{store.App}})
	return opts, err
}

type ticket struct {
	Agent string `json:"agent_token"`
	User  string `json:"user_token"`
}

// openConversations returns an agent's token for each tenant, and opens the streams.
func (g *gateway) openConversations() (tokens []string, err error) {
	for i := range max(g.tenants, 1) {
		t, err := g.open(fmt.Sprint("tenant-", i), "alice")
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, t.Agent)
	}
	for i := range g.streams {
		t, err := g.open("tenant-0", fmt.Sprint("visitor-", i))
		if err != nil {
			return nil, err
		}
		stream, err := g.request(http.MethodGet, "/v1/events", t.User, "") //nolint:bodyclose // it stays open for the run
		if err != nil {
			return nil, err
		}
		g.undo = append(g.undo, stream.Body.Close)
	}
	return tokens, nil
}

func (g *gateway) open(tenant, user string) (t ticket, err error) {
	resp, err := g.request(http.MethodPost, "/v1/conversations", g.appKey, fmt.Sprintf(`{"tenant":%q,"user":{"id":%q}}`, tenant, user))
	if err != nil {
		return t, err
	}
	defer resp.Body.Close()
	err = json.NewDecoder(resp.Body).Decode(&t)
	return t, err
}

func (g *gateway) request(method, path, secret, body string) (*http.Response, error) {
	req, err := http.NewRequest(method, g.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+secret)
	resp, err := http.DefaultClient.Do(req)
	if err == nil && resp.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s %s: %s", method, path, resp.Status), resp.Body.Close())
	}
	return resp, err
}
