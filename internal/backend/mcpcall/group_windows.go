package mcpcall

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func setApart(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// endGroup ends a process with its children. Once it has exited they cannot be found, and its id may be another's.
func endGroup(leader *os.Process, force bool) {
	if force {
		_ = leader.WithHandle(func(uintptr) { _ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run() })
	}
}
