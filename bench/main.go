// Command bench times Aval beside a bare reverse proxy, in interleaved runs, and prints a Markdown table. It checks
// every reply, and that the log holds the events of every call. It needs Linux, and listens on loopback only.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/aval-gateway/aval/bench/load"
)

var (
	suite    = flag.String("suite", "calls", "calls, growth or soak")
	only     = flag.String("only", "", "a regular expression for the trials to run, such as 'write, 64'")
	rounds   = flag.Int("rounds", 3, "how many times each trial is run")
	duration = flag.Duration("d", 3*time.Second, "the measured time of one run")
	postgres = flag.String("postgres", os.Getenv("AVAL_TEST_POSTGRES"), "a PostgreSQL server, for the trials on it")

	peer     = load.Config{Mode: "mcp", Args: `{"id":"{id}"}`}
	stubAddr = flag.String("stub", "127.0.0.1:0", "where the stub listens; set it when a peer is to reach it")
)

func main() {
	flag.StringVar(&peer.URL, "peer", "", "the MCP endpoint of another gateway in front of the stub, to time as well")
	flag.StringVar(&peer.Tool, "peer-tool", "get_item", "its name for the stub's get_item")
	flag.Func("peer-header", "a header for it, as 'Name: value'", func(h string) error {
		peer.Headers = append(peer.Headers, h)
		return nil
	})
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	wanted, err := regexp.Compile(*only)
	if err != nil || suites[*suite] == nil {
		return errors.Join(errors.New("-only or -suite is wrong"), err)
	}
	trials := slices.DeleteFunc(suites[*suite](), func(t *trial) bool { return !t.floor && !wanted.MatchString(t.title()) })
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { // a bare proxy that nothing is compared with
		return !slices.ContainsFunc(trials, func(other *trial) bool { return !other.floor && other.work.Conns == t.work.Conns })
	})
	r, err := newRig()
	if err != nil {
		return err
	}
	defer r.close()
	for round := range *rounds {
		floor := map[int]float64{} // this round's rate, by connections
		for _, t := range trials {
			log.Printf("round %d: %s", round+1, t.title())
			report, err := r.time(t)
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			if t.floor {
				floor[t.work.Conns] = report.CallsPerSec
			}
			t.runs = append(t.runs, result{report, report.CallsPerSec / floor[t.work.Conns]})
		}
	}
	printTable(trials)
	return nil
}

type result struct {
	*load.Report
	ofFloor float64
}

func printTable(trials []*trial) {
	fmt.Println("| Work | Connections | Share of the bare proxy (range) | Calls/s | CPU a call | p99 | Peak memory |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	for _, t := range trials {
		sorted := func(of func(result) float64) []float64 {
			values := make([]float64, len(t.runs))
			for i, run := range t.runs {
				values[i] = of(run)
			}
			slices.Sort(values)
			return values
		}
		median := func(of func(result) float64) float64 { return sorted(of)[len(t.runs)/2] }
		shares := sorted(func(r result) float64 { return r.ofFloor })
		fmt.Printf("| %s | %d | %.3f (%.3f to %.3f) | %.0f | %.0f µs | %.1f ms | %.0f MiB |\n",
			t.name, t.work.Conns, shares[len(shares)/2], shares[0], shares[len(shares)-1],
			median(func(r result) float64 { return r.CallsPerSec }),
			median(func(r result) float64 { return r.CPUPerCall.Seconds() * 1e6 }),
			median(func(r result) float64 { return r.P99.Seconds() * 1e3 }),
			median(func(r result) float64 { return r.PeakMiB }))
	}
}
