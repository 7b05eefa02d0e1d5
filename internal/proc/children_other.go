//go:build unix && !linux && !darwin

package proc

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}

// children finds none here, which leaves the process group to do the work.
func children(int) []int { return nil }

func hasEnded(pid int) bool { return syscall.Kill(pid, 0) != nil }
