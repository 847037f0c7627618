package mcpcall

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/aval-gateway/aval/internal/backend"
)

// exitPatience is how long a process gets to exit after the end of its input, and then after being asked to.
const exitPatience = 500 * time.Millisecond

// A process is a link to a server that Aval has started.
type process struct {
	pipes
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stderr firstWords
	hidden backend.Secrets
	exited chan struct{}
}

func startProcess(s *session, _ Options) error {
	server := s.config.MCP
	p := &process{
		pipes:  pipes{session: s, outbox: make(chan outgoing), ended: make(chan struct{})},
		cmd:    exec.Command(server.Command[0], server.Command[1:]...),
		hidden: secretsIn(server.Env), exited: make(chan struct{}),
	}
	p.cmd.Env = make([]string, 0, len(server.Env)) // a nil one would hand on Aval's own
	for name, value := range server.Env {
		p.cmd.Env = append(p.cmd.Env, name+"="+value)
	}
	// Not StdoutPipe, which Wait closes before the last response is read.
	stdout, itsStdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer itsStdout.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = server.Dir, itsStdout, &p.stderr, exitPatience
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		started := make(chan error)
		go p.run(started, stdout)
		err = <-started
	}
	if err != nil {
		return errors.Join(fmt.Errorf("starting the server: %w", err), stdout.Close())
	}
	s.link = p
	go p.write(p.stdin)
	go p.read(stdout)
	return nil
}

// run sees the process from its start to the end of all its children.
func (p *process) run(started chan<- error, stdout *os.File) {
	runtime.LockOSThread() // Linux ends the process along with the thread that started it
	defer runtime.UnlockOSThread()
	setApart(p.cmd)
	err := p.cmd.Start()
	if started <- err; err != nil {
		return
	}
	_ = p.cmd.Wait()
	endGroup(p.cmd.Process, true)
	closesWithin(p.ended, exitPatience)
	_ = stdout.Close() // in case a child that left the group holds the other end
	close(p.exited)
}

func (p *process) secrets() backend.Secrets { return p.hidden }

func (p *process) close() {
	_ = p.stdin.Close()
	for _, force := range []bool{false, true} {
		if closesWithin(p.exited, exitPatience) {
			return
		}
		endGroup(p.cmd.Process, force)
	}
	<-p.exited
}

func closesWithin(c <-chan struct{}, patience time.Duration) bool {
	select {
	case <-c:
		return true
	case <-time.After(patience):
		return false
	}
}

// explain adds, to the failure of a closed process to start, what it had to say.
func (p *process) explain(err error) error {
	if words := strings.TrimSpace(p.stderr.stop()); words != "" {
		return fmt.Errorf("%w (%s); it printed: %q", err, p.cmd.ProcessState, p.hidden.Remove(words))
	}
	return fmt.Errorf("%w (%s)", err, p.cmd.ProcessState)
}

// firstWords keeps what a server prints while it starts. What it prints after its first call can quote users' values,
// and is dropped.
type firstWords struct {
	mu      sync.Mutex
	text    []byte
	stopped bool
}

func (w *firstWords) Write(p []byte) (int, error) {
	const most = 2048
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.stopped {
		w.text = append(w.text, p[:min(len(p), most-len(w.text))]...)
	}
	return len(p), nil
}

func (w *firstWords) stop() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	return string(w.text)
}

// secretsIn picks the credentials out of an environment. Most of it, such as the name of a folder, results may hold.
func secretsIn(env map[string]string) backend.Secrets {
	var found []string
	for name, value := range env {
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			found = append(append(found, password), backend.SecretsInQuery(u)...)
		}
		if backend.NamesSecret(name) {
			found = append(found, value)
		}
	}
	return backend.NewSecrets(found)
}
