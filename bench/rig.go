package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/aval-gateway/aval/bench/load"
)

// A rig is the built programs, and the stub that they all call.
type rig struct {
	dir     string
	stubURL string
	stub    *exec.Cmd
	filled  map[int]string // data directories, by how many actions they were given
}

func newRig() (r *rig, err error) {
	r = &rig{filled: map[int]string{}}
	// Beside the checkout, since the temporary directory can be in memory, where a sync costs nothing.
	if r.dir, err = os.MkdirTemp(".", ".bench-"); err != nil {
		return nil, err
	}
	build := exec.Command("go", "build", "-o", r.dir, "./cmd/aval", "./bench/stub", "./bench/floor")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err = build.Run(); err == nil {
		r.stub, r.stubURL, err = r.start(*stubAddr, r.program("stub"), "-addr")
	}
	if err != nil {
		r.close()
	}
	return r, err
}

func (r *rig) program(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) close() {
	if r.stub != nil {
		stop(r.stub)
	}
	_ = os.RemoveAll(r.dir)
}

// start runs a server whose last argument is its address, and returns once it listens.
func (r *rig) start(address string, command ...string) (cmd *exec.Cmd, url string, err error) {
	free, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", err
	}
	address = free.Addr().String()
	_ = free.Close()
	cmd = exec.Command(command[0], append(command[1:], address)...)
	cmd.Env = append(os.Environ(), "STUB_URL="+r.stubURL)
	if err := cmd.Start(); err != nil {
		return nil, "", err
	}
	for range 1000 {
		if conn, err := net.Dial("tcp", address); err == nil {
			return cmd, "http://" + address, conn.Close()
		}
		time.Sleep(20 * time.Millisecond)
	}
	stop(cmd)
	return nil, "", fmt.Errorf("%s does not listen", cmd)
}

func stop(cmd *exec.Cmd) {
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
}

func (r *rig) time(t *trial) (*load.Report, error) {
	work := t.work
	work.Expect, work.Duration, work.Warmup = "served-{id}", *duration, *duration/4
	switch {
	case t.peer:
		return load.Run(&work)
	case t.floor:
		proxy, url, err := r.start("127.0.0.1:0", r.program("floor"), "-upstream", r.stubURL, "-addr")
		if err != nil {
			return nil, err
		}
		defer stop(proxy)
		work.URL, work.PIDs = url+work.URL, []int{proxy.Process.Pid}
		return load.Run(&work)
	}
	g := &gateway{rig: r, setting: t.setting}
	report, err := g.time(&work)
	return report, errors.Join(err, g.close())
}
