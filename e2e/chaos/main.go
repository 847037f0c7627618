//go:build unix

// Chaos runs real aval processes under load, does them harm, and then compares their log with a ledger that the
// backend kept by itself. It harms only what it has started: its nodes, its PostgreSQL, its proxies and its tmpfs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"text/tabwriter"
	"time"
)

type settings struct {
	engine         string
	actions, kills int
	clients        int
	progress       io.Writer
}

func main() {
	s := settings{progress: os.Stderr}
	flag.StringVar(&s.engine, "engine", "sqlite", "sqlite or postgres")
	flag.IntVar(&s.actions, "actions", 20_000, "go on until the log has this many actions")
	flag.IntVar(&s.kills, "kills", 200, "and until this many nodes were killed")
	flag.IntVar(&s.clients, "clients", 48, "how many users are busy at once")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	r, err := run(ctx, s)
	stop()
	if err == nil {
		r.print(os.Stdout)
		err = r.verdict()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) (_ *report, err error) {
	if s.engine != "sqlite" && s.engine != "postgres" || s.kills < 1 || s.clients < 1 {
		return nil, errors.New("-engine is sqlite or postgres; -kills and -clients are at least 1")
	}
	c := &cluster{settings: s, shop: newShop()}
	defer func() { err = errors.Join(err, c.tearDown()) }()
	if err := c.setUp(ctx); err != nil {
		return nil, err
	}
	began := time.Now()
	crowd := &crowd{cluster: c}
	loaded, endLoad := context.WithCancel(ctx)
	var clients sync.WaitGroup
	for range s.clients {
		clients.Go(func() { crowd.visit(loaded) })
	}
	r := &report{engine: s.engine, faults: map[string]int{}}
	err = c.torment(ctx, crowd, r)
	endLoad()
	c.shop.calm.Store(true)
	clients.Wait()
	if err == nil {
		err = c.audit(ctx, crowd, r)
	}
	r.took = time.Since(began)
	return r, err
}

type report struct {
	engine  string
	took    time.Duration
	faults  map[string]int
	leftOut string

	actions, effects, reconciled, resent, resolved int

	repeated, withoutConsent, withoutRecord, lost, stuck, misreported int
}

type count struct {
	name string
	n    int
}

func (r *report) broken() []count {
	return []count{
		{"effects repeated", r.repeated},
		{"effects without consent", r.withoutConsent},
		{"effects without a record", r.withoutRecord},
		{"acknowledged records lost", r.lost},
		{"actions left stuck", r.stuck},
		{"outcomes misreported", r.misreported},
	}
}

func (r *report) print(out io.Writer) {
	counts := []count{
		{"actions", r.actions}, {"effects", r.effects}, {"resent under the same key", r.resent},
		{"unknown, ended by reconcile.done", r.reconciled}, {"unknown, ended by staff", r.resolved},
	}
	for _, name := range faultNames {
		counts = append(counts, count{name, r.faults[name]})
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "engine\t%s\ntime\t%v\n", r.engine, r.took.Round(time.Second))
	for _, c := range append(counts, r.broken()...) {
		fmt.Fprintf(table, "%s\t%d\n", c.name, c.n)
	}
	_ = table.Flush()
	if r.leftOut != "" {
		fmt.Fprintln(out, "left out:", r.leftOut)
	}
}

func (r *report) verdict() error {
	var errs []error
	for _, c := range r.broken() {
		if c.n > 0 {
			errs = append(errs, fmt.Errorf("%s: %d", c.name, c.n))
		}
	}
	if r.effects < r.actions/4 {
		errs = append(errs, fmt.Errorf("only %d of %d actions took effect, which proves little", r.effects, r.actions))
	}
	return errors.Join(errs...)
}

// patience is how long anything may take that must happen. It is long, for loaded machines.
const patience = 90 * time.Second

// await reports whether done became true in time.
func await(ctx context.Context, done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}
