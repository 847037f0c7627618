//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// postgres is a server of this run's own.
type postgres struct {
	bin, dir, log, address string
	owner                  *syscall.Credential // PostgreSQL refuses to run as root
}

// postgresPrograms returns the folder of initdb and pg_ctl, or "".
func postgresPrograms() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // where Debian keeps them
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		return ""
	}
	return filepath.Dir(found[len(found)-1])
}

func newPostgres(dir, log string) (*postgres, error) {
	p := &postgres{bin: postgresPrograms(), dir: dir, log: log}
	if p.bin == "" {
		return nil, errors.New("PostgreSQL's initdb is not installed")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.address = listener.Addr().String()
	if err := errors.Join(listener.Close(), os.Mkdir(dir, 0o700), os.WriteFile(log, nil, 0o600)); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		account, err := user.Lookup("nobody")
		if err != nil {
			return nil, err
		}
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := errors.Join(os.Chown(dir, uid, gid), os.Chown(log, uid, gid)); err != nil {
			return nil, err
		}
	}
	return p, p.run("initdb", "--auth=trust", "--username=aval", "--encoding=UTF8", "--no-locale", "--no-sync")
}

func (p *postgres) url(address string) string {
	return "postgres://aval@" + address + "/postgres?sslmode=disable"
}

func (p *postgres) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(p.bin, program), slices.Concat([]string{"-D", p.dir}, args)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, environment(), &syscall.SysProcAttr{Credential: p.owner}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func (p *postgres) running() bool { return p.run("pg_ctl", "status") == nil }

// start tries more than once, since the children of a crashed server can outlive it for a moment. synchronous_commit
// is off to show that Aval turns it on for itself: otherwise a crash would lose acknowledged records.
func (p *postgres) start() (err error) {
	host, port, _ := net.SplitHostPort(p.address)
	options := fmt.Sprintf("-h %s -p %s -k '' -c synchronous_commit=off -c max_wal_size=256MB", host, port)
	await(context.Background(), func() bool {
		if err = nil; !p.running() {
			err = p.run("pg_ctl", "--wait", "-l", p.log, "-o", options, "start")
		}
		return err == nil
	})
	return err
}

// crash stops the server without a checkpoint, so that it must recover from its journal.
func (p *postgres) crash() error {
	if err := p.run("pg_ctl", "--wait", "-m", "immediate", "stop"); err != nil && p.running() {
		return err
	}
	return nil
}
