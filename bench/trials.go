package main

import (
	"fmt"
	"log"
	"os/exec"
	"strings"

	"github.com/aval-gateway/aval/bench/load"
)

// A trial is one kind of work on one gateway, which is started afresh for each run.
type trial struct {
	name        string
	work        load.Config // for Aval, its URL is a path
	floor, peer bool        // if neither, it is Aval
	setting
	runs []result
}

func (t *trial) title() string { return fmt.Sprintf("%s, %d connections", t.name, t.work.Conns) }

// A setting is how Aval differs from a fresh start on bench/aval.yaml.
type setting struct {
	postgres   bool
	extraTools int // with five rules each
	stored     int // actions, each with its event
	streams    int // open event streams
	tenants    int
	slowDisk   bool // each sync takes 2 ms longer
	minutes    int  // of load on the one process, with its memory told after each
}

const (
	arguments    = `{"id":"{id}"}`
	mainRevision = "2025-11-25"
)

var suites = map[string]func() []*trial{"calls": calls, "growth": growth, "soak": soak}

func overMCP(conns int, revision, tool string) load.Config {
	return load.Config{Conns: conns, Mode: "mcp", URL: "/mcp", Revision: revision, Tool: tool, Args: arguments}
}

func overHTTP(conns int, tool, arguments string) load.Config {
	body := fmt.Sprintf(`{"tool":%q,"arguments":%s}`, tool, arguments)
	return load.Config{Conns: conns, Mode: "http", URL: "/v1/actions", Body: body}
}

func writes(conns int) load.Config { return load.Config{Conns: conns, Mode: "write"} }

func floor(conns int) *trial {
	return &trial{name: "Bare reverse proxy, MCP", floor: true, work: overMCP(conns, mainRevision, "get_item")}
}

func calls() (trials []*trial) {
	for _, conns := range []int{64, 1} {
		trials = append(trials, floor(conns))
		for _, revision := range []string{"2025-06-18", mainRevision, "2026-07-28"} {
			trials = append(trials, &trial{name: "Read, MCP " + revision + " to MCP", work: overMCP(conns, revision, "get_item")})
		}
		trials = append(trials,
			&trial{name: "Read, MCP to HTTP", work: overMCP(conns, mainRevision, "get_item_http")},
			&trial{name: "Read, HTTP API to MCP", work: overHTTP(conns, "get_item", arguments)},
			&trial{name: "Read, HTTP API to HTTP", work: overHTTP(conns, "get_item_http", arguments)},
			&trial{name: "Confirmed write", work: writes(conns)})
		if *postgres != "" && conns > 1 {
			trials = append(trials,
				&trial{name: "Read on PostgreSQL", work: overMCP(conns, mainRevision, "get_item"), setting: setting{postgres: true}},
				&trial{name: "Confirmed write on PostgreSQL", work: writes(conns), setting: setting{postgres: true}})
		}
		if peer.URL != "" {
			work := peer
			work.Conns, work.Revision = conns, mainRevision
			trials = append(trials, &trial{name: "The peer", peer: true, work: work})
		}
	}
	return trials
}

func growth() []*trial {
	read := overHTTP(64, "get_item", arguments)
	trials := []*trial{floor(64), {name: "Read", work: read}, {name: "Confirmed write", work: writes(64)}}
	add := func(work load.Config, s setting, name string, n int) {
		trials = append(trials, &trial{name: fmt.Sprintf(name, n), work: work, setting: s})
	}
	for _, n := range []int{100, 1000} {
		add(read, setting{extraTools: n}, "Read, %d tools", n)
		add(read, setting{tenants: n}, "Read, %d tenants", n)
		add(read, setting{stored: n * 1000}, "Read, %d stored actions and events", n*1000)
		add(writes(64), setting{stored: n * 1000}, "Confirmed write, %d stored actions and events", n*1000)
		add(read, setting{streams: n * 10}, "Read, %d open streams", n*10)
		large := `{"id":"{id}","text":"` + strings.Repeat("Some text. ", n*500/11) + `"}`
		add(overHTTP(64, "get_item", large), setting{}, "Read, %d KB of arguments and of result", n/2)
	}
	if _, err := exec.LookPath("strace"); err != nil {
		log.Print("left out: the slow disk, which needs strace")
		return trials
	}
	add(read, setting{slowDisk: true}, "Read, %d ms more for each sync", 2)
	add(writes(64), setting{slowDisk: true}, "Confirmed write, %d ms more for each sync", 2)
	return trials
}

func soak() []*trial {
	return []*trial{floor(64), {name: "Read, ten minutes", work: overMCP(64, mainRevision, "get_item"), setting: setting{minutes: 10}}}
}
