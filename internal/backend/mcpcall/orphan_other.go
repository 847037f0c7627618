//go:build unix && !linux

package mcpcall

import "syscall"

// dieWithParent has no means here. If Aval is killed, a server sees the end of its input.
func dieWithParent(*syscall.SysProcAttr) {}
