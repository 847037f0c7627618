//go:build unix

package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/aval-gateway/aval/internal/store"
)

//go:embed shop.yaml
var shopYAML []byte

// A cluster is everything that one run starts.
type cluster struct {
	settings
	dir      string
	disk     *disk     // nil if no tmpfs could be mounted
	postgres *postgres // nil on SQLite
	direct   store.Options
	data     []string // the flags that name the data, through the proxy

	shop             *shop
	toShop, toData   *proxy
	nodes            [3]atomic.Pointer[node]
	appKey, staffKey string
	undo             []func() error
}

type node struct {
	cmd    *exec.Cmd
	url    string
	exited chan struct{}
}

func (c *cluster) setUp(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "aval-chaos"); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { return os.RemoveAll(c.dir) })
	volume := filepath.Join(c.dir, "volume")
	err = errors.Join(os.Chmod(c.dir, 0o711), os.Mkdir(volume, 0o711), os.WriteFile(c.path("aval.yaml"), shopYAML, 0o600))
	if err != nil {
		return err
	}
	if _, err := command(ctx, "go", "build", "-o", c.path("aval"), "github.com/aval-gateway/aval/cmd/aval"); err != nil {
		return err
	}
	if c.disk = mountDisk(volume); c.disk != nil {
		c.undo = append(c.undo, c.disk.unmount)
	}
	c.direct.Dir = filepath.Join(volume, "data")
	c.data = []string{"--data", c.direct.Dir}
	if c.engine == "postgres" {
		if err := c.addPostgres(filepath.Join(volume, "postgres")); err != nil {
			return err
		}
	}
	server := httptest.NewServer(c.shop)
	c.undo = append(c.undo, func() error { server.Close(); return nil })
	if c.toShop, err = c.addProxy(server.Listener.Addr().String()); err != nil {
		return err
	}
	if c.appKey, err = c.aval(ctx, "keys", "create", "--role", "app"); err != nil {
		return err
	}
	if c.staffKey, err = c.aval(ctx, "keys", "create", "--role", "approver", "--name", "clerk", "--group", "finance"); err != nil {
		return err
	}
	c.undo = append(c.undo, c.killAll)
	return c.revive(ctx)
}

func (c *cluster) addPostgres(dir string) (err error) {
	if c.postgres, err = newPostgres(dir, c.path("postgres.log")); err != nil {
		return err
	}
	c.undo = append(c.undo, c.postgres.crash)
	if err := c.postgres.start(); err != nil {
		return err
	}
	if c.toData, err = c.addProxy(c.postgres.address); err != nil {
		return err
	}
	c.direct.Database = c.postgres.url(c.postgres.address)
	c.data = append(c.data, "--database", c.postgres.url(c.toData.address()))
	return nil
}

func (c *cluster) addProxy(target string) (*proxy, error) {
	p, err := newProxy(target)
	if err == nil {
		c.undo = append(c.undo, p.close)
	}
	return p, err
}

func (c *cluster) tearDown() (err error) {
	for _, undo := range slices.Backward(c.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) aval(ctx context.Context, args ...string) (string, error) {
	return command(ctx, c.path("aval"), append(args, c.data...)...)
}

func command(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = environment()
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(name), args[0], err, out, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// environment leaves out what could point a node at a real database or collector.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "AVAL_") || strings.HasPrefix(v, "PG") || strings.HasPrefix(v, "OTEL_")
	})
}

var servingAt = regexp.MustCompile(`address\W+(http://127\.0\.0\.1:\d+)`)

func (c *cluster) startNode() (*node, error) {
	args := append([]string{"serve", "--config", c.path("aval.yaml"), "--listen", "127.0.0.1:0"}, c.data...)
	n := &node{cmd: exec.Command(c.path("aval"), args...), exited: make(chan struct{})}
	n.cmd.Env = append(environment(), "SHOP_URL=http://"+c.toShop.address())
	stderr, err := n.cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := n.cmd.Start(); err != nil {
		return nil, err
	}
	var said []string
	lines := bufio.NewScanner(stderr)
	for n.url == "" && lines.Scan() {
		if said = append(said, lines.Text()); servingAt.MatchString(lines.Text()) {
			n.url = servingAt.FindStringSubmatch(lines.Text())[1]
		}
	}
	go func() {
		for panicked := false; lines.Scan(); {
			if panicked = panicked || strings.HasPrefix(lines.Text(), "panic:"); panicked {
				fmt.Fprintln(c.progress, lines.Text())
			}
		}
		_ = n.cmd.Wait() // it ends by a signal
		close(n.exited)
	}()
	if n.url == "" {
		return nil, fmt.Errorf("a node did not start:\n%s", strings.Join(said, "\n"))
	}
	return n, nil
}

func (n *node) alive() bool {
	select {
	case <-n.exited:
		return false
	default:
		return true
	}
}

func (n *node) kill() {
	_ = n.cmd.Process.Signal(syscall.SIGKILL) // it may be dead already
	<-n.exited
}

// readiness is the status with which the node answers /readyz, or 0.
func (n *node) readiness() int {
	resp, err := client.Get(n.url + "/readyz")
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

// revive starts a node in each empty place, and waits for all to be ready. The others must recover by themselves.
func (c *cluster) revive(ctx context.Context) (err error) {
	for i := range c.nodes {
		n := c.nodes[i].Load()
		if n == nil || !n.alive() {
			if !await(ctx, func() bool { n, err = c.startNode(); return err == nil }) {
				return err
			}
			c.nodes[i].Store(n)
		}
		if !await(ctx, func() bool { return n.readiness() == http.StatusOK }) {
			return errors.New("a node did not become ready again")
		}
	}
	return nil
}

func (c *cluster) anyNode() *node { return c.nodes[rand.IntN(len(c.nodes))].Load() }

func (c *cluster) killAll() error {
	for i := range c.nodes {
		if n := c.nodes[i].Load(); n != nil {
			n.kill()
		}
	}
	return nil
}
