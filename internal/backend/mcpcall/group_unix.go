//go:build unix

package mcpcall

import (
	"os"
	"os/exec"
	"syscall"
)

// setApart gives a server a process group of its own, so that its children can be ended with it, and so that Ctrl-C
// does not cut off an effect that Aval would have let finish.
func setApart(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func endGroup(leader *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-leader.Pid, signal) // it fails if they have all gone
}
